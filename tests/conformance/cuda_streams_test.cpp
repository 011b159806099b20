// Streams and graphs. This is built against the real runtime and against the simulator.
#include <cuda_runtime_api.h>

#include <thread>

#include "cuda/tuning.hpp"
#include "support/expect.hpp"

namespace {

using sl::range_slice;

class own_stream {
 public:
  own_stream() {
    EXPECT_EQ(cudaStreamCreateWithFlags(&space_.stream, cudaStreamNonBlocking), cudaSuccess);
  }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;
  ~own_stream() { cudaStreamDestroy(space_.stream); }

  [[nodiscard]] sl::cuda space() const { return space_; }

  /// Captures `work`, then replays it twice.
  template <class Work>
  void capture_and_replay(Work work) const {
    ASSERT_EQ(cudaStreamBeginCapture(space_.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(space_.stream, &graph), cudaSuccess);
    cudaGraphExec_t runnable = nullptr;
    ASSERT_EQ(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(runnable, space_.stream), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(runnable, space_.stream), cudaSuccess);
    EXPECT_OK(sl::synchronize(space_));
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
  }

 private:
  sl::cuda space_;
};

TEST(Streams, TheStreamTravelsWithTheArrayAndItsViews) {
  const own_stream stream;
  auto x = sl::full({200, 200}, 2.0F, stream.space());
  EXPECT_EQ(sl::transpose(x)->space().stream, stream.space().stream);
  EXPECT_VALUE(sl::norm(sl::transpose(x)), 400);
}

TEST(Streams, ClippingAListCanBeCaptured) {
  const own_stream stream;
  std::vector<sl::array<float, 1, sl::cuda>> list;
  for (int i = 0; i != 200; ++i) list.push_back(sl::full({2}, 3.0F, stream.space()).value());
  auto totals = sl::zeros<float>({2}, stream.space());
  stream.capture_and_replay([&] {
    EXPECT_ERROR(sl::clip_norm(list, 1), unsupported, "clip_norm", "captured");
    EXPECT_OK(sl::copy(sl::slice(totals, 0), sl::slice(totals, 1)));
    EXPECT_OK(sl::clip_norm(list, 30, sl::into(sl::slice(totals, 1))));
  });
  EXPECT_THAT(test::elements_of(totals), testing::ElementsAre(60, 30));
  EXPECT_THAT(test::elements_of(list.back()), testing::Each(1.5F));
}

TEST(Streams, OnChoosesTheStream) {
  const own_stream stream;
  auto x = sl::zeros<float>({40000}, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  EXPECT_OK(sl::fill(x, 2, sl::on(stream.space())));
  EXPECT_VALUE(sl::norm(x, sl::on(stream.space())), 400);
  EXPECT_OK(sl::fill(x, 3, sl::on(stream.space())));
  float first = 0;
  EXPECT_OK(sl::copy(sl::view(&first, {}), sl::slice(x, 0), sl::on(stream.space())));
  EXPECT_EQ(first, 3);
}

TEST(Streams, EightThreadsGetTheirOwnAnswersOnOneStreamOrOnTheirOwn) {
  const own_stream common;
  for (const bool share : {true, false}) {
    std::vector<std::jthread> threads;
    for (int id = 1; id <= 8; ++id) {
      threads.emplace_back([&, id] {
        const own_stream own;
        const sl::cuda space = (share ? common : own).space();
        const auto x = sl::full<float>({40000}, id, space);
        auto sums = sl::zeros<float>({4}, space);
        for (int run = 0; run != 4; ++run) EXPECT_OK(sl::sum(x, sl::into(sl::slice(sums, run))));
        EXPECT_VALUE(sl::norm(x), 200 * id);
        EXPECT_THAT(test::elements_of(sums), testing::Each(40000 * id));
      });
    }
  }
}

TEST(Streams, IntoRunsOnTheOutputsStreamUnlessToldOtherwise) {
  const own_stream first;
  const own_stream second;
  auto x = sl::full({40000}, 2.0F, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  auto out = sl::zeros<float>({}, first.space());
  EXPECT_OK(sl::fill(x, 3, sl::on(first.space())));
  EXPECT_OK(sl::norm(x, sl::into(out)));
  EXPECT_THAT(test::elements_of(out), testing::ElementsAre(600));
  EXPECT_OK(sl::fill(x, 4, sl::on(second.space())));
  EXPECT_OK(sl::norm(x, sl::into(out), sl::on(second.space())));
  ASSERT_OK(sl::synchronize(second.space()));
  EXPECT_THAT(test::elements_of(out), testing::ElementsAre(800));
}

TEST(Graphs, ReductionsIntoDeviceMemoryAreCaptured) {
  const own_stream stream;
  auto x = sl::full({400, 100}, 1.0F, stream.space());
  auto unit = sl::zeros<float>({400, 100}, stream.space());
  auto out = sl::zeros<float>({102}, stream.space());
  stream.capture_and_replay([&] {
    EXPECT_OK(sl::norm(x, sl::into(sl::slice(out, 0))));
    EXPECT_OK(sl::opnorm(x, 1, sl::into(sl::slice(out, 1))));
    EXPECT_OK(sl::normalize(x, sl::axes{0}, sl::into(unit)));
    EXPECT_OK(sl::maximum(unit, sl::axes{0}, sl::into(sl::slice(out, range_slice{2, 102}))));
    EXPECT_ERROR(sl::iamax(x), unsupported, "iamax", "captured");
    EXPECT_ERROR(sl::opnorm(x, 1), unsupported, "opnorm", "captured");
    EXPECT_ERROR(sl::sum(x, sl::axes{0}), unsupported, "sum", "new array");
    EXPECT_OK(sl::fill(x, 2));  // which the second replay sees
  });
  std::vector<float> expected(102, 0.05F);
  expected[0] = 400;
  expected[1] = 800;
  EXPECT_EQ(test::elements_of(out), expected);
}

TEST(Graphs, AConjugateGradientStepKeepsItsScalarsOnTheDevice) {
  const own_stream stream;
  const sl::cuda space = stream.space();
  // A matrix with two eigenvalues is solved by two steps, and so by the two replays.
  constexpr sl::index n = 10000;
  auto diagonal = sl::full({n}, 1.0, space);
  ASSERT_OK(sl::fill(sl::slice(diagonal, range_slice{0, n, 2}), 4));
  auto x = sl::zeros<double>({n}, space);
  auto residual = sl::full({n}, 8.0, space);
  auto direction = sl::to(space, residual);
  auto scalars = sl::zeros<double>({3}, space);
  const auto before = sl::slice(scalars, 0);
  const auto curvature = sl::slice(scalars, 1);
  const auto after = sl::slice(scalars, 2);
  ASSERT_OK(sl::sum_sq(residual, sl::into(before)));
  stream.capture_and_replay([&] {
    EXPECT_OK(sl::dot(direction, diagonal * direction, sl::into(curvature)));
    EXPECT_OK(sl::assign(x, x + before / curvature * direction));
    EXPECT_OK(sl::assign(residual, residual - before / curvature * diagonal * direction));
    EXPECT_OK(sl::sum_sq(residual, sl::into(after)));
    EXPECT_OK(sl::assign(direction, residual + after / before * direction));
    EXPECT_OK(sl::assign(before, after));
    EXPECT_ERROR(sl::check_finite(x), unsupported, "captured");
  });
  EXPECT_LT(sl::norm(diagonal * x - 8, sl::inf).value(), 1e-13);
}

TEST(Graphs, WritesAreCapturedWithTheirScalars) {
  const own_stream stream;
  auto x = sl::zeros<int>({5}, stream.space());
  const sl::allow_scalar scope;
  stream.capture_and_replay([&] {
    EXPECT_OK(sl::assign(sl::slice(x, range_slice{1, 4}), sl::slice(x, range_slice{0, 3})));
    EXPECT_OK(sl::set(x, 7, 0));
    EXPECT_OK(sl::fill(sl::slice(x, range_slice{4, 5}), 9));
  });
  EXPECT_THAT(test::elements_of(x), testing::ElementsAre(7, 7, 0, 0, 9));
}

TEST(Graphs, CallsThatWouldBreakACaptureAreRefused) {
  const own_stream stream;
  auto x = sl::zeros<float>({4}, stream.space());
  std::vector<float> host(8);
  stream.capture_and_replay([&] {
    EXPECT_ERROR(sl::norm(x), unsupported, "norm", "captured");
    EXPECT_ERROR(sl::to_vector(x), unsupported, "to_vector", "captured");
    EXPECT_ERROR(sl::synchronize(stream.space()), unsupported, "captured");
    EXPECT_ERROR(sl::copy(x, sl::view(host.data(), {4}, {2})), unsupported, "not dense");
    EXPECT_ERROR(sl::copy(x, sl::zeros<float>({4})), unsupported, "temporary");
    EXPECT_ERROR(sl::zeros<float>({4}, stream.space()), unsupported, "new array");
    EXPECT_OK(sl::copy(x, sl::view(host.data(), {4})));
    EXPECT_OK(sl::fill(x, 2));
  });
  EXPECT_VALUE(sl::norm(x), 4);
}

TEST(Graphs, OtherStreamsWorkAndArraysMayDieDuringACapture) {
  const own_stream stream;
  const own_stream other;
  auto x = sl::zeros<float>({4}, stream.space());
  auto doomed = sl::zeros<float>({4}, stream.space()).value();
  stream.capture_and_replay([&] {
    EXPECT_VALUE(sl::norm(sl::full({4}, 3.0F, other.space())), 6);
    doomed = {};
    EXPECT_OK(sl::fill(x, 2));
  });
  EXPECT_VALUE(sl::norm(x), 4);
}

TEST(Cuda, BadDevicesAreNamed) {
  EXPECT_ERROR(sl::zeros<float>({1}, sl::cuda{.device = 99}), unavailable, "zeros", "99");
  EXPECT_ERROR(sl::synchronize(sl::cuda{.device = -7}), invalid_argument, "-7");
}

TEST(Cuda, EveryTuningGivesTheSameAnswer) {
  auto& tuning = sl::detail::gpu::tuning;
  const auto usual = tuning;
  auto grid = sl::full({1202, 1202}, 2.0F, sl::cuda{});
  const auto inner = sl::slice(grid, range_slice{1, 1201}, range_slice{1, 1201});
  tuning.one_step_bytes = std::int64_t{1} << 40;
  EXPECT_VALUE(sl::norm(inner), 2400);
  tuning = usual;
  tuning.blocks_per_multiprocessor = 1000;  // more partials than the last block has threads
  EXPECT_VALUE(sl::norm(inner), 2400);
  tuning = usual;
  tuning.most_run_slots = 100;  // as if it needed 64-bit arithmetic
  EXPECT_THAT((*sl::explain(sl::norm, inner))["kernel"], testing::HasSubstr("reduce_strided"));
  EXPECT_VALUE(sl::norm(inner), 2400);
  tuning = usual;
}

}  // namespace
