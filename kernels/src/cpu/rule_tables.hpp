// The shortcuts' kernels, by layout, type and rule. Tables are looked up once, because asking
// Highway for the instruction set takes as long as a short norm does.
#pragma once

#include <atomic>
#include <cmath>
#include <sluice/cpu/shortcuts.hpp>
#include <tuple>

#include "cpu/tuning.hpp"
#include "host_state.hpp"

namespace sluice::detail {

struct small_view;
struct step_pattern;

// These three give a T. Their lengths and strides count the parts of complex values.

/// Shortcuts have no time to turn traps off, so they decline where one could go off. For a run of
/// at most `longest_screened` parts the kernel sees to that, and otherwise its caller.
struct run_layout {
  static constexpr index longest_screened = 32;

  template <class T, class F = real_of<T>>
  using kernel = T(const F* first, const F* second, index count) noexcept;
};
struct block_layout {
  template <class T, class F = real_of<T>>
  using kernel = T(const F* first, const F* second, const small_view& view) noexcept;
};
struct steps_layout {
  /// `length` counts the gaps too.
  template <class T, class F = real_of<T>>
  using kernel = T(const F* first, const F* second, index length, step_pattern pattern) noexcept;
};

struct lines_layout {
  /// For at most cpu_tuning's block_columns, with room for consecutive results.
  template <class T>
  using kernel = bool(const line_set<T>& lines, void* out) noexcept;
};

/// For each rule, the kernel of one array and that of two.
template <class Layout, class T>
using rule_table = std::array<std::array<typename Layout::template kernel<T>*, 2>,
                              static_cast<std::size_t>(plain_rule::none) + 1>;

template <class Layout>
using rule_tables =
    std::tuple<rule_table<Layout, float>, rule_table<Layout, double>,
               rule_table<Layout, complex_pair<float>>, rule_table<Layout, complex_pair<double>>>;

/// Those of the instruction set that Highway has chosen.
const rule_tables<run_layout>* find_tables(run_layout layout) noexcept;
const rule_tables<block_layout>* find_tables(block_layout layout) noexcept;
const rule_tables<steps_layout>* find_tables(steps_layout layout) noexcept;
const rule_tables<lines_layout>* find_tables(lines_layout layout) noexcept;

/// Hidden, or shared libraries that each hold a Sluice would all use the kernels of the first.
template <class Layout>
[[gnu::visibility("hidden")]] inline constinit std::atomic<const rule_tables<Layout>*> known_tables{
    nullptr};

/// For tests that make Highway choose again. No call may be running.
void forget_tables() noexcept;

template <class Layout, class T, class Kernel = typename Layout::template kernel<T>>
class kernel_caller;

template <class Layout, class T, class Result, class... Args>
class kernel_caller<Layout, T, Result(Args...) noexcept> {
 public:
  /// Either way ends in a jump, so nothing is saved around it.
  [[gnu::always_inline]] static Result call(Args... args, plain_rule rule,
                                            bool has_second) noexcept {
    const rule_tables<Layout>* tables = known_tables<Layout>.load(std::memory_order_relaxed);
    if (tables == nullptr) [[unlikely]]
      return call_first(args..., rule, has_second);
    return entry(*tables, rule, has_second)(args...);
  }

 private:
  static auto entry(const rule_tables<Layout>& tables, plain_rule rule, bool has_second) noexcept {
    return std::get<rule_table<Layout, T>>(
        tables)[static_cast<std::size_t>(rule)][has_second ? 1 : 0];
  }

  [[gnu::cold, gnu::noinline]] static Result call_first(Args... args, plain_rule rule,
                                                        bool has_second) noexcept {
    const rule_tables<Layout>* tables = find_tables(Layout{});
    known_tables<Layout>.store(tables, std::memory_order_relaxed);
    return entry(*tables, rule, has_second)(args...);
  }
};

/// An absent second stays null.
template <class T>
const T* moved(const T* first, index offset) noexcept {
  return first != nullptr ? first + offset : nullptr;
}

template <class T>
const real_of<T>* parts_at(const T* first) noexcept {
  return reinterpret_cast<const real_of<T>*>(first);
}

/// `of_parts()` reduces the elements' parts as real values. Of the norms that gives only the
/// 2-norm and its square, and not if it is NaN: a complex value with one infinite part is infinite,
/// whatever the other is.
template <class T, class Element, class Reduce>
[[gnu::always_inline]] inline T from_parts(plain_rule rule, Reduce of_parts) noexcept {
  if (cpu_tuning::must_plan()) [[unlikely]]
    return not_found<T>;
  if constexpr (std::is_same_v<T, Element>) {
    return of_parts();
  } else {
    if (rule != plain_rule::squares && rule != plain_rule::sum_sq) return not_found<T>;
    const T found = of_parts();
    return std::isnan(found) ? not_found<T> : found;
  }
}

template <class T, class Element>
[[gnu::always_inline]] inline T reduce_run(const Element* first, const Element* second, index count,
                                           plain_rule rule) noexcept {
  return from_parts<T, Element>(rule, [=] {
    return kernel_caller<run_layout, T>::call(parts_at(first), parts_at(second),
                                              value_traits<Element>::parts * count, rule,
                                              second != nullptr);
  });
}

}  // namespace sluice::detail
