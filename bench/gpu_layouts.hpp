// The 2-norm in every layout, timed with device events, against the line limit and the peers.
#pragma once

#include <future>
#include <sluice/result.hpp>
#include <stdexcept>

#include "layouts.hpp"
#include "race.hpp"

namespace bench {

inline constexpr std::int64_t large = 16384;

/// The same buffer_length(large) elements, twice.
struct buffers {
  const float* host;
  const float* device;
};

/// A call that failed would look fast.
inline void insist(const sluice::result<void>& queued) {
  if (!queued) throw std::runtime_error(queued.error().message());
}

/// The host takes seconds to work out a race's answer, so each is made on a thread of its own.
template <class Make, class... Args>
std::future<race> prepare(Make make, Args... args) {
  return std::async(std::launch::async, make, args...);
}

/// `results` has room on the device for a third of large x large.
std::vector<std::future<race>> layout_races(buffers data, float* results);

}  // namespace bench
