// Each layout of the benchmarks is held to the 32-byte sectors that its elements and results lie
// in.
#include <simt.hpp>
#include <unordered_set>

#include "support/expect.hpp"
#include "support/layouts.hpp"

namespace test {
namespace {

struct layout_case {
  const char* name;
  layout shape;
  int axis = -1;  ///< the one that is reduced, of two, or else all are
};

std::vector<layout_case> layouts() {
  constexpr index n = 256;
  constexpr index all = n * n;
  return {{"dense", make_layout({all}, {1})},
          {"misaligned", make_layout({all}, {1}, 1)},
          {"block", make_layout({n, n}, {n + 2, 1}, n + 3)},
          {"block of aligned rows", make_layout({n - 2, n - 2}, {n, 1}, n + 1)},
          {"3-D block", make_layout({16, 32, 128}, {34 * 130, 130, 1}, 34 * 130 + 131)},
          {"transposed", make_layout({n, n}, {1, n})},
          {"transposed block", make_layout({n, n}, {1, n + 2}, n + 3)},
          {"reversed", make_layout({all}, {-1}, all - 1)},
          {"stride 2", make_layout({all}, {2})},
          {"stride 3", make_layout({all}, {3})},
          {"stride 16", make_layout({all / 4}, {16})},
          {"3 of 4", make_layout({all / 4, 3}, {4, 1})},
          {"permuted", make_layout({16, 16, 16, 16}, {16, 4096, 1, 256})},
          {"square, axis 0", make_layout({2 * n, 2 * n}, {2 * n, 1}), 0},
          {"square, axis 1", make_layout({n, n}, {n, 1}), 1},
          // Columns are long, since the partial states of their splits are a fixed cost.
          {"block, axis 0", make_layout({4 * n, 2 * n}, {2 * n + 2, 1}, 2 * n + 3), 0},
          {"block, axis 1", make_layout({n, n}, {n + 2, 1}, n + 3), 1},
          {"N x 3, axis 0", make_layout({all / 2, 3}, {3, 1}), 0},
          {"N x 3, axis 1", make_layout({all / 4, 3}, {3, 1}), 1},
          {"3 x N, axis 0", make_layout({3, all / 4}, {all / 4, 1}), 0},
          {"3 x N, axis 1", make_layout({3, all / 2}, {all / 2, 1}), 1}};
}

index sectors_of(const layout& x, index element_size) {
  std::unordered_set<index> sectors;
  for (const index offset : offsets_of(x)) sectors.insert(offset * element_size / 32);
  return std::ssize(sectors);
}

/// Such rows share sectors with their neighbours, which another block may have.
bool rows_differ_in_alignment(const layout& x, index element_size) {
  return std::ranges::any_of(
      x.strides(), [&](index stride) { return stride > 16 && stride * element_size % 32 != 0; });
}

/// `call(options...)` reads so many operands, and its results have type Result.
template <class T, class Result, class Call>
void expect_frugal(const char* operation, const layout_case& each, index operands, Call call) {
  const index results = each.axis < 0 ? 1 : each.shape.extent[each.axis == 0 ? 1 : 0];
  auto out = sl::zeros<Result>({results}, sl::cuda{});
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  simt::take_counters();
  if (each.axis < 0) {
    ASSERT_OK(call(sl::into(sl::slice(out, 0))));
  } else {
    ASSERT_OK(call(sl::axes{0, 1, 2 + each.axis}, sl::into(out)));
  }
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  const simt::counters cost = simt::take_counters();
  const index least = operands * sectors_of(each.shape, sizeof(T)) +
                      sectors_of(make_layout({results}, {1}), sizeof(Result));
  const index tenths = rows_differ_in_alignment(each.shape, sizeof(T)) ? 13 : 11;
  EXPECT_EQ(cost.launches, 1);
  EXPECT_THAT(cost.sectors_loaded + cost.sectors_stored,
              testing::AllOf(testing::Ge(least), testing::Le(least * tenths / 10)))
      << each.name << ", " << operation;
}

template <class T>
class Sectors : public testing::Test {};
using element_types = testing::Types<float, double, sl::bfloat16, std::complex<float>>;
TYPED_TEST_SUITE(Sectors, element_types);

TYPED_TEST(Sectors, OfEveryLayoutAreRequestedAboutOnce) {
  using real = sl::norm_t<TypeParam>;
  for (const layout_case& each : layouts()) {
    const auto cells = sl::zeros<TypeParam>({buffer_length(each.shape)}, sl::cuda{});
    const auto x = view_with<4>(cells, each.shape);
    for (const double p : {2.0, sl::inf, 2.5}) {
      expect_frugal<TypeParam, real>(
          sl::detail::concat({"p = ", p}).c_str(), each, 1,
          [&](const auto&... given) { return sl::norm(x, p, given...); });
    }
    expect_frugal<TypeParam, sl::sum_t<TypeParam>>(
        "sum", each, 1, [&](const auto&... given) { return sl::sum(x, given...); });
    expect_frugal<TypeParam, index>("iamax", each, 1,
                                    [&](const auto&... given) { return sl::iamax(x, given...); });
    if constexpr (std::is_same_v<TypeParam, float>) {
      const auto others = sl::zeros<float>(cells->extents(), sl::cuda{});
      const auto y = view_with<4>(others, each.shape);
      expect_frugal<float, float>("a - b", each, 2,
                                  [&](const auto&... given) { return sl::norm(x - y, given...); });
    }
  }
}

}  // namespace
}  // namespace test
