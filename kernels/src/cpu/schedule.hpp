// How a reduction is cut into tasks. All but the thread count depends on the shape alone.
#pragma once

#include <algorithm>

#include "cpu/plain_inputs.hpp"
#include "cpu/reducer_set.hpp"
#include "cpu/stepped.hpp"
#include "cpu/tuning.hpp"
#include "reduce_plan.hpp"

namespace sluice::detail {

enum class reduce_way : std::uint8_t {
  rows,     ///< one result after another
  narrow,   ///< a few results that are neighbours in memory, a stretch of each at a time
  folded,   ///< the same with no gaps, so that several rows can be taken for one of many columns
  columns,  ///< many results at once, one to a vector lane
};

/// A tile is up to `width` results along one kept loop. A task reduces one chunk for one tile.
struct schedule {
  reduce_way way;
  std::size_t along;
  index width;
  index tiles;
  index chunk_length;
  index chunks;  ///< 1 means one step
  int threads;
  bool in_place;
  bool gathers;          ///< several regions are packed as one block, which has no logical indices
  bool in_groups;        ///< columns are read at four heights at once
  bool crosses;          ///< the two innermost loops are read in squares
  index capacity;        ///< values of each input that are packed at a time, unless in place
  step_pattern stepped;  ///< with one, only a chunk that needs a scale is packed
};

/// Whether the reducer can take contiguous rows of these inputs where they lie.
inline bool can_read_rows(const operand_list<cpu>& inputs, const cpu_reducer& reducer) noexcept {
  if (inputs.recipe != nullptr) {
    const dtype type = inputs.front().type;
    return is_array_or_difference(inputs) &&
           (is_half(type) ? reducer.reads_half_differences
                          : reducer.reads_differences && type == reducer.reads);
  }
  const dtype stored =
      reducer.reads_halves && is_half(inputs.front().type) ? inputs.front().type : reducer.reads;
  return std::ranges::all_of(inputs, [&](const reduce_operand<cpu>& input) {
    return input.source == nullptr && same_bits(input.type, stored) &&
           (input.type != dtype::boolean || reducer.only_tests_for_zero);
  });
}

/// Such an input's tiles are made wide enough for the streams that its lines are read in.
inline bool is_too_large_for_cache(const reduce_plan& plan, const reducer_set& reducers) noexcept {
  return plan.loops.size() >= cpu_tuning::smallest_prefetched / reducers.value_size();
}

/// The plan must have a result. Its reduced loops may be reordered.
[[nodiscard]] schedule schedule_for(const cpu& space, const reduce_problem<cpu>& problem,
                                    reduce_plan& plan, const reducer_set& reducers);

}  // namespace sluice::detail
