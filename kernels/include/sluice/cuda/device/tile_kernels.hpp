// The kernels for operands that disagree on their fastest axis. A block takes a square of two axes,
// with its warps along x. The operands that are nearer along y are read along y instead, and
// transposed through shared memory.
//
// The loader splits its `raw` in two: `load_straight` leaves the fields of those operands empty,
// `load_crossed` gives them as a `crossed`, and `join` puts the two together.
#pragma once

#include <sluice/cuda/device/map_kernels.hpp>
#include <sluice/cuda/device/reduce_kernels.hpp>

namespace sluice::detail::gpu {

inline constexpr int square_rounds = square_walk::side * square_walk::side / block_threads;

template <int Count>
struct square {
  work_item<Count> corner;
  u64 x_room;
  u64 y_room;
};

/// Moves on to square `number` of the walked axes.
template <int Count>
SLUICE_DEVICE square<Count> locate_square(const strided_walk& walk, const square_walk& sides,
                                          const track* on, u64 number, square<Count> from) {
  SLUICE_KEEP_LOOP
  for (int a = 0; a < walk.rank; ++a) {
    u64 coordinate = a + 1 < walk.rank ? divide(number, walk.extent[a]) : number;
    if (a == sides.x_axis || a == sides.y_axis) coordinate *= square_walk::side;
    if (a == sides.x_axis) from.x_room = sides.x_extent - coordinate;
    if (a == sides.y_axis) from.y_room = sides.y_extent - coordinate;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i)
      from.corner.offset[i] += static_cast<i64>(coordinate) * on[i].stride[a];
  }
  return from;
}

/// One thread's share of a square: the elements at x = its lane, and y = its warp plus a multiple
/// of the block's warps.
template <class Loader, int Count>
struct square_share {
  const square_walk& sides;
  const track* on;
  square<Count> where;

  SLUICE_DEVICE static u32 lane() { return threadIdx.x % warp_threads; }
  SLUICE_DEVICE static u32 row(int round) {
    return threadIdx.x / warp_threads + static_cast<u32>(round) * (block_threads / warp_threads);
  }

  [[nodiscard]] SLUICE_DEVICE bool has(int round) const { return has(lane(), row(round)); }
  [[nodiscard]] SLUICE_DEVICE i64 offset(int track, int round) const {
    return offset(track, lane(), row(round));
  }

  /// The whole block must call this.
  template <class Memory>
  SLUICE_DEVICE void fetch(const Loader& loader,
                           typename Loader::raw (&element)[square_rounds]) const {
    // The extra column puts the words of a column in different banks.
    __shared__ typename Loader::crossed turned[square_walk::side][square_walk::side + 1];
    typename Loader::crossed held[square_rounds]{};
    const char* at[Loader::operands];
    SLUICE_UNROLL
    for (int j = 0; j < square_rounds; ++j) {
      address(at, row(j), lane());
      if (has(row(j), lane())) held[j] = loader.template load_crossed<Memory>(at);
      address(at, lane(), row(j));
      if (has(j)) element[j] = loader.template load_straight<Memory>(at);
    }
    __syncthreads();  // every thread is done with the last square
    SLUICE_UNROLL
    for (int j = 0; j < square_rounds; ++j) turned[row(j)][lane()] = held[j];
    __syncthreads();
    SLUICE_UNROLL
    for (int j = 0; j < square_rounds; ++j) loader.join(element[j], turned[lane()][row(j)]);
  }

 private:
  [[nodiscard]] SLUICE_DEVICE bool has(u32 x, u32 y) const {
    return x < where.x_room && y < where.y_room;
  }

  [[nodiscard]] SLUICE_DEVICE i64 offset(int i, u32 x, u32 y) const {
    return where.corner.offset[i] + x * on[i].stride[sides.x_axis] + y * on[i].stride[sides.y_axis];
  }

  SLUICE_DEVICE void address(const char* (&at)[Loader::operands], u32 x, u32 y) const {
    SLUICE_UNROLL
    for (int i = 0; i < Loader::operands; ++i) at[i] = on[i].first + offset(i, x, y);
  }
};

/// Either x is reduced, and a block is one team, or x is the only kept axis, and each lane is a
/// team.
template <class Loader, class Reducer>
SLUICE_DEVICE void run_reduce_tiles(const reduce_job& job, const track* on, const Loader& loader,
                                    const Reducer& reducer) {
  constexpr int logical = Loader::operands;
  const auto gather = [&](auto& states, u64 output, u32 split) {
    const u64 first = output - team_in(job.team);
    const square<logical + 1> start{locate_output<logical + 1>(job.walk, on, first),
                                    job.walk.outputs - first, 0};
    for (u64 number = split; number < job.walk.items; number += job.team.splits) {
      const square_share<Loader, logical + 1> share{
          job.sides, on, locate_square(job.walk, job.sides, on, number, start)};
      typename Loader::raw element[square_rounds]{};
      share.template fetch<input_memory>(loader, element);
      typename Loader::value batch[square_rounds];
      SLUICE_UNROLL
      for (int j = 0; j < square_rounds; ++j) batch[j] = loader.widen(element[j]);
      feed(
          reducer, states[0], batch, [&](int j) { return share.has(j); },
          [&](int j) { return job.first_index + share.offset(logical, j); });
    }
  };
  for_each_output<1>(job, on + logical + 1, reducer, gather);
}

template <class Loader>
SLUICE_DEVICE void run_map_tiles(const map_job& job, const track* on, const Loader& loader) {
  constexpr int out = Loader::operands;
  for (u64 number = blockIdx.x; number < job.walk.items; number += gridDim.x) {
    const square_share<Loader, out + 1> share{
        job.sides, on, locate_square<out + 1>(job.walk, job.sides, on, number, {})};
    typename Loader::raw element[square_rounds]{};
    share.template fetch<typename Loader::memory>(loader, element);
    SLUICE_UNROLL
    for (int j = 0; j < square_rounds; ++j) {
      if (share.has(j)) loader.write(on[out].first + share.offset(out, j), element[j]);
    }
  }
}

}  // namespace sluice::detail::gpu
