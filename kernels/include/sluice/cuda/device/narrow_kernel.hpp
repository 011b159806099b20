// The reduction kernel for a slab of short rows, such as N x 3 or N x 50, along either axis. The
// slab is read flat, so rows have no heads or tails, and threads take their elements from shared
// memory.
#pragma once

#include <sluice/cuda/device/reduce_kernels.hpp>
#include <sluice/cuda/device/stage.hpp>

namespace sluice::detail::gpu {

/// One thread's elements in a stage: at least one.
struct staged_line {
  const char* first;
  u32 step;
  u32 count;
  i64 first_index;
  i64 weight;
};

/// Wide values come in smaller batches, which fit the registers.
template <class Loader>
inline constexpr u32 staged_batch_size =
    slab_walk::batch / (sizeof(typename Loader::value) > 4 && Loader::operands == 1 ? 2 : 1);

/// The first `count` of a line's next Size elements.
template <u32 Size, class Loader>
struct staged_batch {
  typename Loader::value values[Size];
  u32 count;

  SLUICE_DEVICE staged_batch(const Loader& loader, const staged_line& line, u32 present)
      : count(present) {
    SLUICE_UNROLL
    for (u32 i = 0; i < Size; ++i) {
      const char* at[Loader::operands];
      SLUICE_UNROLL
      for (u32 k = 0; k < Loader::operands; ++k)
        at[k] = line.first + i * line.step + k * slab_walk::staged_bytes;
      values[i] = loader.widen(has()(static_cast<int>(i)) ? loader.template load<shared_memory>(at)
                                                          : typename Loader::raw{});
    }
  }

  [[nodiscard]] SLUICE_DEVICE auto has() const {
    return [present = count](int i) { return i == 0 || static_cast<u32>(i) < present; };
  }

