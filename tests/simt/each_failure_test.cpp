// Fails each runtime call of each kind of operation in turn. Every try is a process of its own, so
// that the calls which make a pool, a workspace or a library for the first time are reached too.
#include <cuda_runtime_api.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <simt.hpp>

#include "support/expect.hpp"

namespace {

using sl::index;
using sl::range_slice;

/// Made without Sluice, on a device that is not the current one. The elements are 2.
struct operands {
  static constexpr index side = 100;  // enough for two steps

  operands() {
    cudaSetDevice(space.device);
    cudaStreamCreateWithFlags(&space.stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other.stream, cudaStreamNonBlocking);
    void* memory = nullptr;
    cudaMalloc(&memory, 2 * host.size() * sizeof(float));
    first = static_cast<float*>(memory);
    cudaMemcpyAsync(first, host.data(), host.size() * sizeof(float), cudaMemcpyDefault,
                    space.stream);
    cudaStreamSynchronize(space.stream);
    cudaSetDevice(0);
  }

  [[nodiscard]] auto x() const { return sl::view(first, {side, side}, space); }
  [[nodiscard]] auto y() const { return sl::view(first + side * side, {side, side}, space); }
  [[nodiscard]] auto scalar() const { return sl::slice(y(), 0, 0); }

  sl::cuda space{.device = 1};
  sl::cuda other{.device = 1};
  std::vector<float> host = std::vector<float>(side * side, 2);
  float* first = nullptr;
};

template <class X>
sl::result<double> first_of(const X& x) {
  return sl::to_vector(x).map([](const auto& values) { return static_cast<double>(values.at(0)); });
}

template <class Done, class X>
sl::result<double> after(const Done& done, const X& x) {
  if (!done) return tl::unexpected(done.error());
  return first_of(x);
}

struct operation {
  const char* name;
  double expected;
  sl::result<double> (*run)(const operands&);
};

using outcome = sl::result<double>;

constexpr operation operations[] = {
    {"norm", 200, [](const operands& o) -> outcome { return sl::norm(o.x()); }},
    {"any_view", 200, [](const operands& o) { return sl::norm(sl::any_view::of(o.x())); }},
    {"into", 200,
     [](const operands& o) { return after(sl::norm(o.x(), sl::into(o.scalar())), o.scalar()); }},
    {"two_streams", 200,
     [](const operands& o) {
       return after(
           sl::norm(o.x(), sl::into(o.scalar()))
               .and_then([&] { return sl::synchronize(o.space); })
               .and_then([&] { return sl::norm(o.x(), sl::into(o.scalar()), sl::on(o.other)); })
               .and_then([&] { return sl::synchronize(o.other); }),
           o.scalar());
     }},
    {"axes", 20, [](const operands& o) { return first_of(sl::norm(o.x(), sl::axes{0})); }},
    {"dot", 40000, [](const operands& o) -> outcome { return sl::dot(o.x(), o.x()); }},
    {"normalize", 0.5,
     [](const operands& o) {
       return first_of(sl::normalize(sl::slice(o.x(), 0, range_slice{0, 4})));
     }},
    {"opnorm", 200, [](const operands& o) -> outcome { return sl::opnorm(o.x(), 1); }},
    {"create", 3, [](const operands& o) { return first_of(sl::full({5}, 3.0F, o.space)); }},
    {"zeros", 0, [](const operands& o) { return first_of(sl::zeros<float>({5}, o.space)); }},
    {"upload", 2,
     [](const operands& o) {
       return after(sl::copy(sl::transpose(o.y()), sl::view(o.host.data(), {100, 100})),
                    o.scalar());
     }},
    {"download", 2, [](const operands& o) { return first_of(sl::diagonal(o.x())); }},
    {"overlapping_copy", 2,
     [](const operands& o) { return after(sl::assign(o.x(), sl::flip(o.x(), 0)), o.x()); }},
    {"element", 7,
     [](const operands& o) -> outcome {
       const sl::allow_scalar scope;
       return sl::set(o.y(), 7, 1, 1).and_then([&] { return sl::get(o.y(), 1, 1); });
     }},
    {"reduced_expression", 100, [](const operands& o) -> outcome { return sl::norm(o.x() - 1); }},
    {"written_expression", 6, [](const operands& o) { return first_of(sl::eval(o.x() * 3)); }},
    {"total_norm", 400,
     [](const operands& o) -> outcome {
       return sl::total_norm(std::array{o.x(), o.x(), o.x(), o.x()});
     }},
    {"clip_norm", 1,
     [](const operands& o) {
       return after(
           sl::copy(o.y(), o.x()).and_then([&] { return sl::clip_norm(std::array{o.y()}, 100); }),
           o.scalar());
     }},
    {"partial", 200,
     [](const operands& o) -> outcome { return sl::finish(sl::partial(sl::norm, o.x())); }},
};

/// Whether the operation can do without this call. It can if the call releases or restores
/// something, which is tried again, or prepares to do so, or only marks memory for reuse.
bool may_be_survived(const std::string& call) {
  return std::ranges::any_of(
      std::array{"cudaFreeAsync", "cudaEventRecord", "cudaSetDevice", "cudaGetDevice", "_context",
                 "CaptureMode", "IsCapturing", "cudaMemPoolSetAttribute"},
      [&](const char* name) { return call.find(name) != std::string::npos; });
}

enum verdict : std::uint8_t { held, broke, no_such_call };

/// Call 0 does not fail. It sets `kept` to what Sluice holds on to, which no failure may add to.
verdict try_failing(const operation& each, std::int64_t call, bool is_warm, std::int64_t& kept) {
  const operands made;
  const auto settled_resources = [&] {
    EXPECT_OK(sl::synchronize(made.space));
    EXPECT_OK(sl::synchronize(made.other));
    return simt::live_resources();
  };
  if (is_warm) {
    EXPECT_VALUE(each.run(made), each.expected);
    settled_resources();
  }
  simt::fail_call(call);
  const outcome failed = each.run(made);
  simt::fail_call(0);
  const std::string name = simt::failed_call();
  SCOPED_TRACE(name);
  if (failed) {
    EXPECT_EQ(*failed, each.expected);
    EXPECT_TRUE(name.empty() || may_be_survived(name)) << "the failure was swallowed";
  } else {
    EXPECT_THAT(failed.error().message(), testing::HasSubstr("simulated error"));
  }
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  int current = -1;
  cudaGetDevice(&current);
  EXPECT_EQ(current, 0);
  auto mode = cudaStreamCaptureModeGlobal;
  cudaThreadExchangeStreamCaptureMode(&mode);
  EXPECT_EQ(mode, cudaStreamCaptureModeGlobal);
  settled_resources();

  // An earlier error of the caller's outlives a call that works.
  cudaSetDevice(99);
  EXPECT_VALUE(each.run(made), each.expected);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  if (call == 0) kept = settled_resources();
  EXPECT_EQ(settled_resources(), kept);
  EXPECT_EQ(simt::take_fault(), "");
  return testing::Test::HasFailure() ? broke : name.empty() && call != 0 ? no_such_call : held;
}

class EachFailure : public testing::TestWithParam<operation> {};

TEST_P(EachFailure, IsAnErrorLeaksNothingAndLeavesTheNextCallRight) {
  auto* kept = static_cast<std::int64_t*>(mmap(
      nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (const bool is_warm : {false, true}) {
    std::int64_t call = 0;
    for (int status = held; status != no_such_call; ++call) {
      const pid_t child = fork();
      if (child == 0) _exit(try_failing(GetParam(), call, is_warm, *kept));
      ASSERT_EQ(waitpid(child, &status, 0), child);
      status = WIFEXITED(status) ? WEXITSTATUS(status) : broke;
      ASSERT_NE(status, broke) << "call " << call << (is_warm ? ", warm" : ", cold");
    }
    EXPECT_GT(call, 8);
  }
  munmap(kept, sizeof *kept);
}

INSTANTIATE_TEST_SUITE_P(Operations, EachFailure, testing::ValuesIn(operations),
                         [](const auto& which) { return which.param.name; });

}  // namespace
