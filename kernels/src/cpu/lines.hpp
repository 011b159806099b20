// Norms, sums and iamax of many short lines of floats or doubles: a vector of results at a time,
// with no states and no packing.
#pragma once

#include <sluice/cpu/reducer.hpp>
#include <sluice/cpu/shortcuts.hpp>

namespace sluice::detail {

/// Returns false, with results still to be replaced, for another rule or layout, or if some line
/// needs a scale.
template <class F>
[[nodiscard]] bool reduce_lines(const line_set<F>& lines, const result_sink::line& to,
                                plain_rule rule) noexcept;

/// Positions that count from 1 are left to the driver.
constexpr plain_rule rule_for_lines(const reducer_choice& choice) noexcept {
  return choice.origin == 0 ? rule_for(choice) : plain_rule::none;
}

/// Returns `use(lines)` for plain inputs. `array_at(i)` gives the offset of input i, and its two
/// strides.
template <class ArrayAt, class Use>
bool with_lines(const operand_list<cpu>& inputs, index count, index length, ArrayAt array_at,
                Use use) {
  const auto use_as = [&]<class F>(F) {
    const auto array = [&](std::size_t i) -> typename line_set<F>::array {
      if (i >= inputs.size()) return {};
      const auto [offset, between_lines, along_line] = array_at(i);
      return {reinterpret_cast<const F*>(inputs[i].data) + offset, between_lines, along_line};
    };
    return use(line_set<F>{array(0), array(1), count, length});
  };
  return inputs.front().type == dtype::float32 ? use_as(float{}) : use_as(double{});
}

}  // namespace sluice::detail
