// Runs the suite on the default OpenCL device, with the mapping that the last argument names.
#include <gtest/gtest.h>

#include <iostream>
#include <sluice/sluice.hpp>

#include "opencl/tuning.hpp"
#include "support/small_stack.hpp"

int main(int argc, char** argv) {
  namespace ocl = sluice::detail::ocl;
  testing::InitGoogleTest(&argc, argv);
  const std::string_view wanted = argv[argc - 1];
  if (wanted.starts_with("groups")) ocl::tuning.maps = ocl::mapping::groups;
  // PoCL takes five times as long to build kernels for groups if it optimises them.
  if (wanted == "groups-unoptimised") ocl::tuning.build_options = "-cl-opt-disable";
  if (wanted.starts_with("chunks")) ocl::tuning.maps = ocl::mapping::chunks;
  if (const auto ready = sluice::synchronize(sluice::opencl{}); !ready) {
    std::cout << ready.error() << '\n';
    return 1;
  }
  // Intel's runtime runs kernels on the thread that waits for them.
  if (wanted.ends_with("large-stack")) return RUN_ALL_TESTS();
  return test::run_tests_on_small_stack();
}
