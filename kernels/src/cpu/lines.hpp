// Norms, sums and iamax of many short lines of floats or doubles: a vector of results at a time,
// with no states and no packing.
#pragma once

#include <sluice/cpu/reducer.hpp>

namespace sluice::detail {

/// The elements of `count` results, `length` for each, in logical order. Strides count elements.
struct line_set {
  struct array {
    const std::byte* first = nullptr;
    index between_lines = 0;
    index along_line = 0;
  };

  std::array<array, 2> arrays{};  ///< the second, if there is one, is subtracted
  dtype type;
  index count;
  index length;
};

/// Returns false, with results still to be replaced, for another reduction or layout, or if some
/// line needs a scale.
[[nodiscard]] bool reduce_lines(const reducer_choice& choice, const line_set& lines,
                                const result_sink::line& to);

}  // namespace sluice::detail
