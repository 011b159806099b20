// Forks, floating-point modes and a want of memory give the right value or an error.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <fstream>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "kernels/fast_math_caller.hpp"
#include "support/expect.hpp"
#include "support/new_process.hpp"

namespace {

using sl::full_extent;
using sl::range_slice;
using testing::Each;

void expect_in_child(const std::function<void()>& test) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    test();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

void leave_address_space(rlim_t bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit most{pages * static_cast<rlim_t>(getpagesize()) + bytes, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &most), 0);
}

constexpr sl::index large = 1 << 22;

TEST(Fork, AChildGetsTheSumThatItsParentDid) {
  const auto x = sl::full({large}, 1.0F, sl::cpu{.threads = 3});
  EXPECT_VALUE(sl::sum(x), large);
  expect_in_child([&] {
    EXPECT_VALUE(sl::sum(x), large);
    expect_in_child([&] { EXPECT_VALUE(sl::sum(sl::eval(x + x)), 2 * large); });
  });
  EXPECT_VALUE(sl::sum(x), large);
}

TEST(Fork, AChildIsToldThatItsParentHasOpenCl) {
  if (!sl::available<sl::opencl>()) GTEST_SKIP() << "there is no OpenCL device";
  auto x = sl::full({4}, 1.0F, sl::opencl{});
  EXPECT_VALUE(sl::norm(x), 2);
  expect_in_child([&] {
    EXPECT_ERROR(sl::norm(x), unavailable, "forked");
    EXPECT_ERROR(sl::opencl_devices(), unavailable, "forked");
    *x = {};
  });
  EXPECT_VALUE(sl::norm(x), 2);
}

template <class Space>
void reduce_what_overflows_on_the_way(const Space& space) {
  for (const sl::index n : {2, 40, 1024}) {
    for (const float size : {0x1p66F, 0x1p-100F}) {
      const auto x = sl::full({n, n}, size, space);
      const auto length = static_cast<float>(n);
      EXPECT_VALUE(sl::norm(x), length * size);
      EXPECT_VALUE(sl::norm(sl::slice(x, 0, range_slice{0, 1})), size);
      EXPECT_VALUE(sl::total_norm(std::array{sl::view(x)}), length * size);
      EXPECT_VALUE(sl::finish(sl::partial(sl::norm, x)), length * size);
      EXPECT_THAT(
          test::elements_of(sl::norm(sl::slice(x, full_extent, range_slice{0, 1}), sl::axes{1})),
          Each(size));
      EXPECT_THAT(test::elements_of(sl::normalize(x)), Each(1 / length));
      EXPECT_VALUE(sl::count(sl::less(x, 1e300)), n * n);
    }
  }
  const sl::result<std::complex<float>> z = std::complex(0x1p100F, 0x1p100F);
  EXPECT_VALUE(z / z, 1.0F);
}

TEST(FloatingPoint, ARightResultNeverTraps) {
  test::expect_in_new_process([] {
    constexpr int traps = FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID | FE_DIVBYZERO;
    feenableexcept(traps);
    reduce_what_overflows_on_the_way(sl::cpu{.threads = 3});
    if (sl::available<sl::opencl>()) reduce_what_overflows_on_the_way(sl::opencl{});
    EXPECT_EQ(fegetexcept(), traps);
  });
}

TEST(FloatingPoint, NorDoRoundingAndScalars) {
  test::expect_in_new_process([] {
    std::array<float, 2> x{1, 1};
    const sl::result<float> one = 1;
    const volatile double tiny = 1e-40;
    feenableexcept(FE_ALL_EXCEPT);
    const std::array found{sl::norm(x), one / 3, one * 0.1, sl::fmin(one, 1e300), one / 0};
    EXPECT_OK(sl::fill(x, double{tiny}));
    fedisableexcept(FE_INEXACT);
    const std::array beyond{one / 0, sl::sqrt(-one)};
    fedisableexcept(FE_ALL_EXCEPT);
    EXPECT_THAT(found, testing::ElementsAre(std::sqrt(2.0F), 1 / 3.0F, 0.1F, 1.0F, INFINITY));
    EXPECT_TRUE(std::isinf(*beyond[0]) && std::isnan(*beyond[1]));
    EXPECT_THAT(x, Each(1e-40F));
  });
}

