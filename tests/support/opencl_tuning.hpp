#pragma once

#include "opencl/tuning.hpp"

namespace test {

namespace ocl = sluice::detail::ocl;

/// Restores the OpenCL backend's tuning when the scope ends.
class changed_tuning {
 public:
  changed_tuning() = default;
  changed_tuning(const changed_tuning&) = delete;
  changed_tuning& operator=(const changed_tuning&) = delete;
  ~changed_tuning() { ocl::tuning = before_; }

 private:
  ocl::tuning_values before_ = ocl::tuning;
};

}  // namespace test
