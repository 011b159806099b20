// Norms, sums and iamax of many short lines of floats or doubles: a vector of results at a time,
// with no states and no packing.
#pragma once

#include <sluice/cpu/reducer.hpp>
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/plain_inputs.hpp"

namespace sluice::detail {

/// Returns false, with results still to be replaced, for another rule or layout, or if some line
/// needs a scale.
template <class F>
[[nodiscard]] bool reduce_lines(const line_set<F>& lines, const result_sink::line& to,
                                plain_rule rule) noexcept;

/// Returns false unless the parts of complex lines are real lines: twice as long for a 2-norm, or
/// twice as many for a sum.
template <class F>
bool split_pairs(line_set<F>& lines, result_sink::line& to, plain_rule rule) noexcept {
  auto& x = lines.values;
  auto& y = lines.subtrahend;
  if (rule == plain_rule::squares && x.along_line == 1 && lines.count > 1 &&
      (y.first == nullptr || y.along_line == 1)) {
    x.between_lines *= 2;
    y.between_lines *= 2;
    lines.length *= 2;
    return true;
  }
  if (rule != plain_rule::sum || x.between_lines != 1 || lines.length < 2 || y.first != nullptr ||
      to.size != 2 * sizeof(F) || to.stride != 2 * sizeof(F))
    return false;
  x.along_line *= 2;
  lines.count *= 2;
  to = {to.first, sizeof(F), sizeof(F)};
  return true;
}

/// reduce_lines of a problem's inputs. `array_at(i)` gives the offset of input i, and its two
/// strides.
template <class ArrayAt>
bool reduce_lines_of(const operand_list<cpu>& inputs, const reducer_choice& choice, index count,
                     index length, ArrayAt array_at, result_sink::line to,
                     bool prefetches = false) {
  const dtype type = inputs.front().type;
  const plain_rule rule = rule_for(choice);
  // Positions that count from 1 are left to the driver.
  if (is_integer(type) || is_half(type) || choice.origin != 0 || !is_array_or_difference(inputs))
    return false;
  const auto reduce_as = [&]<class F>(F) {
    const auto array = [&](std::size_t i) -> typename line_set<F>::array {
      if (i >= inputs.size()) return {};
      const auto [offset, between_lines, along_line] = array_at(i);
      const std::byte* first = inputs[i].data + offset * static_cast<index>(size_of(type));
      return {reinterpret_cast<const F*>(first), between_lines, along_line};
    };
    line_set<F> lines{array(0), array(1), count, length, prefetches};
    return (!is_complex(type) || split_pairs(lines, to, rule)) && reduce_lines(lines, to, rule);
  };
  return type == dtype::float32 || type == dtype::complex64 ? reduce_as(float{})
                                                            : reduce_as(double{});
}

}  // namespace sluice::detail
