#include <sluice/plan.hpp>

namespace sluice::detail {

copy_plan plan_copy(const layout& destination, address destination_first, const layout& source,
                    address source_first, std::size_t element_size) noexcept {
  constexpr index widest_word = 16;
  const auto size = static_cast<index>(element_size);
  copy_plan plan;
  auto& [to, from] = plan.walks;
  loop_nest& loops = plan.loops;
  const auto push = [&](index extent, index to_stride, index from_stride) {
    to.stride[loops.rank] = to_stride;
    from.stride[loops.rank] = from_stride;
    loops.extent[loops.rank++] = extent;
  };

  // An element's bytes are one more axis, which merges with any that are contiguous on both sides.
  for (std::size_t axis = 0; axis != destination.rank; ++axis) {
    const index extent = destination.extent[axis];
    const index scale = extent > 1 ? size : 0;
    push(extent, destination.stride[axis] * scale, source.stride[axis] * scale);
  }
  push(size, 1, 1);
  simplify(loops, plan.walks);
  if (loops.rank == 0) push(1, 1, 1);

  const std::size_t inner = loops.rank - 1;
  if (to.stride[inner] != 1 || from.stride[inner] != 1) return plan;
  index multiples = widest_word | loops.extent[inner] | (destination_first.byte + to.offset) |
                    (source_first.byte + from.offset);
  for (std::size_t loop = 0; loop != inner; ++loop)
    multiples |= to.stride[loop] | from.stride[loop];
  plan.word = multiples & -multiples;
  loops.extent[inner] /= plan.word;
  to.stride[inner] = from.stride[inner] = plan.word;
  if (loops.extent[inner] == 1 && inner > 0) --loops.rank;
  return plan;
}

copy_plan plan_fill(const layout& destination, address destination_first,
                    std::size_t element_size) noexcept {
  layout repeated = destination;
  repeated.stride = {};
  return plan_copy(destination, destination_first, repeated, {}, element_size);
}

}  // namespace sluice::detail
