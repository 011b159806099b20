// Deals chunks to threads. Each starts on an equal share, so that from call to call it meets its
// own cache and its own memory, and then helps those that are on a slower or a busier core.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "cpu/driver/scratch.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {

class chunk_shares {
 public:
  chunk_shares(index chunks, int threads) noexcept
      : chunks_(chunks),
        count_(chunks < threads * cpu_tuning::smallest_helped_share
                   ? 0
                   : std::min<index>(threads, cpu_tuning::most_shares)) {
    for (index n = 0; n != count_; ++n) next_of(n) = start_of(n);
  }

  /// Calls `work(chunk)` for chunks that no other worker has taken, until none is left. Each of
  /// the `team`, which may be fewer than were asked for, must call this.
  template <class Work>
  void take(int worker, int team, Work work) {
    const auto work_through = [&](index first, index end) {
      for (index chunk = first; chunk < end; ++chunk) work(chunk);
    };
    if (count_ == 0) return work_through(chunks_ * worker / team, chunks_ * (worker + 1) / team);
    const index batch = divide_up(chunks_, count_ * cpu_tuning::steal_batches_per_thread);
    for (index n = worker; n != worker + count_; ++n) {
      const std::atomic_ref<index> next(next_of(n % count_));
      const index end = start_of(n % count_ + 1);
      // Looking first leaves an empty share's line in every cache.
      while (next.load(std::memory_order_relaxed) < end) {
        const index first = next.fetch_add(batch, std::memory_order_relaxed);
        work_through(first, std::min(first + batch, end));
      }
    }
  }

 private:
  struct alignas(scratch::line) share {
    index next;  ///< not a std::atomic, which would be zeroed in every share, used or not
  };

  [[nodiscard]] index start_of(index n) const noexcept { return chunks_ * n / count_; }
  index& next_of(index n) noexcept { return shares_[static_cast<std::size_t>(n)].next; }

  index chunks_;
  index count_;  ///< 0 if each thread keeps to its own share
  std::array<share, cpu_tuning::most_shares> shares_;
};

}  // namespace sluice::detail
