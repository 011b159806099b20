#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

namespace test {

/// For what must happen before a process has started a thread or used a device.
inline void expect_in_new_process(void (*test)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [test] {
    test();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace test
