// What a list of arrays costs on CUDA, counted in the simulator.
#include <cuda_runtime_api.h>

#include <simt.hpp>

#include "support/expect.hpp"

namespace {

using vector = sl::array<float, 1, sl::cuda>;

/// One of a million elements, and the others of 1 to 64.
std::vector<vector> arrays(int count) {
  std::vector<vector> list;
  for (int i = 0; i != count; ++i) {
    const std::vector<float> ones(i == count / 2 ? 1 << 20 : 1 + static_cast<std::size_t>(i) % 64,
                                  1);
    list.push_back(sl::to(sl::cuda{}, ones).value());
  }
  return list;
}

template <class Call>
simt::counters cost_of(Call call) {
  EXPECT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  EXPECT_OK(call());
  const std::int64_t waits = simt::take_counters().synchronisations;
  EXPECT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  EXPECT_OK(call());
  EXPECT_OK(sl::synchronize(sl::cuda{}));
  simt::counters cost = simt::take_counters();
  cost.synchronisations = waits;
  return cost;
}

TEST(ListCosts, FiveThousandArraysTakeTwoLaunchesAndOneUpload) {
  auto list = arrays(5000);
  std::int64_t elements = 0;
  for (const vector& x : list) elements += x.size();
  EXPECT_VALUE(sl::total_norm(list, 1), elements);
  auto total = sl::zeros<float>({}, sl::cuda{});

  const simt::counters staying = cost_of([&] { return sl::total_norm(list, sl::into(total)); });
  EXPECT_EQ(staying.launches, 2);
  EXPECT_EQ(staying.transfers, 1);
  EXPECT_EQ(staying.synchronisations, 0);
  EXPECT_EQ(staying.allocations, 0);
  EXPECT_LT(staying.calls, 25);

  const simt::counters returned = cost_of([&] { return sl::total_norm(list); });
  EXPECT_EQ(returned.launches, 2);
  EXPECT_EQ(returned.transfers, 1);  // the total returns through mapped memory
  EXPECT_EQ(returned.allocations, 0);
  EXPECT_LT(returned.calls, 25);
  EXPECT_EQ(returned.synchronisations, 1);

  EXPECT_EQ(cost_of([&] { return sl::norms(list); }).launches, 2);
  const simt::counters clipping = cost_of([&] { return sl::clip_norm(list, 1, sl::into(total)); });
  EXPECT_EQ(clipping.launches, 3);
  EXPECT_EQ(clipping.allocations, 0);
  EXPECT_EQ(clipping.synchronisations, 0);
}

TEST(ListCosts, AHugeArrayIsReadOnceByTheWholeDevice) {
  const auto list = arrays(9);
  const simt::counters cost = cost_of([&] { return sl::total_norm(list); });
  constexpr std::int64_t needed = (1 << 20) / 8;
  EXPECT_GE(cost.sectors_loaded, needed);
  EXPECT_LE(cost.sectors_loaded, needed + needed / 100);
  EXPECT_GE(cost.blocks, 4 * simt::multiprocessors);
}

TEST(ListCosts, CallsThatAreStillQueuedKeepTheirOwnTables) {
  auto totals = sl::zeros<float>({40}, sl::cuda{});
  const auto ones = sl::full({40}, 1.0F, sl::cuda{});
  std::vector<float> expected;
  for (int n = 0; n != 40; ++n) {
    const std::array list{sl::slice(ones, sl::range_slice{0, n + 1})};
    EXPECT_OK(sl::total_norm(list, 1, sl::into(sl::slice(totals, n))));
    expected.push_back(static_cast<float>(n + 1));
  }
  EXPECT_EQ(test::elements_of(totals), expected);
}

TEST(ListCosts, MemoryThatTheDeviceCannotReachIsRefused) {
  const auto own = sl::full({1}, 1.0F, sl::cuda{});
  const float host = 1;
  EXPECT_ERROR(sl::total_norm(std::array{sl::view(own), sl::view(&host, {1}, sl::cuda{})}),
               invalid_argument, "total_norm", "cannot reach");
  std::vector<vector> two;
  for (const int device : {0, 1}) two.push_back(sl::full({1}, 1.0F, sl::cuda{device}).value());
  EXPECT_ERROR(sl::clip_norm(two, 0), invalid_argument, "device 1");
  EXPECT_VALUE(sl::norm(two[0]), 1);
}

}  // namespace
