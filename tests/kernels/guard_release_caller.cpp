#ifndef NDEBUG
#define NDEBUG
#endif

#include "kernels/guard_callers.hpp"

sluice::result<float> test::get_from_release_file(const device_vector& x) {
  return sluice::get(x, 1);
}

sluice::result<void> test::set_from_release_file(device_vector& x, float value) {
  return sluice::set(x, value, 1);
}
