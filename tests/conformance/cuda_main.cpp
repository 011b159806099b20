#include <gtest/gtest.h>

#include <iostream>
#include <sluice/sluice.hpp>

#include "support/small_stack.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (const auto ready = sluice::synchronize(sluice::cuda{}); !ready) {
    std::cout << "SKIPPED: " << ready.error() << '\n';
    return ready.error().code() == sluice::errc::unavailable ? 77 : 1;
  }
  return test::run_tests_on_small_stack();
}