  template <class Reducer>
  SLUICE_DEVICE void feed_to(const Reducer& reducer, typename Reducer::state& state,
                             const staged_line& line) const {
    feed(reducer, state, values, has(), evenly_spaced<Size>(line.first_index, line.weight));
  }
};

/// The one batch that may be incomplete comes first.
template <class Loader, class Reducer>
SLUICE_DEVICE void feed_line(const Loader& loader, const Reducer& reducer,
                             typename Reducer::state& state, staged_line line) {
  constexpr u32 size = staged_batch_size<Loader>;
  const auto feed_next = [&](const auto& batch) {
    batch.feed_to(reducer, state, line);
    line.first += batch.count * line.step;
    line.first_index += batch.count * line.weight;
  };
  const u32 first = (line.count - 1) % size + 1;
  if (first > size / 2) {
    feed_next(staged_batch<size, Loader>(loader, line, first));
  } else {
    feed_next(staged_batch<size / 2, Loader>(loader, line, first));
  }
  SLUICE_KEEP_LOOP
  for (u32 left = (line.count - 1) / size; left != 0; --left)
    feed_next(staged_batch<size, Loader>(loader, line, size));
}

/// Reduces a row of at most Size elements, and stores its results.
template <u32 Size, class Loader, class Reducer, class OffsetOf>
SLUICE_DEVICE void reduce_one_batch(const reduce_job& job, const track* to, const Loader& loader,
                                    const Reducer& reducer, const staged_line& row,
                                    OffsetOf offset_of) {
  const staged_batch<Size, Loader> batch(loader, row, row.count);
  if constexpr (has_plain_root<Reducer>) {
    const auto sum = summarize(reducer, batch_of(batch.values, batch.has()));
    if (both_hold(!reducer.gives_divisor(), reducer.is_safe(sum)))
      return store_plain_root(reducer, to->first + offset_of(0), sum);
  }
  auto state = reducer.identity();
  batch.feed_to(reducer, state, row);
  store_short_results(job, to, reducer, state, offset_of);
}

/// Each lane of a team has one stretch of its row. A stage has more rows than teams only if a team
/// is one thread.
template <class Loader, class Reducer>
SLUICE_DEVICE void reduce_slab_rows(const reduce_job& job, const track* on, const Loader& loader,
                                    const Reducer& reducer) {
  const slab_walk& slab = job.slab;
  const teamwork& work = job.team;
  const track* to = on + Loader::operands + 1;
  const i64 weight = on[Loader::operands].stride[0];
  const u32 column = lane_in(work) * slab.columns >> work.team_shift;
  const u32 count = ((lane_in(work) + 1) * slab.columns >> work.team_shift) - column;
  const auto reduce_stage = [&](const char* staged, u64 first_row, u32 rows) {
    // A warp's teams stay together, because they merge with shuffles. Spare ones redo the last row.
    if ((threadIdx.x / warp_threads * warp_threads >> work.team_shift) >= rows) return;
    const u32 row = math::min(team_in(work), rows - 1);
    // From this thread's row to the stage's end, if it is to store any result.
    u32 left = both_hold(row == team_in(work), lane_in(work) == 0) ? rows - row : 0;
    staged_line line{staged + row * slab.staged_pitch + column * loader.size(), loader.size(),
                     count, job.first_index + column * weight, weight};
    i64 offset[results_of<Reducer>];
    SLUICE_UNROLL
    for (int k = 0; k < results_of<Reducer>; ++k)
      offset[k] = static_cast<i64>(first_row + row) * to[k].stride[1];
    const auto offset_of = [&](int k) { return offset[k]; };
    const auto for_each_row = [&](auto reduce_row) {
      SLUICE_KEEP_LOOP
      for (;; left -= block_threads) {
        reduce_row();
        if (left <= block_threads) return;
        line.first += block_threads * slab.staged_pitch;
        SLUICE_UNROLL
        for (int k = 0; k < results_of<Reducer>; ++k) offset[k] += block_threads * to[k].stride[1];
      }
    };

    constexpr u32 size = staged_batch_size<Loader>;
    if (slab.columns > size) {
      for_each_row([&] {
        auto state = reducer.identity();
        feed_line(loader, reducer, state, line);
        state = merge_in_warp(reducer, state, work, work.lanes);
        if (left != 0) store_short_results(job, to, reducer, state, offset_of);
      });
    } else if (left != 0 && slab.columns > size / 2) {
      for_each_row([&] { reduce_one_batch<size>(job, to, loader, reducer, line, offset_of); });
    } else if (left != 0) {
      for_each_row([&] { reduce_one_batch<size / 2>(job, to, loader, reducer, line, offset_of); });
    }
  };
  for_each_stage<Loader::operands>(slab, on, blockIdx.x, gridDim.x, reduce_stage);
}

/// A team stays on one column, and its lanes take the rows in turn.
template <class Loader, class Reducer>
SLUICE_DEVICE void reduce_slab_columns(const reduce_job& job, const track* on, const Loader& loader,
                                       const Reducer& reducer) {
  const slab_walk& slab = job.slab;
  const teamwork& work = job.team;
  const i64 weight = on[Loader::operands].stride[0];
  const u32 lane = lane_in(work);
  const auto gather = [&](auto& states, u64 column, u32 split) {
    const auto reduce_stage = [&](const char* staged, u64 first_row, u32 rows) {
      if (column >= slab.columns || lane >= rows) return;
      feed_line(
          loader, reducer, states[0],
          {staged + lane * slab.staged_pitch + static_cast<u32>(column) * loader.size(),
           work.lanes * slab.staged_pitch, (rows + work.lanes - 1 - lane) >> work.team_shift,
           job.first_index + static_cast<i64>(first_row + lane) * weight, work.lanes * weight});
    };
    for_each_stage<Loader::operands>(slab, on, split, work.splits, reduce_stage);
  };
  for_each_output<1>(job, on + Loader::operands + 1, reducer, gather);
}

template <class Loader, class Reducer>
SLUICE_DEVICE void run_reduce_narrow(const reduce_job& job, const track* on, const Loader& loader,
                                     const Reducer& reducer) {
  if (job.slab.reduces_rows) {
    reduce_slab_rows(job, on, loader, reducer);
  } else {
    reduce_slab_columns(job, on, loader, reducer);
  }
}

/// Two wide results for each row need more registers than four blocks leave.
template <class Loader, class Reducer>
inline constexpr int resident_slabs = results_of<Reducer> > 1 && sizeof(typename Loader::value) > 4
                                          ? 2
                                          : resident_blocks<Loader, Reducer>;

template <class Loader, class Reducer>
__global__ void __launch_bounds__(block_threads, (resident_slabs<Loader, Reducer>))
    reduce_narrow(const __grid_constant__ reduce_job job,
                  const __grid_constant__ reduce_tracks<Loader, Reducer> on, const Loader loader,
                  const Reducer reducer) {
  run_reduce_narrow(job, on.of, loader, reducer);
}

}  // namespace sluice::detail::gpu
