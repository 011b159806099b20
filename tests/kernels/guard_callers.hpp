// Two callers of the same `get`, one compiled with NDEBUG and one without.
#pragma once

#include <sluice/sluice.hpp>

namespace test {

using device_vector = sluice::array<float, 1, sluice::cuda>;

sluice::result<float> get_from_release_file(const device_vector& x);
sluice::result<void> set_from_release_file(device_vector& x, float value);

}  // namespace test
