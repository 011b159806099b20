// One timed call, as contenders.py passes it to the compiled contenders.
#pragma once

#include <array>
#include <chrono>
#include <complex>
#include <cstdint>

namespace bench {

// NOLINTBEGIN(performance-enum-size): the script passes every field as 64 bits
enum class element : std::int64_t { float32, float64, bfloat16, complex64 };
enum class operation : std::int64_t { norm, sum, iamax, distance, var, logsumexp };
// NOLINTEND(performance-enum-size)

struct job {
  element type;
  operation what;
  double p;
  const void* x;
  const void* y;  ///< of a distance, laid out as x is
  std::int64_t rank;
  std::array<std::int64_t, 4> extents;
  std::array<std::int64_t, 4> strides;
  std::int64_t axis;  ///< the one to reduce, or -1 for all
  void* out;          ///< for the results along an axis
  std::int64_t threads;
  std::int64_t calls;
  std::complex<double> answer;  ///< of a whole reduction
};

/// What a contender returns for a job that it has no routine for.
inline constexpr double cannot = -1;

/// The seconds of one call. Each reads its data anew, and the last leaves its answer in the job.
template <class Call>
double seconds_of(job& work, Call call) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t n = work.calls; n != 0; --n) {
    work.answer = call();
    asm volatile("" : : "r"(&work) : "memory");
  }
  const std::chrono::duration<double> all = std::chrono::steady_clock::now() - start;
  return all.count() / static_cast<double>(work.calls);
}

}  // namespace bench
