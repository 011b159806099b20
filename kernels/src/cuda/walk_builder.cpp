#include "cuda/walk_builder.hpp"

#include <algorithm>

namespace sluice::detail::gpu {

static_assert(most_axes == max_loops);

strided_walk walk_of(const loop_nest& loops, std::size_t kept_rank) {
  strided_walk walk{};
  walk.items = walk.outputs = 1;
  walk.rank = static_cast<int>(loops.rank - kept_rank);
  walk.full_rank = static_cast<int>(loops.rank);
  walk.cut_axis = -1;
  for (std::size_t loop = 0; loop != loops.rank; ++loop) {
    const auto extent = static_cast<u64>(loops.extent[loop]);
    walk.extent[loops.rank - 1 - loop] = divisor_of<u64>(extent);
    (loop < kept_rank ? walk.outputs : walk.items) *= extent;
  }
  return walk;
}

track track_of(const loop_nest& loops, const operand_walk& operand, const void* data, index size) {
  track made{};
  if (data != nullptr)
    made.first = handle_cast<char>(static_cast<const char*>(data)) + operand.offset * size;
  for (std::size_t loop = 0; loop != loops.rank; ++loop) {
    made.stride[loops.rank - 1 - loop] = operand.stride[loop] * size;
  }
  return made;
}

int evenest_axis(const strided_walk& walk, u64 group) {
  const auto busy = [&](int axis) {
    const u64 extent = walk.extent[axis].value;
    return std::min(
        0.9, static_cast<double>(extent) / static_cast<double>(divide_up(extent, group) * group));
  };
  int best = walk.rank - 1;
  for (int axis = best; axis-- != 0;) {
    if (busy(axis) > busy(best)) best = axis;
  }
  return best;
}

void cut(strided_walk& walk, std::span<track> tracks, int axis, u64 group, bool adjacent) {
  if (walk.items == 0) return;
  walk.cut_axis = axis;
  walk.cut_extent = walk.extent[axis].value;
  const u64 groups = divide_up(walk.cut_extent, group);
  walk.extent[axis] = divisor_of<u64>(groups);
  walk.items = walk.items / walk.cut_extent * groups;
  walk.lead = adjacent ? group : 1;
  walk.spacing = adjacent ? 1 : groups;
  for (track& each : tracks) {
    each.step = each.stride[axis] * static_cast<i64>(walk.spacing);
    each.stride[axis] *= static_cast<i64>(walk.lead);
  }
}

}  // namespace sluice::detail::gpu
