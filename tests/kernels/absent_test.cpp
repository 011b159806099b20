// CTest hides every GPU and OpenCL platform from this program, so both spaces are absent whether or
// not they were built.
#include "support/expect.hpp"

namespace {

template <class Space>
void expect_absent(sl::handle_t<Space, float> somewhere) {
  const std::string_view name = Space::name;
  float one = 1;
  const auto host = sl::view(&one, {1});
  const auto there = sl::view(somewhere, {1}, Space{});
  EXPECT_FALSE(sl::available<Space>());
  EXPECT_ERROR(sl::synchronize(Space{}), unavailable, "synchronize", name);
  EXPECT_ERROR(sl::zeros<float>({0}, Space{}), unavailable, "zeros", name);
  EXPECT_ERROR(sl::norm(sl::to(Space{}, host)), unavailable, "to", name, "sluice::cpu");
  EXPECT_ERROR(sl::norm(sl::flip(there, 0)), unavailable, "norm", name);
  EXPECT_ERROR(sl::fill(there, 1), unavailable, "fill", name);
  EXPECT_ERROR(sl::copy(there, host), unavailable, "copy", name);
  EXPECT_ERROR(sl::to_vector(there), unavailable, "to_vector", name);
  EXPECT_VALUE(sl::norm(host), 1);
}

TEST(Absent, CudaIsUnavailableButStillExplained) {
  alignas(16) float somewhere = 0;
  expect_absent<sl::cuda>(&somewhere);
  const auto x = sl::view(&somewhere, {1}, sl::cuda{});
  EXPECT_EQ(sl::which(sl::norm, x).name, "cuda.reduce.subarray");
  EXPECT_EQ(sl::explain(sl::norm, x).value()["kernel"], "reduce_runs, 16-byte loads");
}

TEST(Absent, OpenClIsUnavailable) {
  int somewhere = 0;
  expect_absent<sl::opencl>({reinterpret_cast<_cl_mem*>(&somewhere), 0});
  EXPECT_ERROR(sl::opencl_devices(), unavailable, "opencl_devices", "no opencl");
  EXPECT_ERROR(sl::opencl_space(), unavailable, "opencl_space", "no opencl");
  EXPECT_TRUE(sl::available<sl::cpu>());
}

}  // namespace
