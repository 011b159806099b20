// The reduction kernel for a dense slab of short rows, such as N x 12, along either axis. The slab
// is read flat with 16-byte loads, and sorted into rows or columns from shared memory.
#pragma once

#include <sluice/cuda/device/reduce_kernels.hpp>

namespace sluice::detail::gpu {

/// Copies at most a stage's bytes to shared memory, and returns where they are. The whole block
/// must call this.
SLUICE_DEVICE const char* stage(const char* first, u32 bytes) {
  __shared__ uint4 staged[slab_walk::stage_bytes / pack_bytes + 1];
  const u32 head = bytes_before_pack(first);
  const u32 packs = bytes > head ? (bytes - head) / pack_bytes : 0;
  uint4 pack[packs_in_flight]{};
  SLUICE_UNROLL
  for (u32 i = 0; i < packs_in_flight; ++i) {
    const u32 slot = i * block_threads + threadIdx.x;
    if (slot < packs) pack[i] = input_memory::load<uint4>(first + head + slot * pack_bytes);
  }
  const u32 edge = threadIdx.x < head ? threadIdx.x : threadIdx.x + packs * pack_bytes;
  const unsigned char edge_byte =
      edge < bytes ? input_memory::load<unsigned char>(first + edge) : 0;

  __syncthreads();  // every thread is done with the last stage
  char* copy = reinterpret_cast<char*>(staged + 1) - head;
  SLUICE_UNROLL
  for (u32 i = 0; i < packs_in_flight; ++i) {
    const u32 slot = i * block_threads + threadIdx.x;
    if (slot < packs) staged[1 + slot] = pack[i];
  }
  if (edge < bytes) copy[edge] = static_cast<char>(edge_byte);
  __syncthreads();
  return copy;
}

/// Feeds `count` staged elements that are `step` bytes and `weight` logical places apart.
template <int Batch, class Loader, class Reducer>
SLUICE_DEVICE void feed_staged(const Loader& loader, const Reducer& reducer,
                               typename Reducer::state& state, const char* first, u32 step,
                               u32 count, i64 first_index, i64 weight) {
  SLUICE_KEEP_LOOP
  for (u32 done = 0; done < count; done += Batch) {
    const auto has = [&](int i) { return done + static_cast<u32>(i) < count; };
    typename Loader::value batch[Batch]{};
    SLUICE_UNROLL
    for (int i = 0; i < Batch; ++i) {
      const char* at = first + (done + static_cast<u32>(i)) * step;
      if (has(i)) batch[i] = loader.widen(loader.template load<shared_memory>(&at));
    }
    feed(reducer, state, batch, has, [&](int i) { return first_index + (i64{done} + i) * weight; });
  }
}

template <class Loader, class Reducer>
__global__ void __launch_bounds__(block_threads, (resident_blocks<Loader, Reducer>))
    reduce_narrow(const __grid_constant__ reduce_job job,
                  const __grid_constant__ reduce_tracks<Loader, Reducer> on, const Loader loader,
                  const Reducer reducer) {
  const slab_walk& slab = job.slab;
  const u32 row_bytes = slab.columns * loader.size();
  const i64 weight = on.of[1].stride[0];
  const track* to = on.of + 2;
  const auto for_each_stage = [&](u64 number, u64 step, auto use) {
    SLUICE_KEEP_LOOP
    for (u64 row = number * slab.rows_per_stage; row < slab.rows;
         row += step * slab.rows_per_stage) {
      const auto rows = static_cast<u32>(math::min<u64>(slab.rows_per_stage, slab.rows - row));
      use(stage(on.of[0].first + row * row_bytes, rows * row_bytes), row, rows);
    }
  };

  if (slab.reduces_rows) {
    for_each_stage(blockIdx.x, gridDim.x, [&](const char* staged, u64 first_row, u32 rows) {
      SLUICE_KEEP_LOOP
      for (u32 row = threadIdx.x; row < rows; row += block_threads) {
        auto state = reducer.identity();
        feed_staged<4>(loader, reducer, state, staged + row * row_bytes, loader.size(),
                       slab.columns, job.first_index, weight);
        store_results(job, to, reducer, state,
                      [&](int k) { return static_cast<i64>(first_row + row) * to[k].stride[1]; });
      }
    });
    return;
  }
  for_each_output<1>(job, to, reducer, [&](auto& states, u64 column, u32 split) {
    for_each_stage(split, job.team.splits, [&](const char* staged, u64 first_row, u32 rows) {
      const u32 lane = lane_in(job.team);
      const u32 lanes = job.team.lanes;
      if (column >= slab.columns || lane >= rows) return;
      feed_staged<8>(loader, reducer, states[0], staged + lane * row_bytes + column * loader.size(),
                     lanes * row_bytes, (rows - lane - 1) / lanes + 1,
                     job.first_index + static_cast<i64>(first_row + lane) * weight, lanes * weight);
    });
  });
}

}  // namespace sluice::detail::gpu
