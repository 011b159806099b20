// norms, total_norm and clip_norm.
#include <cfloat>
#include <cmath>
#include <list>
#include <ranges>

#include "conformance/suite.hpp"
#include "support/statistics.hpp"

namespace test {
namespace {

using sl::full_extent;
using sl::range_slice;
using testing::ElementsAre;
using testing::FloatEq;
using testing::IsEmpty;
using enum sl::dtype;

template <class T>
std::vector<sl::array<T, 1, space>> list_of(const std::vector<std::vector<T>>& values) {
  std::vector<sl::array<T, 1, space>> list;
  list.reserve(values.size());
  for (const auto& each : values) list.push_back(upload(each).value());
  return list;
}

/// A random view of a buffer of its own, with NaN or 99 around its elements.
struct entry {
  entry(generator& random, sl::dtype element_type, index size, bool may_overlap)
      : type(element_type) {
    const auto rank = static_cast<std::size_t>(random.between(0, 4));
    view = size == 0 ? make_layout({3, 0}, {1, 1})
           : random.one_in(2)
               ? make_layout({size}, {1}, random.between(0, 9))
               : random_layout(random, random_extents(random, rank, size), may_overlap);
    const bool is_whole = sl::detail::is_integer(type);
    std::vector<number> wanted(static_cast<std::size_t>(buffer_length(view)) + 1,
                               is_whole ? number(99) : number(NAN, NAN));
    for (const index offset : offsets_of(view)) {
      wanted[static_cast<std::size_t>(offset)] =
          is_whole ? number(static_cast<wide>(random.between(-9, 9)))
                   : number(1 + random.signed_unit() / 2, random.signed_unit());
    }
    const std::vector<std::byte> bytes = encode(type, wanted);
    values = decode(type, bytes);
    memory = sl::to(space{},
                    sl::view(reinterpret_cast<const unsigned char*>(bytes.data()), {bytes.size()}))
                 .value();
  }

  [[nodiscard]] sl::any_view erased() {
    std::optional<sl::any_view> made;
    with_element_type(type, [&]<class T>() {
      const auto all =
          sl::view(sl::detail::handle_cast<T>(memory.data()), {values.size()}, space{});
      made = view_with(all, view).value();
    });
    return made.value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  [[nodiscard]] std::vector<wide> magnitudes() const {
    std::vector<wide> all;
    for (const index offset : offsets_of(view))
      all.push_back(std::abs(values[static_cast<std::size_t>(offset)]));
    return all;
  }

  sl::dtype type;
  layout view;
  std::vector<number> values;
  sl::array<unsigned char, 1, space> memory;
};

struct random_list {
  random_list(generator& random, const std::vector<sl::dtype>& types, bool may_overlap) {
    for (index n = random.between(1, 12); n != 0; --n) {
      const auto type =
          types.at(static_cast<std::size_t>(random.between(0, std::ssize(types) - 1)));
      const index size = random.between(0, random.pick<index>({1, 40, 40, 3000, 3000, 150000}));
      views.push_back(entries.emplace_back(random, type, size, may_overlap).erased());
      std::ranges::copy(entries.back().magnitudes(), std::back_inserter(magnitudes));
    }
  }

