// Norms, sums, extremes and positions of many short lines: a vector of results at a time, with no
// states.
#pragma once

#include <sluice/cpu/reducer.hpp>
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/plain_inputs.hpp"

namespace sluice::detail {

/// Returns false, with results still to be replaced, for another rule or layout, or if some line
/// needs a scale.
template <class T>
[[nodiscard]] bool reduce_lines(const line_set<T>& lines, const result_sink::line& to,
                                plain_rule rule) noexcept;

/// The same, by widening a piece at a time.
[[nodiscard]] bool reduce_half_lines(const line_set<std::uint16_t>& lines, dtype type,
                                     result_sink::line to, plain_rule rule) noexcept;

/// reduce_lines of a problem's inputs. `array_at(i)` gives the offset of input i, and its two
/// strides.
template <class ArrayAt>
bool reduce_lines_of(const operand_list<cpu>& inputs, const reducer_choice& choice, index count,
                     index length, ArrayAt array_at, result_sink::line to,
                     bool prefetches = false) {
  const dtype type = inputs.front().type;
  const plain_rule rule = rule_for(choice);
  // Positions that count from 1 are left to the driver.
  if (is_integer(type) || choice.origin != 0 ||
      !(rule == plain_rule::dot ? are_two_arrays(inputs) && inputs.recipe == nullptr
                                : is_array_or_difference(inputs)))
    return false;
  const auto as = [&]<class T>(T) {
    const auto array = [&](std::size_t i) -> typename line_set<T>::array {
      if (i >= inputs.size()) return {};
      const auto [offset, between_lines, along_line] = array_at(i);
      return {reinterpret_cast<const T*>(inputs[i].data) + offset, between_lines, along_line};
    };
    return line_set<T>{array(0), array(1), count, length, prefetches};
  };
  switch (type) {
    case dtype::float32: return reduce_lines(as(float{}), to, rule);
    case dtype::float64: return reduce_lines(as(double{}), to, rule);
    case dtype::complex64: return reduce_lines(as(complex_pair<float>{}), to, rule);
    case dtype::complex128: return reduce_lines(as(complex_pair<double>{}), to, rule);
    default: return reduce_half_lines(as(std::uint16_t{}), type, to, rule);
  }
}

}  // namespace sluice::detail
