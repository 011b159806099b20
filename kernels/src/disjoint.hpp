// Whether any two of many views share memory.
#pragma once

#include <optional>
#include <sluice/arrays/overlap.hpp>

namespace sluice::detail {

struct overlap_search {
  std::optional<std::pair<std::size_t, std::size_t>>
      views;        ///< the positions of two that do, in order
  index steps = 0;  ///< the views and pairs that were looked at, after one sort
};

/// It takes about n log n steps for separate arrays, and for the columns, tiles or phases of one.
[[nodiscard]] overlap_search find_overlap(std::span<const placed_layout> views);

}  // namespace sluice::detail
