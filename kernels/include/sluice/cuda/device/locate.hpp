// From a thread's number to addresses.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>
#include <sluice/cuda/device/walks.hpp>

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

template <int Operands>
struct work_item {
  i64 offset[Operands];  // of element 0, in bytes
  u64 room;              // element j exists if j * spacing is below this
};

template <int Operands>
SLUICE_DEVICE work_item<Operands> locate(const strided_walk<Operands>& walk, u64 number) {
  work_item<Operands> item{};
  SLUICE_KEEP_LOOP
  for (int a = 0; a < walk.rank; ++a) {
    const u64 coordinate = a + 1 < walk.rank ? divide(number, walk.axes[a].extent) : number;
    SLUICE_UNROLL
    for (int i = 0; i < Operands; ++i) {
      item.offset[i] += static_cast<i64>(coordinate) * walk.axes[a].stride[i];
    }
    if (a == walk.cut_axis) item.room = walk.cut_extent - coordinate * walk.lead;
  }
  return item;
}

SLUICE_DEVICE u64 thread_in_grid() { return u64{blockIdx.x} * block_threads + threadIdx.x; }
SLUICE_DEVICE u64 threads_in_grid() { return u64{gridDim.x} * block_threads; }

}  // namespace sluice::detail::gpu
