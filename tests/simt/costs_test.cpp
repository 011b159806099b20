// What CUDA calls cost, counted in the simulator.
#include <cuda_runtime_api.h>

#include <set>
#include <simt.hpp>

#include "cuda/tuning.hpp"
#include "support/expect.hpp"
#include "support/layouts.hpp"

namespace {

using sl::full_extent;
using sl::range_slice;

/// The sectors that hold a view's elements.
template <class View>
std::int64_t sectors_of(const View& x) {
  std::set<sl::index> sectors;
  const sl::index first = sl::detail::address_of(x.data()).byte;
  for (const sl::index offset : test::offsets_of({x.extents(), x.strides()})) {
    sectors.insert((first + offset * sl::index{sizeof(float)}) / 32);
  }
  return static_cast<std::int64_t>(sectors.size());
}

template <class X>
simt::counters cost_of_norm(const X& x, double p = 2) {
  EXPECT_OK(sl::norm(x, p));
  simt::take_counters();
  EXPECT_OK(sl::norm(x, p));
  return simt::take_counters();
}

template <class X>
void expect_frugal(const char* name, const X& x) {
  SCOPED_TRACE(name);
  ASSERT_OK(x);
  const simt::counters cost = cost_of_norm(x);
  EXPECT_EQ(cost.allocations, 0);
  EXPECT_EQ(cost.launches, 1);
  EXPECT_EQ(cost.synchronisations, 1);
  EXPECT_EQ(cost.transfers, 0);
  const std::int64_t needed = sectors_of(*x);
  EXPECT_GE(cost.sectors_loaded, needed);
  EXPECT_LE(cost.sectors_loaded, needed + needed / 10);
}

TEST(Costs, ANormReadsEachSectorAboutOnce) {
  for (const sl::index n : {512, 515}) {
    auto grid = sl::full({n, n}, 1.0F, sl::cuda{});
    const auto inner = sl::slice(grid, range_slice{1, n - 1}, range_slice{1, n - 1});
    expect_frugal("dense", sl::view(grid));
    expect_frugal("misaligned", sl::as_strided(grid, {n * n - 3}, {1}, 3));
    expect_frugal("interior", inner);
    expect_frugal("transposed", sl::transpose(grid));
    expect_frugal("transposed interior", sl::transpose(inner));
    expect_frugal("reversed", sl::flip(sl::flip(grid, 0), 1));
    expect_frugal("reversed interior", sl::flip(inner, 1));
    expect_frugal("stepped", sl::slice(grid, full_extent, range_slice{0, n, 2}));
    expect_frugal("three of four", sl::as_strided(grid, {n * n / 4, 3}, {4, 1}, 0));
  }
  auto cube = sl::full({64, 64, 64}, 1.0F, sl::cuda{});
  const range_slice inside{1, 63};
  expect_frugal("interior of a cube", sl::slice(cube, inside, inside, inside));
}

TEST(Costs, RescalingDoesNotReadAgain) {
  const auto ordinary = cost_of_norm(sl::full({1 << 17}, 1.0F, sl::cuda{}));
  for (const double p : {2.0, 2.5}) {
    const auto huge = cost_of_norm(sl::full({1 << 17}, 1e30F, sl::cuda{}), p);
    EXPECT_EQ(huge.sectors_loaded, ordinary.sectors_loaded);
  }
}

TEST(Costs, ABroadcastAxisIsReadOnce) {
  auto row = sl::full({1024}, 1.0F, sl::cuda{});
  EXPECT_EQ(cost_of_norm(sl::broadcast_to(row, {1 << 30, 1024})).sectors_loaded, 128);
}

TEST(Costs, SmallInputsTakeOneBlock) {
  const sl::index limit = sl::detail::gpu::tuning.one_step_bytes / 4;
  const auto small = sl::zeros<float>({limit}, sl::cuda{});
  const auto large = sl::zeros<float>({limit + 1}, sl::cuda{});
  EXPECT_EQ(cost_of_norm(small).blocks, 1);
  EXPECT_GT(cost_of_norm(large).blocks, 1);
  EXPECT_EQ((*sl::explain(sl::norm, small))["steps"], "one");
  EXPECT_THAT((*sl::explain(sl::norm, large))["steps"], testing::StartsWith("two"));
}

TEST(Costs, ATransposingCopyUsesWholeSectors) {
  auto from = sl::zeros<float>({256, 256}, sl::cuda{});
  auto to = sl::zeros<float>({256, 256}, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  ASSERT_OK(sl::assign(to, sl::transpose(from)));
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  const simt::counters cost = simt::take_counters();
  EXPECT_EQ(cost.sectors_loaded, 256 * 256 / 8);
  EXPECT_EQ(cost.sectors_stored, 256 * 256 / 8);
}

TEST(Costs, OnlyCallsThatReturnValuesWait) {
  std::vector<float> host(64, 1.0F);
  simt::take_counters();
  {
    auto a = sl::to(sl::cuda{}, sl::transpose(sl::view(host.data(), {8, 8})));
    auto b = sl::full({8, 8}, 2.0F, sl::cuda{});
    EXPECT_OK(sl::assign(b, sl::flip(b, 0)));
    EXPECT_OK(sl::copy(sl::flip(a, 1), sl::view(host.data(), {8, 8})));
    EXPECT_OK(sl::fill(sl::diagonal(a), 3));
  }
  EXPECT_EQ(simt::take_counters().synchronisations, 0);
}

TEST(Costs, DisjointSlicesNeedNoTemporary) {
  auto grid = sl::zeros<float>({8, 8}, sl::cuda{});
  simt::take_counters();
  EXPECT_OK(sl::assign(sl::slice(grid, full_extent, 0), sl::slice(grid, full_extent, 7)));
  EXPECT_EQ(simt::take_counters().allocations, 0);
  EXPECT_OK(sl::assign(sl::slice(grid, full_extent, 0), sl::slice(grid, 0, full_extent)));
  EXPECT_EQ(simt::take_counters().allocations, 1);
}

TEST(Costs, WhichAndExplainMakeNoRuntimeCall) {
  const auto x = sl::zeros<float>({100000}, sl::cuda{});
  simt::take_counters();
  EXPECT_EQ(sl::which(sl::norm, x).name, "cuda.reduce.dense");
  EXPECT_OK(sl::explain(sl::norm, x));
  EXPECT_EQ(simt::take_counters().calls, 0);
}

}  // namespace