#ifdef __x86_64__
TEST(FloatingPoint, NorDoesItWhereOnlyTheVectorUnitTraps) {
  test::expect_in_new_process([] {
    constexpr unsigned traps = _MM_MASK_MASK & ~_MM_MASK_INEXACT & ~_MM_MASK_DENORM;
    for (const std::size_t n : {1U, 7U, 16U, 64U, 65U}) {
      for (const float size : {0.0F, 0x1p-70F, 0x1p-19F, 0x1p36F, 0x1p70F}) {
        const std::vector x(n, size);
        const std::vector next(n, size == 0 ? 0 : std::nextafter(size, 2 * size));
        const auto all = [&] {
          return std::array{sl::norm(x),
                            sl::norm(x, 3),
                            sl::norm(sl::view(x) - next, 3),
                            sl::mean(x),
                            sl::maximum(x),
                            sl::norm(x, 1) / 3,
                            sl::fmin(sl::result<float>(NAN), size)};
        };
        const auto expected = all();
        _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK & ~traps);
        const auto found = all();
        _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK);
        for (std::size_t k = 0; k != found.size(); ++k)
          EXPECT_FLOAT_EQ(found[k].value(), expected[k].value());
      }
    }
  });
}
#endif

TEST(FloatingPoint, WorkersHaveTheCallersModes) {
  const auto x = sl::full({large}, 1.0F, sl::cpu{.threads = 3});
  EXPECT_VALUE(sl::maximum(x + 0x1p-30F), 1);
  std::fesetround(FE_UPWARD);
  const auto lowest = sl::minimum(x + 0x1p-30F);
  std::fesetround(FE_TONEAREST);
  EXPECT_VALUE(lowest, 1 + 0x1p-23F);
  EXPECT_VALUE(sl::maximum(x + 0x1p-30F), 1);
}

TEST(FloatingPoint, ChecksSurviveTheCallersFastMath) {
  EXPECT_ERROR(fast_math::norm({3, 4}, NAN), invalid_argument, "NaN");
  EXPECT_ERROR(fast_math::deferred_norm({3, 4}, NAN), invalid_argument, "NaN");
  EXPECT_VALUE(fast_math::norm({3, 4}, INFINITY), 4);
  EXPECT_TRUE(std::isnan(fast_math::norm({3, NAN}, 2).value()));
  EXPECT_EQ(fast_math::facts_of(NAN), "nan unequal true ");
  EXPECT_EQ(fast_math::facts_of(INFINITY), "true ");
  EXPECT_EQ(fast_math::facts_of(0), "finite small ");
  EXPECT_ERROR(fast_math::fill_integers(NAN), invalid_argument, "nan");
}

TEST(HostMemory, ListsThatDoNotFitAreAnError) {
  test::expect_in_new_process([] {
    std::vector<float> cells(200000, 1);
    std::vector<sl::subarray<float, 1>> list;
    list.reserve(cells.size());
    for (float& cell : cells) list.push_back(sl::view(&cell, {1}).value());
    leave_address_space(4 << 20);
    EXPECT_ERROR(sl::total_norm(list), out_of_memory, "total_norm");
    EXPECT_ERROR(sl::norms(list), out_of_memory, "norms");
    EXPECT_ERROR(sl::clip_norm(list, 1), out_of_memory, "clip_norm");
  });
}

TEST(HostMemory, ThreadsThatDoNotFitAreDoneWithout) {
  test::expect_in_new_process([] {
    const std::vector<float> cells(large, 1);
    leave_address_space(1 << 20);
    EXPECT_VALUE(sl::sum(cells, sl::on(sl::cpu{.threads = 16})), large);
  });
}

TEST(HostMemory, AnOpenClDeviceThatSharesItReportsTheWantToo) {
  test::expect_in_new_process([] {
    const auto devices = sl::opencl_devices();
    if (!devices || !devices->front().is_cpu) return;
    const sl::opencl space = sl::opencl_space(devices->front()).value();
    EXPECT_VALUE(sl::norm(sl::zeros<float>({4}, space)), 0);
    leave_address_space(32 << 20);
    EXPECT_ERROR(sl::zeros<float>({1 << 25}, space), out_of_memory, "zeros");
  });
}

TEST(HostMemory, NoTemporaryIsMadeForNothing) {
  constexpr sl::index many = sl::index{1} << 40;
  std::array<float, 2> row{3, -4};
  const auto empty = sl::view(row.data(), {many, 0});
  EXPECT_VALUE(sl::opnorm(empty, sl::inf), 0);
  EXPECT_VALUE(sl::opnorm(sl::transpose(empty), 1), 0);
  EXPECT_VALUE(sl::opnorm(sl::broadcast_to(row, {many, 2}), sl::inf), 7);
  EXPECT_THAT(sl::normalize(empty, sl::axes{1}).value().extents(), testing::ElementsAre(many, 0));
}

}  // namespace
