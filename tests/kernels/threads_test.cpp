// The CPU backend's own threads, and calls from the caller's. The tsan preset runs these.
#include <omp.h>

#include <thread>

#include "support/expect.hpp"

namespace {

using testing::Each;

constexpr sl::index n = 1024;

/// One call of each kind that starts threads.
void use_everything(const sl::array<float, 2>& twos) {
  const sl::cpu team{.threads = 3};
  const auto x = sl::view(twos, team);
  EXPECT_VALUE(sl::norm(x), 2 * n);
  EXPECT_VALUE(sl::iamax(sl::transpose(x)), 0);
  EXPECT_VALUE(sl::reduce(std::plus<>{}, x), 2 * n * n);
  EXPECT_VALUE(sl::norm(x - 1), n);
  EXPECT_THAT(test::elements_of(sl::sum(x, sl::axes{0})), Each(2 * n));
  EXPECT_THAT(test::elements_of(sl::sum(x, sl::axes{1})), Each(2 * n));
  EXPECT_VALUE(sl::sum(sl::normalize(x, 1)), 1);
  auto y = sl::to(team, sl::transpose(x));
  EXPECT_OK(sl::assign(y, y + x));
  std::vector<sl::subarray<float, 1>> rows;
  for (sl::index i = 0; i != n; ++i) rows.push_back(sl::slice(y, i, sl::full_extent).value());
  EXPECT_VALUE(sl::clip_norm(rows, n), 4 * n);
  EXPECT_VALUE(sl::total_norm(rows), n);
  EXPECT_OK(sl::fill(y, 3));
  EXPECT_VALUE(sl::minimum(y), 3);
}

class Threads : public testing::Test {
 protected:
  const sl::array<float, 2> twos = sl::full({n, n}, 2.0F).value();
};

TEST_F(Threads, ShareOutEachKindOfCall) { use_everything(twos); }

TEST_F(Threads, OfTheCallerCanAllCallAtOnce) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) caller = std::jthread([&] { use_everything(twos); });
}

TEST_F(Threads, OfTheCallersParallelRegionCanCallWithOrWithoutNesting) {
  for (const int levels : {1, 2}) {
    omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2)
    {
      use_everything(twos);
      // A call that only some of the team make must not wait for the others.
      if (omp_get_thread_num() == 1) use_everything(twos);
    }
  }
}

TEST_F(Threads, ThatAllThrowGiveTheCallerOneException) {
  const auto refuse = [](float) -> float { throw std::domain_error("no"); };
  EXPECT_THROW(static_cast<void>(sl::mapreduce(refuse, std::plus<>{}, twos, sl::on(sl::cpu{3}))),
               std::domain_error);
}

TEST_F(Threads, ThatHelpWithAnEarlierShareStillFindTheFirstOfATie) {
  // Rising values make the first share the slower one, and its last ties with all of the second.
  constexpr sl::index half = 2 * n * n;
  std::vector<float> values(4 * half, half);
  for (sl::index i = 0; i != half; ++i)
    values[static_cast<std::size_t>(2 * i)] =
        i == half - 1 ? half : static_cast<float>(i % (half / 8));
  const auto x =
      sl::view(values.data(), std::array{2 * half}, std::array{sl::index{2}}, sl::cpu{2});
  for (int round = 0; round != 20; ++round) {
    EXPECT_VALUE(sl::iamax(x), half - 1);
    EXPECT_VALUE(sl::argmax(x), half - 1);
  }
}

TEST_F(Threads, CanChangeTheGuardsModeAtOnce) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      const sl::allow_scalar scope;
      sl::set_scalar_indexing(sl::scalar_indexing::warn);
      EXPECT_VALUE(sl::get(twos, 1, 1), 2);
      sl::reset_scalar_indexing();
    });
  }
}

/// It is destroyed after all that Sluice, OpenMP and the OpenCL driver made later.
sl::array<float, 1, sl::opencl> outlives_the_driver;
sl::array<float, 1> outlives_the_threads;

TEST_F(Threads, LeaveCleanlyWithArraysStillInStatics) {
  outlives_the_threads = sl::full({n * n}, 1.0F).value();
  EXPECT_VALUE(sl::norm(outlives_the_threads), n);
  if (!sl::available<sl::opencl>()) return;
  outlives_the_driver = sl::to(sl::opencl{}, outlives_the_threads).value();
  EXPECT_VALUE(sl::norm(outlives_the_driver), n);
}

}  // namespace
