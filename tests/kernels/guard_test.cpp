// Single elements of simulated device memory, from a file without NDEBUG.
#undef NDEBUG

#include <cstdlib>
#include <thread>

#include "kernels/guard_callers.hpp"
#include "support/expect.hpp"

namespace {

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

class Guard : public testing::Test {
 protected:
  Guard() { set_variable(""); }

  static void set_variable(const char* value) {
    setenv("SLUICE_SCALAR_INDEXING", value, 1);
    sl::reset_scalar_indexing();
  }

  test::device_vector x = sl::full({3}, 2.0F, sl::cuda{}).value();
};

std::string this_file_at(int line) { return std::string(__FILE__) + ":" + std::to_string(line); }

TEST_F(Guard, EachFileKeepsItsOwnDefault) {
  EXPECT_ERROR(sl::get(x, 1), scalar_indexing, "get", "cuda", "allow_scalar");
  EXPECT_ERROR(sl::set(x, 5.0F, 1), scalar_indexing, "set");
  EXPECT_VALUE(test::get_from_release_file(x), 2);
  EXPECT_OK(test::set_from_release_file(x, 7));
  EXPECT_THAT(test::elements_of(x), testing::ElementsAre(2, 7, 2));
}

TEST_F(Guard, TheMessageGivesTheCallersFileAndLine) {
  EXPECT_ERROR(sl::get(x, 1), scalar_indexing, this_file_at(__LINE__));
  EXPECT_ERROR(sl::get(sl::slice(x, 1)), scalar_indexing, this_file_at(__LINE__));
  EXPECT_ERROR(sl::set(sl::slice(x, 1), 0), scalar_indexing, this_file_at(__LINE__));
}

TEST_F(Guard, TheVariableOverridesDefaultsAndTheCallOverridesBoth) {
  set_variable("allow");
  EXPECT_VALUE(sl::get(x, 1), 2);
  set_variable("error");
  EXPECT_ERROR(test::get_from_release_file(x), scalar_indexing, "guard_release_caller.cpp");
  sl::set_scalar_indexing(sl::scalar_indexing::allow);
  EXPECT_VALUE(sl::get(x, 1), 2);
  set_variable("sometimes");
  EXPECT_ERROR(sl::get(x, 1), invalid_argument, "SLUICE_SCALAR_INDEXING", "sometimes");
}

TEST_F(Guard, WarnsOnceForEachCallSite) {
  set_variable("warn");
  CaptureStderr();
  for (int i = 0; i != 3; ++i) {
    EXPECT_VALUE(sl::get(x, i), 2);
    EXPECT_OK(sl::set(x, 1, i));
  }
  const std::string printed = GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(printed, '\n'), 2) << printed;
  EXPECT_THAT(printed, testing::HasSubstr(__FILE__));
}

TEST_F(Guard, ScopesNestAndBelongToOneThread) {
  sl::set_scalar_indexing(sl::scalar_indexing::error);
  {
    const sl::allow_scalar outer;
    {
      const sl::allow_scalar inner;
      EXPECT_VALUE(sl::get(x, 0), 2);
    }
    EXPECT_VALUE(sl::get(x, 0), 2);
    std::jthread([&] { EXPECT_ERROR(sl::get(x, 0), scalar_indexing, "get"); }).join();
  }
  EXPECT_ERROR(sl::get(x, 0), scalar_indexing, "get");
}

TEST_F(Guard, HostMemoryAndWholeArraysAreNeverGuarded) {
  sl::set_scalar_indexing(sl::scalar_indexing::error);
  auto host = sl::to(sl::cpu{}, x);
  EXPECT_OK(sl::set(host, 4, 0));
  EXPECT_VALUE(sl::get(host, 0), 4);
  EXPECT_VALUE(sl::norm(x, 1), 6);
}

}  // namespace
