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

template <class Loader>
inline constexpr u32 square_height = square_walk::height_for(in_flight<Loader>);
template <class Loader>
inline constexpr int square_rounds = square_walk::side * square_height<Loader> / block_threads;

template <int Count>
struct square {
  work_item<Count> corner;
  u64 x_room;
  u64 y_room;
};

/// Moves on to square `number` of the walked axes.
template <class Loader, int Count>
SLUICE_DEVICE square<Count> locate_square(const strided_walk& walk, const square_walk& sides,
                                          const track* on, u64 number, square<Count> from) {
  SLUICE_KEEP_LOOP
  for (int a = 0; a < walk.rank; ++a) {
    u64 coordinate = a + 1 < walk.rank ? divide(number, walk.extent[a]) : number;
    coordinate *= a == sides.x_axis   ? square_walk::side
                  : a == sides.y_axis ? square_height<Loader>
                                      : 1;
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

  static constexpr u32 warps = block_threads / warp_threads;
  static constexpr u32 height = square_height<Loader>;

  [[nodiscard]] SLUICE_DEVICE bool has(int round) const { return round < straight_count(); }
  [[nodiscard]] SLUICE_DEVICE i64 offset(int track, int round) const {
    return place(lane(), warp() + static_cast<u32>(round) * warps).offset[track];
  }

  /// The whole block must call this.
  template <class Memory>
  SLUICE_DEVICE void fetch(const Loader& loader,
                           typename Loader::raw (&element)[square_rounds<Loader>]) const {
    constexpr u32 squares = height / side;
    // The extra column puts the words of a column in different banks.
    __shared__ typename Loader::crossed turned[side][height + 1];
    typename Loader::crossed held[squares][side / warps]{};
    SLUICE_UNROLL
    for (u32 s = 0; s < squares; ++s) {
      const u32 y = s * side + lane();
      cursor<Loader>(on, place(warp(), y))
          .read(
              held[s], y < where.y_room ? turns_within(where.x_room) : 0,
              [&](int i) { return warps * on[i].stride[sides.x_axis]; },
              [&](const char* const* at) { return loader.template load_crossed<Memory>(at); });
    }
    cursor<Loader>(on, place(lane(), warp()))
        .read(
            element, straight_count(), [&](int i) { return warps * on[i].stride[sides.y_axis]; },
            [&](const char* const* at) { return loader.template load_straight<Memory>(at); });
    __syncthreads();  // every thread is done with the last square
    SLUICE_UNROLL
    for (u32 s = 0; s < squares; ++s) {
      SLUICE_UNROLL
      for (u32 j = 0; j < side / warps; ++j)
        turned[warp() + j * warps][s * side + lane()] = held[s][j];
    }
    __syncthreads();
    SLUICE_UNROLL
    for (u32 j = 0; j < height / warps; ++j)
      loader.join(element[j], turned[lane()][warp() + j * warps]);
  }

 private:
  static constexpr u32 side = square_walk::side;

  SLUICE_DEVICE static u32 lane() { return threadIdx.x % warp_threads; }
  SLUICE_DEVICE static u32 warp() { return threadIdx.x / warp_threads; }

  /// The warps take the rows of a square in turn. This is how many of `room` this warp gets.
  SLUICE_DEVICE static int turns_within(u64 room) {
    return static_cast<int>((static_cast<u32>(math::min<u64>(room, height)) + warps - 1 - warp()) /
                            warps);
  }
  [[nodiscard]] SLUICE_DEVICE int straight_count() const {
    return lane() < where.x_room ? turns_within(where.y_room) : 0;
  }

  [[nodiscard]] SLUICE_DEVICE work_item<Count> place(u32 x, u32 y) const {
    work_item<Count> item = where.corner;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i)
      item.offset[i] += x * on[i].stride[sides.x_axis] + y * on[i].stride[sides.y_axis];
    return item;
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
          job.sides, on, locate_square<Loader>(job.walk, job.sides, on, number, start)};
      typename Loader::raw element[square_rounds<Loader>]{};
      share.template fetch<input_memory>(loader, element);
      typename Loader::value batch[square_rounds<Loader>];
      SLUICE_UNROLL
      for (int j = 0; j < square_rounds<Loader>; ++j) batch[j] = loader.widen(element[j]);
      feed(
          reducer, states[0], batch, [&](int j) { return share.has(j); },
          evenly_spaced<square_rounds<Loader>>(job.first_index + share.offset(logical, 0),
                                               share.warps * on[logical].stride[job.sides.y_axis]));
    }
  };
  for_each_output<1>(job, on + logical + 1, reducer, gather);
}

template <class Loader>
SLUICE_DEVICE void run_map_tiles(const map_job& job, const track* on, const Loader& loader) {
  constexpr int out = Loader::operands;
  for (u64 number = blockIdx.x; number < job.walk.items; number += gridDim.x) {
    const square_share<Loader, out + 1> share{
        job.sides, on, locate_square<Loader, out + 1>(job.walk, job.sides, on, number, {})};
    typename Loader::raw element[square_rounds<Loader>]{};
    share.template fetch<typename Loader::memory>(loader, element);
    char* address = moved(on[out].first, share.offset(out, 0));
    SLUICE_UNROLL
    for (int j = 0; j < square_rounds<Loader>; ++j) {
      if (share.has(j)) loader.write(address, element[j]);
      address = moved(address, share.warps * on[out].stride[job.sides.y_axis]);
    }
  }
}

template <class Loader>
__global__ void __launch_bounds__(block_threads)
    map_tiles(const __grid_constant__ map_job job,
              const __grid_constant__ tracks<Loader::operands + 1> on, const Loader loader) {
  run_map_tiles(job, on.of, loader);
}

template <class Word>
struct word_transposer : word_copier<Word> {
  using crossed = Word;

  template <class Memory>
  SLUICE_DEVICE static Word load_straight(const char* const* /*at*/) {
    return {};
  }
  template <class Memory>
  SLUICE_DEVICE static Word load_crossed(const char* const* at) {
    return Memory::template load<Word>(*at);
  }
  SLUICE_DEVICE static void join(Word& to, Word from) { to = from; }
};

}  // namespace sluice::detail::gpu
