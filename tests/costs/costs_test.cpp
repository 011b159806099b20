// What CUDA calls cost, counted in the simulator.
#include <cuda_runtime_api.h>

#include <set>
#include <simt.hpp>

#include "cuda/tuning.hpp"
#include "support/expect.hpp"
#include "support/layouts.hpp"
#include "support/tunings.hpp"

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

template <class X>
void expect_frugal_along(int axis, const X& x, const char* kernel) {
  auto out = sl::zeros<float>({x->extent(static_cast<std::size_t>(1 - axis))}, sl::cuda{});
  const auto what = sl::explain(sl::norm, x, sl::axes{axis}, sl::into(out)).value();
  SCOPED_TRACE(what);
  EXPECT_THAT(std::string(what["kernel"]), testing::HasSubstr(kernel));
  EXPECT_OK(sl::norm(x, sl::axes{axis}, sl::into(out)));
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  EXPECT_OK(sl::norm(x, sl::axes{axis}, sl::into(out)));
  const simt::counters queued = simt::take_counters();
  EXPECT_EQ(queued.launches, 1);
  EXPECT_EQ(queued.allocations + queued.synchronisations + queued.transfers, 0);
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  const simt::counters ran = simt::take_counters();
  EXPECT_GE(ran.blocks,
            simt::multiprocessors * sl::detail::gpu::tuning.blocks_per_multiprocessor / 2);
  // A line that two blocks each need part of is fetched by both.
  EXPECT_LE(ran.sectors_loaded, sectors_of(*x) * 5 / 4 + out->size());
  EXPECT_GE(ran.sectors_loaded, sectors_of(*x));
}

TEST(Costs, AxesAreOneLaunchThatFillsTheDeviceAndReadsEachSectorAboutOnce) {
  auto cells = sl::full({3 << 16}, 1.0F, sl::cuda{});
  expect_frugal_along(1, sl::reshape(cells, {384, 512}), "reduce_runs");
  expect_frugal_along(0, sl::reshape(cells, {384, 512}), "wide loads; columns");
  expect_frugal_along(0, sl::as_strided(cells, {382, 510}, {512, 1}, 513),
                      "element loads; columns");
  expect_frugal_along(1, sl::as_strided(cells, {384, 256}, {512, 2}), "element loads; rows");
  expect_frugal_along(0, sl::reshape(cells, {1 << 16, 3}), "reduce_narrow");
  expect_frugal_along(1, sl::reshape(cells, {1 << 16, 3}), "reduce_narrow");
  expect_frugal_along(1, sl::reshape(cells, {1 << 14, 12}), "reduce_narrow");
  expect_frugal_along(0, sl::reshape(cells, {3, 1 << 16}), "reduce_short");
  expect_frugal_along(1, sl::reshape(cells, {3, 1 << 16}), "reduce_runs");
}

TEST(Costs, LongReductionsComeInWaves) {
  const test::forced_steps restores_tuning(test::step_choice::by_size);
  auto& tuning = sl::detail::gpu::tuning;
  tuning.wave_block_bytes = tuning.whole_block_bytes = 16 << 10;
  tuning.enough_tiles = 8;
  const sl::index wave = simt::multiprocessors * tuning.blocks_per_multiprocessor;
  const auto blocks_for = [](sl::index rows, sl::index length) {
    const auto x = sl::full({rows, length}, 1.0F, sl::cuda{});
    EXPECT_OK(sl::synchronize(sl::cuda{}));
    simt::take_counters();
    EXPECT_THAT(test::elements_of(sl::sum(x, sl::axes{1})),
                testing::Each(static_cast<float>(length)));
    return simt::take_counters().blocks;
  };
  EXPECT_EQ(blocks_for(1, wave * 4096), wave);
  EXPECT_EQ(blocks_for(1, 2 * wave * 4096), 2 * wave);
  EXPECT_EQ(blocks_for(1, 5 * wave * 4096), 3 * wave);
  // Rows that would fill the device once are still shared if they are long, and few.
  EXPECT_EQ(blocks_for(wave, 5000), wave);
  EXPECT_EQ(blocks_for(wave, 3 * 4096), 3 * wave);
  EXPECT_EQ(blocks_for(2 * wave, 3 * 4096), 2 * wave);
}

