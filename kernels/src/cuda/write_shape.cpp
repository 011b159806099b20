#include "cuda/write_shape.hpp"

#include <algorithm>

#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {

write_shape shape_of(const raw_view<cuda>& destination, const operand_list<cuda>& source,
                     const reduce_plan& plan) {
  write_shape shape{{}, {walk_of(plan.loops, 0), {}}, tracks_of(source.moving(), plan), 0};
  shape.tracks.push_back(track_of(plan.loops, plan.walks.back(), destination.data,
                                  static_cast<index>(destination.element_size())));
  shape.variant.reads_destination = std::ranges::any_of(
      source, [&](const auto& input) { return input.data == destination.data; });

  strided_walk& walk = shape.job.walk;
  if (const auto crossing = plan.crossing_loop(plan.inner(), 0);
      crossing && !tuning.general_kernel_only) {
    const auto y_axis = static_cast<int>(plan.inner() - *crossing);
    shape.variant.crossed =
        crossed_inputs(source.moving(), shape.tracks.data(), 0, y_axis, shared_bytes);
    if (shape.variant.crossed != 0) {
      shape.variant.kernel = reduce_kernel::tiles;
      shape.job.sides = take_in_squares(walk, 0, y_axis, in_flight_for(source.moving()));
      shape.useful_blocks = walk.items;
      return shape;
    }
  }
  const auto group = static_cast<u64>(in_flight_for(source.moving()));
  cut(walk, {shape.tracks.data(), shape.tracks.size()}, evenest_axis(walk, 0, walk.rank, group),
      group, false);
  shape.useful_blocks = divide_up(walk.items, block_threads);
  return shape;
}

}  // namespace sluice::detail::gpu
