#pragma once

#include "cpu/tuning.hpp"
#include "cuda/tuning.hpp"
#include "opencl/tuning.hpp"

namespace test {

using sluice::detail::step_choice;

/// Makes every backend take that many steps, and restores that, and all of CUDA's tuning, when the
/// scope ends.
class forced_steps {
 public:
  explicit forced_steps(step_choice steps) {
    sluice::detail::cpu_tuning::steps = steps;
    sluice::detail::gpu::tuning.steps = steps;
    sluice::detail::ocl::tuning.steps = steps;
  }
  forced_steps(const forced_steps&) = delete;
  forced_steps& operator=(const forced_steps&) = delete;
  ~forced_steps() {
    sluice::detail::cpu_tuning::steps = step_choice::by_size;
    sluice::detail::gpu::tuning = {};
    sluice::detail::ocl::tuning.steps = step_choice::by_size;
  }
};

inline constexpr std::array every_step_choice{step_choice::by_size, step_choice::one,
                                              step_choice::two};

}  // namespace test