TEST(Costs, ChannelsBetweenPixelsAreReadTogether) {
  const auto images = sl::full({64, 512, 2}, 1.0F, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  EXPECT_THAT(test::elements_of(sl::sum(images, sl::axes{0, 2})), testing::Each(128));
  EXPECT_LE(simt::take_counters().sectors_loaded, sectors_of(*images) * 5 / 4);
}

TEST(Costs, ARefusedCallAddsNothingToAGraph) {
  sl::cuda space;
  cudaStreamCreateWithFlags(&space.stream, cudaStreamNonBlocking);
  {
    const auto x = sl::zeros<float>({4, 4}, space);
    cudaStreamBeginCapture(space.stream, cudaStreamCaptureModeGlobal);
    simt::take_counters();
    EXPECT_ERROR(sl::opnorm(x, 1), unsupported, "captured");
    EXPECT_ERROR(sl::normalize(x), unsupported, "captured");
    const simt::counters cost = simt::take_counters();
    EXPECT_EQ(cost.launches + cost.allocations, 0);
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(space.stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
  }
  cudaStreamDestroy(space.stream);
}

TEST(Costs, ManyBusyStreamsLeaveABoundedNumberOfWorkspaces) {
  const auto x = sl::full({10000}, 2.0F, sl::cuda{});
  auto out = sl::zeros<float>({60}, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  const std::int64_t before = simt::live_allocations();
  for (int wave = 0; wave != 2; ++wave) {
    std::vector<sl::cuda> spaces(30);
    for (int i = 0; sl::cuda & space : spaces) {
      cudaStreamCreateWithFlags(&space.stream, cudaStreamNonBlocking);
      EXPECT_OK(sl::norm(x, sl::into(sl::slice(out, 30 * wave + i)), sl::on(space)));
      ++i;
    }
    for (const sl::cuda& space : spaces) cudaStreamDestroy(space.stream);
  }
  EXPECT_LE(simt::live_allocations() - before, sl::detail::gpu::most_workspaces);
  EXPECT_THAT(test::elements_of(out), testing::Each(200));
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

TEST(Costs, RowsOfAnyLengthAreReadSixteenBytesAtATime) {
  const auto cells = sl::full<sl::bfloat16>({1 << 17}, 1, sl::cuda{});
  for (const sl::index columns : {2, 3, 7, 12, 16, 33, 50, 64, 128, 255, 256, 768, 1001}) {
    const sl::index rows = cells->size() / columns;
    auto norms = sl::zeros<float>({rows}, sl::cuda{});
    ASSERT_OK(sl::synchronize(sl::cuda{}));
    simt::take_counters();
    EXPECT_OK(sl::norm(sl::as_strided(cells, {rows, columns}, {columns, 1}), 1, sl::axes{1},
                       sl::into(norms)));
    EXPECT_THAT(test::elements_of(norms), testing::Each(columns));
    EXPECT_LE(simt::take_counters().accesses, rows + rows * columns / 8 * 11 / 10) << columns;
  }
}

TEST(Costs, WritesUseSixteenByteAccessesWhereAlignmentAllows) {
  constexpr sl::index n = 1001;
  auto a = sl::zeros<float>({16, n + 2}, sl::cuda{});
  auto b = sl::zeros<float>({16, n + 2}, sl::cuda{});
  const auto x = sl::slice(a, full_extent, range_slice{1, n + 1});
  const auto y = sl::slice(b, full_extent, range_slice{1, n + 1});
  const auto expect_packs = [&](sl::index operands, auto write) {
    ASSERT_OK(sl::synchronize(sl::cuda{}));
    simt::take_counters();
    ASSERT_OK(write());
    ASSERT_OK(sl::synchronize(sl::cuda{}));
    EXPECT_LE(simt::take_counters().accesses, operands * x->size() / 4 * 11 / 10);
  };
  expect_packs(1, [&] { return sl::fill(x, 1.5); });
  expect_packs(2, [&] { return sl::copy(y, x); });
  expect_packs(3, [&] { return sl::assign(y, 2 * x + y); });
  EXPECT_THAT(test::elements_of(y), testing::Each(4.5F));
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
