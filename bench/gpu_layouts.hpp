// The 2-norm in every layout, timed with device events, against the line limit and the peers.
#pragma once

#include "layouts.hpp"
#include "race.hpp"

namespace bench {

inline constexpr std::int64_t large = 16384;

/// The same buffer_length(large) elements, twice.
struct buffers {
  const float* host;
  const float* device;
};

/// `results` has room on the device for a third of large x large.
std::vector<race> layout_races(buffers data, float* results);

}  // namespace bench
