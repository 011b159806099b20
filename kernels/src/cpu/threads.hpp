#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <sluice/plan.hpp>

#include "tuning.hpp"

namespace sluice::detail {

inline result<void> check_threads(std::string_view operation, const cpu& space) {
  if (space.threads >= 0) return {};
  return fail(errc::invalid_argument, operation,
              {"cpu{.threads = ", space.threads, "} is negative; pass a count, or 0 for all"});
}

/// A type's get() is called on the caller's thread alone.
inline bool calls_get(const operand_list<cpu>& inputs) noexcept {
  return std::ranges::any_of(inputs, [](const auto& input) { return input.source != nullptr; });
}

/// How many threads share `chunks` chunks that hold `count` items of this size in all.
inline int threads_for(const cpu& space, index chunks, index count, index item_size) noexcept {
  if (chunks < 2) return 1;
  const index worthwhile = std::min(chunks, count / (cpu_tuning::bytes_per_thread / item_size));
  if (worthwhile < 2) return 1;
  const int allowed = space.threads > 0 ? space.threads : omp_get_max_threads();
  return static_cast<int>(std::min<index>(worthwhile, allowed));
}

/// Calls `work(chunk, worker)` for each chunk. No two calls with one worker, which is below
/// `threads`, run at once. An exception from a user's function reaches the caller.
template <class Work>
void for_each_chunk(index chunks, int threads, const Work& work) {
  if (threads == 1) {
    for (index chunk = 0; chunk < chunks; ++chunk) work(chunk, 0);
    return;
  }
  std::exception_ptr thrown;
#pragma omp parallel for schedule(static) num_threads(threads)
  for (index chunk = 0; chunk < chunks; ++chunk) {
    try {
      work(chunk, omp_get_thread_num());
    } catch (...) {
#pragma omp critical(sluice_exception)
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

/// The same with `work(first, end, worker)`, for an equal share of the chunks on each thread.
template <class Work>
void for_each_share(index chunks, int threads, const Work& work) {
  for_each_chunk(threads, threads, [&](index share, int worker) {
    work(chunks * share / threads, chunks * (share + 1) / threads, worker);
  });
}

}  // namespace sluice::detail
