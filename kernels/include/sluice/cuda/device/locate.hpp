// From a thread's number to addresses.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>

namespace sluice::detail::gpu {

SLUICE_DEVICE u32 high_product(u32 a, u32 b) { return __umulhi(a, b); }
SLUICE_DEVICE u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }

/// Divides n in place, and returns the remainder.
template <class Unsigned>
SLUICE_DEVICE Unsigned divide(Unsigned& n, const divisor<Unsigned>& by) {
  const Unsigned dividend = n;
  n = high_product(2 * n, by.multiplier) >> by.shift;
  return dividend - n * by.value;
}

/// A place on each of some tracks. The compiler drops those that a kernel does not use.
template <int Count>
struct work_item {
  i64 offset[Count];  // of element 0
  int elements;
};

/// Moves on by position `number` within axes [first, last).
template <int Count>
SLUICE_DEVICE work_item<Count> advance(work_item<Count> item, const strided_walk& walk,
                                       const track* on, int first, int last, u64 number) {
  SLUICE_KEEP_LOOP
  for (int a = first; a < last; ++a) {
    const u64 coordinate = a + 1 < last ? divide(number, walk.extent[a]) : number;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i)
      item.offset[i] += static_cast<i64>(coordinate) * on[i].stride[a];
    if (a == walk.cut_axis)
      item.elements = coordinate < walk.longer_items ? walk.longer : walk.shorter;
  }
  return item;
}

template <int Count>
SLUICE_DEVICE work_item<Count> locate(const strided_walk& walk, const track* on, u64 number,
                                      work_item<Count> from = {}) {
  return advance(from, walk, on, 0, walk.rank, number);
}

template <int Count>
SLUICE_DEVICE work_item<Count> locate_output(const strided_walk& walk, const track* on,
                                             u64 number) {
  return advance<Count>({}, walk, on, walk.rank, walk.full_rank, number);
}

/// How many elements make a work item.
template <class Loader>
inline constexpr int in_flight = scalars_in_flight(sizeof(typename Loader::raw));
template <class Loader>
  requires requires { Loader::in_flight; }
inline constexpr int in_flight<Loader> = Loader::in_flight;

/// An address in each of a loader's operands, which are the first tracks.
template <class Loader>
struct cursor {
  const char* at[Loader::operands];

  template <int Count>
  SLUICE_DEVICE cursor(const track* on, const work_item<Count>& item) {
    SLUICE_UNROLL
    for (int i = 0; i < Loader::operands; ++i) at[i] = moved(on[i].first, item.offset[i]);
  }

  /// Sets the first `count` elements to `load(addresses)`, at places `step_of(operand)` bytes
  /// apart.
  template <class Element, int Most, class StepOf, class Load>
  SLUICE_DEVICE void read(Element (&element)[Most], int count, StepOf step_of, Load load) const {
    cursor next = *this;
    SLUICE_UNROLL
    for (int j = 0; j < Most; ++j) {
      if (j < count) element[j] = load(next.at);
      next.move(step_of);
    }
  }

  template <class StepOf>
  SLUICE_DEVICE void move(StepOf step_of) {
    SLUICE_UNROLL
    for (int i = 0; i < Loader::operands; ++i) at[i] = moved(at[i], step_of(i));
  }
};

template <class Memory, class Loader, int Count, int Most>
SLUICE_DEVICE void load_item(const Loader& loader, const track* on, const work_item<Count>& item,
                             typename Loader::raw (&element)[Most]) {
  cursor<Loader>(on, item).read(
      element, item.elements, [&](int i) { return on[i].step; },
      [&](const char* const* at) { return loader.template load<Memory>(at); });
}

SLUICE_DEVICE u64 thread_in_grid() { return u64{blockIdx.x} * block_threads + threadIdx.x; }
SLUICE_DEVICE u64 threads_in_grid() { return u64{gridDim.x} * block_threads; }

}  // namespace sluice::detail::gpu