  std::list<entry> entries;
  std::vector<sl::any_view> views;
  std::vector<wide> magnitudes;
};

const std::vector<std::vector<sl::dtype>> mixtures{
    {float32}, {float64}, {bfloat16}, {complex64}, {float16, float32, float64, complex128}};

/// A norm of any_views is as accurate as that of its narrowest entry.
testing::AssertionResult is_close(const sl::result<double>& actual, wide expected, double p,
                                  const std::vector<sl::dtype>& types) {
  if (types.size() == 1 && (types[0] == float64 || types[0] == int16))
    return is_norm(actual, expected, p);
  return is_norm(actual.map([](double x) { return static_cast<float>(x); }), expected, p);
}

TEST(Lists, NormsMatchTheReferenceOnRandomViews) {
  generator random(43);
  auto every_mixture = mixtures;
  every_mixture.push_back({int16});
  for (const auto& types : every_mixture) {
    for (const double p : {0.0, 1.0, 2.0, 2.0, 3.0, 2.5, -1.0, sl::inf, -sl::inf}) {
      if (types != mixtures[0] && p != 2 && !random.one_in(4))
        continue;  // each kernel takes a build
      random_list list(random, types, true);
      SCOPED_TRACE(testing::PrintToString(types));
      auto out = sl::full({list.views.size() + 1}, 9.0, space{});
      EXPECT_OK(sl::total_norm(list.views, p, sl::into(sl::slice(out, 0))));
      EXPECT_OK(
          sl::norms(list.views, p, sl::into(sl::slice(out, range_slice{out->size() - 1, 0, -1}))));
      auto written = elements_of(out);
      const wide total = reference_norm(list.magnitudes, p);
      EXPECT_TRUE(is_close(sl::total_norm(list.views, p), total, p, types));
      EXPECT_TRUE(is_close(written.at(0), total, p, types));
      const auto each = sl::norms(list.views, p);
      ASSERT_OK(each);
      for (std::size_t i = 0; const entry& x : list.entries) {
        const wide expected = reference_norm(x.magnitudes(), p);
        EXPECT_TRUE(is_close(each->at(i++), expected, p, types)) << to_string(x.view);
        EXPECT_TRUE(is_close(written.at(written.size() - i), expected, p, types))
            << to_string(x.view);
      }
    }
  }
}

TEST(Lists, ClippingScalesExactlyTheViews) {
  generator random(44);
  for (const auto& types : mixtures) {
    for (const bool waits : {true, false}) {
      random_list list(random, types, false);
      const wide total = reference_norm(list.magnitudes, 2);
      const auto limit = static_cast<double>(total / 3);
      auto out = sl::zeros<double>({}, space{});
      const auto before =
          waits ? sl::clip_norm(list.views, limit)
                : sl::clip_norm(list.views, limit, sl::into(out)).and_then([&] {
                    return sl::to_vector(out).map([](const auto& one) { return one[0]; });
                  });
      EXPECT_TRUE(is_close(before, total, 2, types));
      for (entry& x : list.entries) {
        const auto bytes = elements_of(x.memory);
        auto after = decode(x.type, std::as_bytes(std::span(bytes)));
        const wide bound = x.type == bfloat16     ? 0x1p-8L
                           : x.type == float16    ? 0x1p-10L
                           : types == mixtures[1] ? 0x1p-47L
                                                  : 0x1p-18L;
        for (const index offset : offsets_of(x.view)) {
          const number expected = x.values[static_cast<std::size_t>(offset)] / 3.0L;
          const number got = std::exchange(after[static_cast<std::size_t>(offset)], NAN);
          ASSERT_LE(std::abs(got - expected), bound * std::abs(expected))
              << x.type << ", " << to_string(x.view);
        }
        EXPECT_TRUE(
            std::ranges::all_of(after, [](const number& z) { return std::isnan(z.real()); }));
      }
    }
  }
}

TEST(Lists, TakeAnySizedRangeOfOneArrayType) {
  auto list = list_of<float>({{3, -4}, {}, {12}});
  const sl::result<sl::array<float, 1, space>> each = sl::norms(list);
  const sl::result<float> total = sl::total_norm(std::as_const(list), sl::on(space{}));
  EXPECT_THAT(elements_of(each), ElementsAre(5, 0, 12));
  EXPECT_VALUE(total, 13);
  EXPECT_THAT(elements_of(sl::norms(list, -sl::inf)), ElementsAre(3, 0, 12));
  EXPECT_VALUE(sl::total_norm(list, -sl::inf), 3);
  const auto reversed = list | std::views::transform([](auto& x) { return sl::flip(x, 0); });
  EXPECT_VALUE(sl::total_norm(reversed, sl::val<1>), 19);
  EXPECT_VALUE(sl::clip_norm(reversed, sl::result<float>(6), sl::inf), 12);
  EXPECT_THAT(elements_of(list[0]), ElementsAre(1.5F, -2));
  EXPECT_VALUE(sl::total_norm(list_of<int>({{3}, {4}})), 5);
}

TEST(Lists, MayBeEmpty) {
  auto none = list_of<float>({});
  auto out = sl::full({}, 9.0F, space{});
  EXPECT_THAT(elements_of(sl::norms(none)), IsEmpty());
  EXPECT_VALUE(sl::total_norm(none, -1), 0);
  EXPECT_VALUE(sl::clip_norm(none, 0), 0);
  EXPECT_OK(sl::clip_norm(none, 1, sl::into(out)));
  EXPECT_THAT(elements_of(out), ElementsAre(0));
  EXPECT_THAT(elements_of(sl::norms(list_of<float>({{}, {}}))), ElementsAre(0, 0));
  EXPECT_THAT(sl::norms(std::vector<sl::any_view>{}).value(), IsEmpty());
}

TEST(Lists, KeepTheRangeOfANorm) {
  auto list = list_of<float>({{3e30F}, {1e-30F}, {4e30F}});
  auto out = sl::zeros<float>({}, space{});
  EXPECT_FLOAT_EQ(sl::total_norm(list).value(), 5e30F);
  // The ratio, 2e-51, is no float.
  EXPECT_OK(sl::clip_norm(list, 1e-20, sl::into(out)));
  EXPECT_THAT(elements_of(list[2]), ElementsAre(FloatEq(8e-21F)));
  list = list_of<float>({{3e30F}, {4e30F}});
  EXPECT_OK(sl::clip_norm(list, 1e-20));
  EXPECT_THAT(elements_of(list[0]), ElementsAre(FloatEq(6e-21F)));
  // Of any_views the total is a double, which holds this one.
  list = list_of<float>({{0x3p126F}, {0x3p126F}});
  EXPECT_VALUE(sl::clip_norm(std::vector<sl::any_view>{list[0], list[1]}, 6, 1), 0x6p126);
  EXPECT_THAT(elements_of(list[1]), ElementsAre(3));
}

TEST(Lists, ThousandsOfTinyArraysAndAHugeOneAreRight) {
  std::vector<sl::array<float, 1, space>> list;
  for (int i = 0; i != 1500; ++i)
    list.push_back(sl::full({i == 700 ? 1000000 : 4}, 1.0F, space{}).value());
  std::vector<float> expected(list.size(), 2);
  expected[700] = 1000;
  EXPECT_EQ(elements_of(sl::norms(list)), expected);
  EXPECT_VALUE(sl::clip_norm(list, 1005996 / 2, 1), 1005996);
  EXPECT_VALUE(sl::total_norm(list, 1), 1005996 / 2);
}

TEST(Lists, NothingIsScaledUnlessTheTotalIsFiniteAndAboveTheLimit) {
  auto out = sl::zeros<float>({}, space{});
  for (const float special : {INFINITY, NAN, FLT_MAX}) {
    auto list = list_of<float>({{3, 4}, {special, special}});
    EXPECT_ERROR(sl::clip_norm(list, 1), domain, "clip_norm", "nothing was scaled");
    EXPECT_OK(sl::clip_norm(list, 1, sl::into(out)));
    EXPECT_FALSE(std::isfinite(elements_of(out).at(0)));
    EXPECT_THAT(elements_of(list[0]), ElementsAre(3, 4));
  }
  auto list = list_of<float>({{3, 4}});
  for (const double limit : {5.0, 1e300, sl::inf}) {
    EXPECT_VALUE(sl::clip_norm(list, limit), 5);
    EXPECT_OK(sl::clip_norm(list, limit, sl::into(out)));
  }
  EXPECT_THAT(elements_of(list[0]), ElementsAre(3, 4));
  EXPECT_OK(sl::clip_norm(list, 0, sl::into(out)));
  EXPECT_THAT(elements_of(out), ElementsAre(5));
  EXPECT_THAT(elements_of(list[0]), ElementsAre(0, 0));
}

TEST(Lists, BadInputIsRefusedAndNothingIsWritten) {
  auto cells = upload<float>({1, 2, 3, 4, 5, 6});
  const auto grid = sl::reshape(cells, {2, 3});
  const auto column = [&](index j) { return sl::slice(grid, full_extent, j); };
  const std::array two{column(0), column(2)};
  EXPECT_ERROR(sl::clip_norm(two, -1), invalid_argument, "clip_norm", "-1");
  EXPECT_ERROR(sl::clip_norm(two, NAN), invalid_argument, "limit", "nan");
  EXPECT_ERROR(sl::clip_norm(two, 1, NAN), invalid_argument, "clip_norm", "p is NaN");
  EXPECT_ERROR(sl::clip_norm(two, sl::norm(column(3))), out_of_bounds, "slice");
  EXPECT_ERROR(sl::clip_norm(std::array{column(0), column(3)}, 1), out_of_bounds, "slice");
  EXPECT_ERROR(sl::clip_norm(std::array{column(1), column(0), column(2), column(1)}, 1), overlap,
               "entries 0 and 3");
  EXPECT_ERROR(sl::clip_norm(std::array{sl::broadcast_to(cells, {2, 6})}, 1), overlap, "twice");
  EXPECT_ERROR(sl::clip_norm(two, 1, sl::into(sl::slice(cells, 5))), overlap, "entry 1");
  EXPECT_ERROR(sl::norms(two, sl::into(sl::slice(cells, 1))), shape_mismatch, "()", "(2)");
  EXPECT_ERROR(sl::total_norm(two, sl::into(column(1))), shape_mismatch, "(2)", "()");
  EXPECT_ERROR(sl::total_norm(std::array{sl::broadcast_to(cells, {index{1} << 59, 6})}), too_large,
               "total_norm");
  auto whole = upload<int>({1});
  using erased = std::vector<sl::any_view>;
  EXPECT_ERROR(sl::clip_norm(erased{*cells, *whole}, 1), invalid_argument, "entry 1", "int32");
  EXPECT_ERROR(sl::clip_norm(erased{std::as_const(*cells)}, 1), invalid_argument, "read-only");
  const std::array host{1.0F};
  const auto elsewhere = sl::view(
      host.data(), {1}, std::conditional_t<std::is_same_v<space, sl::cpu>, sl::cuda, sl::cpu>{});
  EXPECT_ERROR(sl::norms(erased{*cells, *elsewhere}), invalid_argument, "entry 1", space::name);
  EXPECT_THAT(elements_of(cells), ElementsAre(1, 2, 3, 4, 5, 6));
  // Interleaved entries share nothing, and to read one twice is no fault.
  EXPECT_VALUE(sl::total_norm(std::array{column(1), column(1)}, 1), 14);
  EXPECT_OK(sl::norms(two, 1, sl::into(column(1))));
  EXPECT_VALUE(sl::clip_norm(two, 7, 1), 14);
  EXPECT_THAT(elements_of(cells), ElementsAre(0.5F, 5, 1.5F, 2, 9, 3));
}

}  // namespace
}  // namespace test
