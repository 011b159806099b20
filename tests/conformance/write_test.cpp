// Making, copying, assigning and filling arrays.
#include <cmath>
#include <numeric>

#include "conformance/suite.hpp"

namespace test {
namespace {

using sl::range_slice;
using testing::ElementsAre;

template <class T>
std::vector<T> counting(index length, int first) {
  std::vector<T> values;
  for (index i = 0; i != length; ++i) {
    const auto n = static_cast<wide>((first + i) % 127);
    values.push_back(to_element<T>({n, -n}));
  }
  return values;
}

/// Copies between layouts in two spaces, and checks the whole destination buffer.
template <class T, class To, class From>
void check_copy(generator& random, const layout& to, const layout& from) {
  auto expected = counting<T>(buffer_length(to), 0);
  const auto source = counting<T>(buffer_length(from), 50);
  auto to_buffer = sl::to(To{}, sl::view(expected.data(), {expected.size()}));
  const auto from_buffer = sl::to(From{}, sl::view(source.data(), {source.size()}));
  const auto to_offsets = offsets_of(to);
  const auto from_offsets = offsets_of(from);
  SCOPED_TRACE(to_string(to) + " from " + to_string(from));

  ASSERT_OK(sl::copy(view_with(to_buffer, to), view_with(from_buffer, from)));
  for (std::size_t i = 0; i != to_offsets.size(); ++i) {
    expected.begin()[to_offsets[i]] = source.begin()[from_offsets[i]];
  }
  ASSERT_TRUE(elements_of(to_buffer) == expected);

  const T value = to_element<T>({static_cast<wide>(random.between(0, 2)), 1});
  ASSERT_OK(sl::fill(view_with(to_buffer, to), value));
  for (const index offset : to_offsets) expected.begin()[offset] = value;
  ASSERT_TRUE(elements_of(to_buffer) == expected);
}

template <class T, class To, class From>
void check_random_copy(generator& random) {
  const auto rank = static_cast<std::size_t>(random.between(0, 8));
  const auto extents = random_extents(random, rank, random.pick<index>({1, 30, 500, 6000}));
  const layout to = random_layout(random, extents, false);
  check_copy<T, To, From>(random, to, random_layout(random, extents, true));
}

using widths = boost::mp11::mp_list<std::int8_t, short, float, double, std::complex<double>>;

TEST(Write, CopiesAndFillsTouchExactlyTheView) {
  generator random(9);
  boost::mp11::mp_for_each<widths>([&]<class T>(T) {
    for (int round = 0; round != 40; ++round) {
      check_random_copy<T, space, space>(random);
      check_random_copy<T, sl::cpu, space>(random);
      check_random_copy<T, space, sl::cpu>(random);
    }
  });
}

TEST(Write, CopiesTransposeWholeAndPartialTiles) {
  generator random(10);
  boost::mp11::mp_for_each<widths>([&]<class T>(T) {
    for (const auto& [rows, columns] :
         {std::pair<index, index>{16, 16}, {32, 32}, {64, 32}, {65, 63}, {127, 33}, {50, 90}}) {
      layout from = make_layout({2, rows, columns}, {(rows + 1) * columns, 1, rows + 1});
      if (random.one_in(2)) from = sl::detail::flipped(from, random.between(0, 2)).value();
      check_copy<T, space, space>(
          random, make_layout({2, rows, columns}, {rows * (columns + 3), columns + 3, 1}, 1), from);
    }
  });
}

TEST(Write, LargeTransposesAreRight) {
  std::vector<int> values(700UL * 1001);
  std::iota(values.begin(), values.end(), 0);
  auto x = upload(values);
  const auto turned = elements_of(sl::transpose(sl::reshape(x, {700, 1001})));
  ASSERT_EQ(turned.size(), values.size());
  for (std::size_t i = 0; i != turned.size(); ++i) ASSERT_EQ(turned[i], i % 700 * 1001 + i / 700);
}

TEST(Write, AssignReadsItsSourceWholeFirst) {
  generator random(10);
  for (int round = 0; round != 200; ++round) {
    const auto extents = random_extents(random, static_cast<std::size_t>(random.between(1, 3)), 40);
    const layout to = random_layout(random, extents, false);
    const layout from = round % 10 == 0 ? to : random_layout(random, extents, true);
    const auto before = counting<int>(std::max(buffer_length(to), buffer_length(from)), 0);
    auto expected = before;
    const auto from_offsets = offsets_of(from);
    auto next = from_offsets.begin();
    for (const index offset : offsets_of(to)) expected.begin()[offset] = before.begin()[*next++];
    auto buffer = upload(before);
    ASSERT_OK(sl::assign(view_with(buffer, to), view_with(buffer, from)));
    ASSERT_EQ(elements_of(buffer), expected) << to_string(to) << " from " << to_string(from);
  }
}

TEST(Write, AssignBroadcastsArraysAndScalars) {
  auto x = sl::zeros<int>({2, 3}, space{});
  EXPECT_OK(sl::assign(x, upload<int>({1, 2, 3})));
  EXPECT_OK(sl::assign(sl::slice(x, 1, range_slice{1, 3}), 9, sl::on(space{})));
  EXPECT_THAT(elements_of(x), ElementsAre(1, 2, 3, 1, 9, 9));
}

TEST(Write, NewArraysHaveTheirValues) {
  EXPECT_THAT(elements_of(sl::zeros<std::complex<float>>({2}, space{})), ElementsAre(0, 0));
  EXPECT_THAT(elements_of(sl::full({1, 2U}, true, space{})), ElementsAre(true, true));
  EXPECT_THAT(elements_of(sl::full<sl::float16>(std::array{1}, 1.5, space{})), ElementsAre(1.5F));
  EXPECT_THAT(elements_of(sl::full({}, sl::result<double>(2.5), space{})), ElementsAre(2.5));
  EXPECT_THAT(elements_of(sl::zeros<int>({2, 0}, space{})), testing::IsEmpty());
  const double past_a_tie = 1 + 0x1p-11 + 0x1p-40;
  EXPECT_THAT(elements_of(sl::full<sl::float16>({}, past_a_tie, space{})),
              ElementsAre(1 + 0x1p-10F));
  EXPECT_THAT(elements_of(sl::full<short>({1}, sl::val<2>, space{})), ElementsAre(2));
  EXPECT_TRUE(std::signbit(elements_of(sl::full({3}, -0.0F, space{})).at(2)));
}

TEST(Write, ARefusedCallWritesNothing) {
  auto x = upload<std::int8_t>({1, 2, 3, 4});
  const auto three = sl::zeros<std::int8_t>({3}, space{});
  EXPECT_ERROR(sl::copy(x, three), shape_mismatch, "copy", "(4)", "(3)");
  EXPECT_ERROR(sl::assign(x, three), shape_mismatch, "assign", "(4)", "(3)");
  EXPECT_ERROR(sl::fill(sl::broadcast_to(x, {2, 4}), 0), overlap, "fill", "(0, 1)");
  EXPECT_ERROR(sl::assign(sl::as_strided(x, {2, 3}, {1, 1}, 0), three), overlap, "assign");
  EXPECT_ERROR(sl::fill(x, 128), invalid_argument, "128", "int8");
  EXPECT_ERROR(sl::fill(x, 2.5), invalid_argument, "2.5");
  EXPECT_ERROR(sl::fill(x, NAN), invalid_argument, "nan");
  EXPECT_ERROR(sl::fill(x, sl::norm(x, NAN)), invalid_argument, "norm");
  EXPECT_THAT(elements_of(x), ElementsAre(1, 2, 3, 4));
}

TEST(Write, ImpossibleArraysAreRefused) {
  EXPECT_ERROR(sl::zeros<float>({3, -2}, space{}), invalid_argument, "zeros", "-2");
  EXPECT_ERROR(sl::zeros<float>({index{1} << 62}, space{}), too_large, "4611686018427387904");
  EXPECT_ERROR(sl::full({index{1} << 58}, 1.0F, space{}), out_of_memory, "full",
               "1152921504606846976");
  auto one = sl::full({}, 1.0F, space{});
#ifndef SLUICE_SANITIZED  // a sanitizer's `new` ends the program instead of throwing
  EXPECT_ERROR(sl::to_vector(sl::broadcast_to(one, {index{1} << 58})), out_of_memory, "to_vector");
#endif
  EXPECT_ERROR(sl::to(space{}, sl::broadcast_to(one, {index{1} << 62})), too_large, "to");
  EXPECT_VALUE(sl::norm(one), 1);
}

TEST(Write, GetAndSetCheckBounds) {
  const sl::allow_scalar scope;
  auto x = sl::zeros<double>({2, 3}, space{});
  EXPECT_OK(sl::set(sl::transpose(x), 7, 2, 1));
  EXPECT_VALUE(sl::get(x, 1, 2U), 7);
  EXPECT_OK(sl::set(sl::slice(x, 0, 1), 5));
  EXPECT_VALUE(sl::get(sl::slice(x, 0, 1)), 5);
  const sl::result<index> found = 1;
  const sl::result<index> lost = sl::detail::fail(sl::errc::empty, "search", {});
  EXPECT_VALUE(sl::get(x, found, 2), 7);
  EXPECT_VALUE(sl::get(sl::slice(x, 0, found)), 5);
  EXPECT_ERROR(sl::get(x, lost, 0), empty, "search");
  EXPECT_ERROR(sl::set(x, 1, 0, lost), empty, "search");
  EXPECT_ERROR(sl::slice(x, lost, 0), empty, "search");
  EXPECT_ERROR(sl::get(x, 2, 0), out_of_bounds, "get", "(2, 0)", "(2, 3)");
  EXPECT_ERROR(sl::set(x, 1, 0, -1), out_of_bounds, "set", "(0, -1)");
  EXPECT_THAT(elements_of(x), ElementsAre(0, 5, 0, 0, 0, 7));
}

TEST(Write, MovingAnArrayHandsOverItsStorage) {
  auto first = upload<float>({3, 4}).value();
  auto second = sl::zeros<float>({9}, space{}).value();
  second = std::move(first);
  EXPECT_VALUE(sl::norm(second), 5);
  EXPECT_EQ(first.size(), 0);  // NOLINT(bugprone-use-after-move): the state is documented
}

}  // namespace
}  // namespace test
