#include "cuda/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {
namespace {

static_assert(most_axes == max_loops);

template <class Unsigned>
divisor<Unsigned> divisor_of(u64 value) {
  const auto shift = static_cast<u32>(std::bit_width(value - 1));
  const __uint128_t power = __uint128_t{1} << (8 * sizeof(Unsigned) - 1 + shift);
  return {static_cast<Unsigned>(value), static_cast<Unsigned>((power + value - 1) / value), shift};
}

/// The outermost loop that `group` divides with little left idle, or else the one with the least.
std::size_t evenest_loop(const loop_nest& loops, u64 group) {
  const auto busy = [&](std::size_t loop) {
    const auto extent = static_cast<u64>(loops.extent[loop]);
    return std::min(
        0.9, static_cast<double>(extent) / static_cast<double>(divide_up(extent, group) * group));
  };
  std::size_t best = 0;
  for (std::size_t loop = 1; loop != loops.rank; ++loop) {
    if (busy(loop) > busy(best)) best = loop;
  }
  return best;
}

struct cut {
  std::size_t loop;
  u64 group;
  bool adjacent;  // whether a work item's elements are neighbours on that loop, or spread over it
};

/// `scale` turns the walks' strides into bytes.
template <int Operands>
strided_walk<Operands> strided_walk_of(const loop_nest& loops, const operand_walk* walks,
                                       index scale, cut where) {
  strided_walk<Operands> walk{};
  walk.items = 1;
  walk.rank = static_cast<int>(loops.rank);
  walk.cut_axis = static_cast<int>(loops.rank - 1 - where.loop);
  walk.cut_extent = static_cast<u64>(loops.extent[where.loop]);
  const u64 groups = divide_up(walk.cut_extent, where.group);
  walk.lead = where.adjacent ? where.group : 1;
  walk.spacing = where.adjacent ? 1 : groups;
  for (std::size_t loop = 0; loop != loops.rank; ++loop) {
    const bool is_cut = loop == where.loop;
    const u64 extent = is_cut ? groups : static_cast<u64>(loops.extent[loop]);
    auto& axis = walk.axes[loops.rank - 1 - loop];
    axis.extent = divisor_of<u64>(extent);
    walk.items *= extent;
    for (int i = 0; i != Operands; ++i) {
      const index stride = walks[i].stride[loop] * scale;
      axis.stride[i] = is_cut ? stride * static_cast<index>(walk.lead) : stride;
      if (is_cut) walk.step[i] = stride * static_cast<index>(walk.spacing);
    }
  }
  return walk;
}

/// Fills in `walk`, if the input is made of runs that reduce_runs can read.
bool fit_runs(run_walk& walk, const char* first, const reduce_plan& plan, u64 size) {
  const auto address = static_cast<u64>(address_of(first).byte);
  if (plan.run_stride() != 1 || address % size != 0) return false;
  walk.first = first;
  walk.run_bytes = static_cast<u64>(plan.run_length()) * size;
  walk.rank = static_cast<int>(plan.loops.rank - 1);
  u64 offsets = address | walk.run_bytes;
  if (walk.rank == 0) {
    const u64 head = std::min(walk.run_bytes, (0 - address) % pack_bytes);
    walk.slots = (walk.run_bytes - head) / pack_bytes;
    walk.ragged = offsets % pack_bytes != 0;
    return true;
  }

  const u64 slots_per_run = walk.run_bytes / pack_bytes;
  const auto runs = static_cast<u64>(plan.loops.size() / plan.run_length());
  for (std::size_t loop = 0; loop + 1 != plan.loops.rank; ++loop) {
    offsets |= static_cast<u64>(plan.walk.stride[loop]) * size;
  }
  walk.ragged = offsets % pack_bytes != 0;
  const u64 edge_slots = walk.ragged ? 2 * (pack_bytes / size - 1) : 0;
  if (slots_per_run < edge_slots || walk.run_bytes >= u64{1} << 31U ||
      runs > static_cast<u64>(tuning.most_run_slots) / slots_per_run) {
    return false;
  }
  walk.slots = runs * slots_per_run;
  walk.slots_per_run = divisor_of<u32>(slots_per_run);
  for (int axis = 0; axis != walk.rank; ++axis) {
    const auto loop = static_cast<std::size_t>(walk.rank - 1 - axis);
    walk.axes[axis] = {divisor_of<u32>(static_cast<u64>(plan.loops.extent[loop])),
                       plan.walk.stride[loop] * static_cast<index>(size)};
  }
  return true;
}

}  // namespace

reduce_shape shape_of(const reduce_input<cuda>& input) {
  const reduce_plan& plan = input.plan;
  const auto size = static_cast<index>(size_of(input.type));
  reduce_shape shape{};
  reduce_walk& walk = shape.walk;
  walk.first = handle_cast<const char>(input.data) + plan.walk.offset * size;
  walk.by_runs = fit_runs(walk.runs, walk.first, plan, static_cast<u64>(size));
  if (walk.by_runs) {
    shape.useful_blocks = divide_up(walk.runs.slots, u64{block_threads} * packs_in_flight);
  } else {
    const auto group = static_cast<u64>(scalars_in_flight(static_cast<u32>(size)));
    walk.strided = strided_walk_of<1>(plan.loops, &plan.walk, size,
                                      {evenest_loop(plan.loops, group), group, false});
    shape.useful_blocks = divide_up(walk.strided.items, block_threads);
  }
  if (shape.useful_blocks == 0 || plan.loops.size() <= tuning.one_step_bytes / size) {
    shape.useful_blocks = 1;
  }
  return shape;
}

strided_walk<2> shape_of(const copy_plan& plan) {
  const auto group = static_cast<u64>(scalars_in_flight(static_cast<u32>(plan.word)));
  cut where{evenest_loop(plan.loops, group), group, false};
  // Neighbouring threads write neighbouring words. If the source is contiguous along another loop,
  // each thread reads along that one, so that the sectors it fetches are used whole.
  for (std::size_t loop = 0; loop + 1 != plan.loops.rank; ++loop) {
    if (std::abs(plan.walks[copy_plan::source].stride[loop]) == plan.word)
      where = {loop, group, true};
  }
  return strided_walk_of<2>(plan.loops, plan.walks.data(), 1, where);
}

}  // namespace sluice::detail::gpu
