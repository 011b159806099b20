// A user's .cu file: the whole library under nvcc, with the adapters for CUDA's own types.
#include <sluice/adapters/cuda_half.hpp>
#include <sluice/adapters/thrust.hpp>

#include "dispatch/bodies.hpp"
#include "support/expect.hpp"

namespace {

TEST(CudaConsumer, TheRegistryWorksUnderNvcc) {
  EXPECT_EQ(game::meet(game::ship{}, game::rock{}), "crash");
  EXPECT_EQ(sl::visit(game::meet, std::variant<game::rock, int>(), game::ship{}), "dodge");
  auto grid = sl::full({4, 4}, 2.0F);
  EXPECT_VALUE(sl::norm(sl::slice(grid, sl::range_slice{1, 3}, sl::range_slice{0, 4, 2})), 4);
  EXPECT_VALUE(sl::norm(sl::any_view::of(grid)), 8);
  EXPECT_VALUE(sl::get(grid, 1, 1), 2);
}

TEST(CudaConsumer, HalfTypesAreElements) {
  std::vector<__half> halves{__half(3.0F), __half(-4.0F)};
  EXPECT_VALUE(sl::norm(halves), 5);
  EXPECT_VALUE(sl::norm(sl::full({4}, __nv_bfloat16(1.5F))), 3);
  EXPECT_OK(sl::fill(halves, 0.5));
  EXPECT_EQ(__half2float(halves[1]), 0.5F);
}

TEST(CudaConsumer, ADeviceVectorIsADenseCudaArray) {
  using vector = thrust::device_vector<float>;
  static_assert(sl::writable<vector> && !sl::writable<const vector> && !sl::viewable<vector>);
  const vector empty;  // which needs no device
  EXPECT_EQ(sl::which(sl::norm, empty).name, "cuda.reduce.dense");
  EXPECT_EQ(sl::view(empty)->size(), 0);
}

TEST(CudaConsumer, ADeviceVectorIsReducedInPlace) {
  if (!sl::available<sl::cuda>()) GTEST_SKIP() << "there is no GPU";
  thrust::device_vector<float> x(10000, 3.0F);
  EXPECT_EQ(sl::view(x)->data(), thrust::raw_pointer_cast(x.data()));
  EXPECT_VALUE(sl::norm(x), 300);
}

}  // namespace
