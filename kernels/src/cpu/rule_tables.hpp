// The shortcuts' kernels, by rule. A table is looked up once, because asking Highway for the
// instruction set takes as long as a short norm does.
#pragma once

#include <sluice/cpu/shortcuts.hpp>

namespace sluice::detail {

/// For each rule, the kernel of an array and that of a difference.
template <class Kernel>
using rule_table =
    std::array<std::array<Kernel*, 2>, static_cast<std::size_t>(plain_rule::none) + 1>;

struct small_view;
struct step_pattern;

template <class F>
using run_kernel = F(const F* first, const F* subtrahend, index count) noexcept;
template <class F>
using block_kernel = F(const F* first, const F* subtrahend, const small_view& view) noexcept;
/// `length` counts the gaps too.
template <class F>
using steps_kernel = F(const F* first, const F* subtrahend, index length,
                       step_pattern pattern) noexcept;
/// For at most cpu_tuning's block_columns, with room for consecutive results.
template <class F>
using lines_kernel = bool(const line_set<F>& lines, void* out) noexcept;

/// That of the instruction set that Highway has chosen.
template <class Kernel>
const rule_table<Kernel>* find_table() noexcept;

template <>
const rule_table<run_kernel<float>>* find_table() noexcept;
template <>
const rule_table<run_kernel<double>>* find_table() noexcept;
template <>
const rule_table<block_kernel<float>>* find_table() noexcept;
template <>
const rule_table<block_kernel<double>>* find_table() noexcept;
template <>
const rule_table<steps_kernel<float>>* find_table() noexcept;
template <>
const rule_table<steps_kernel<double>>* find_table() noexcept;
template <>
const rule_table<lines_kernel<float>>* find_table() noexcept;
template <>
const rule_table<lines_kernel<double>>* find_table() noexcept;

/// For tests that make Highway choose again. No call may be running.
void forget_tables() noexcept;

}  // namespace sluice::detail
