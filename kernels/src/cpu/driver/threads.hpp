#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <sluice/plan.hpp>

#include "cpu/driver/shares.hpp"
#include "cpu/tuning.hpp"
#include "host_state.hpp"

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

/// At most `wanted`: fewer in a forked child, or if the system would start no more.
int threads_to_be_had(int wanted) noexcept;

/// It is a call, so that one thread alone does not have the shares on its stack.
template <class Work>
[[gnu::noinline]] void share_chunks(index chunks, int threads, const Work& work) {
  chunk_shares shares(chunks, threads);
  std::exception_ptr thrown;
  std::fenv_t callers{};
  std::fegetenv(&callers);
#pragma omp parallel num_threads(threads)
  {
    const kept_environment own_modes;
    std::fesetenv(&callers);
    try {
      const int worker = omp_get_thread_num();
      Work own = work;
      shares.take(worker, omp_get_num_threads(), [&](index chunk) { own(chunk, worker); });
    } catch (...) {
#pragma omp critical(sluice_exception)
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

/// Calls `work(chunk, worker)` for each chunk. Each worker, which is below `threads`, has its own
/// copy of `work`, and the caller's floating-point modes. An exception from a user's function
/// reaches the caller.
template <class Work>
void for_each_chunk(index chunks, int threads, Work work) {
  if (threads != 1) threads = threads_to_be_had(threads);
  if (threads == 1) {
    for (index chunk = 0; chunk < chunks; ++chunk) work(chunk, 0);
    return;
  }
  share_chunks(chunks, threads, work);
}

}  // namespace sluice::detail
