// The CPU's ways into and out of a tile: transposing, and rounding to halves.
#include "conformance/lines.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

/// Every half, the floats around each midpoint between two, and NaNs with any payload.
TEST(Cpu, FloatsAreRoundedToHalvesAsTheirConstructorsDo) {
  std::vector<float> floats;
  for (std::uint32_t upper = 0; upper != 1U << 16; ++upper) {
    for (const std::uint32_t lower : {0x0U, 0x1U, 0xfffU, 0x1000U, 0x1001U, 0x3000U, 0x7fffU,
                                      0x8000U, 0x8001U, 0xf000U, 0xffffU})
      floats.push_back(std::bit_cast<float>(upper << 16 | lower));
  }
  const auto check = [&]<class Half>(Half) {
    std::vector<Half> stored(floats.size());
    ASSERT_OK(sl::assign(stored, floats));
    const auto rounded = elements_of(sl::eval(sl::cast<float>(sl::cast<Half>(floats))));
    for (std::size_t i = 0; i != floats.size(); ++i) {
      const Half expected = floats[i];
      ASSERT_EQ(stored[i].bits, expected.bits) << floats[i];
      ASSERT_EQ(std::bit_cast<std::uint32_t>(rounded.at(i)),
                std::bit_cast<std::uint32_t>(float{expected}))
          << floats[i];
    }
  };
  check(sl::bfloat16{});
  check(sl::float16{});
}

/// Sides are on either side of a square's, of two squares' and of a tile's.
TEST(Cpu, ATransposedOperandIsReadWholeAndNotBeyondItsEnds) {
  const guarded_pages pages(1 << 18);
  const auto check = [&]<class T>(T, index rows, index columns) {
    SCOPED_TRACE(testing::Message() << sl::dtype_of<T> << ", " << rows << " x " << columns);
    const index pitch = rows + columns % 2;
    const index span = (columns - 1) * pitch + rows;
    for (T* first : {pages.begin<T>(), pages.end<T>() - span}) {
      for (index i = 0; i != span; ++i) first[i] = to_element<T>(static_cast<wide>(i % 61));
      std::vector<T> expected;
      for (index i = 0; i != rows * columns; ++i)
        expected.push_back(first[i / columns + i % columns * pitch]);
      const auto x = sl::view(first, {rows, columns}, {1, pitch}).value();
      const auto dense = sl::view(expected.data(), {rows, columns}).value();
      ASSERT_TRUE(elements_of(x) == expected);
      ASSERT_VALUE(sl::count(x - dense), 0);
    }
  };
  for (const index rows : {3, 4, 9, 16, 17, 70}) {
    for (const index columns : {4, 7, 8, 15, 33, 130}) {
      check(std::int8_t{}, rows, columns);
      check(sl::float16{}, rows, columns);
      check(float{}, rows, columns);
      check(std::complex<float>{}, rows, columns);
      check(std::complex<double>{}, rows, columns);
    }
  }
}

/// Each row is zeros, or has one power of two, so its quotients are exact.
TEST(Cpu, RowsAreNormalizedIntoAnyLayout) {
  generator random(45);
  const auto check = [&]<class T>(T, index rows, index columns) {
    const layout from = random_layout(random, {rows, columns}, false);
    const layout to = random.one_in(2) ? make_layout({rows, columns}, {columns, 1})
                                       : random_layout(random, {rows, columns}, false);
    SCOPED_TRACE(to_string(to) + " from " + to_string(from));
    std::vector<T> cells(static_cast<std::size_t>(buffer_length(from)), T(0.0F));
    std::vector<T> room(static_cast<std::size_t>(buffer_length(to)), T(7.0F));
    std::vector<T> expected = room;
    const std::vector<index> sources = offsets_of(from);
    const std::vector<index> targets = offsets_of(to);
    for (const index offset : targets) expected.begin()[offset] = T(0.0F);
    for (index r = 0; r != rows; ++r) {
      if (random.one_in(50)) continue;
      const index place = r * columns + random.between(0, columns - 1);
      cells.begin()[sources.begin()[place]] = T(std::ldexp(-1.0F, static_cast<int>(r % 13)));
      expected.begin()[targets.begin()[place]] = T(-1.0F);
    }
    ASSERT_OK(
        sl::normalize(view_with<2>(cells, from), sl::axes{1}, sl::into(view_with<2>(room, to))));
    EXPECT_TRUE(room == expected);
  };
  for (int round = 0; round != 6; ++round) {
    for (const auto& [rows, columns] : {std::pair<index, index>{3000, 3}, {150, 16}, {70, 1100}}) {
      check(float{}, rows, columns);
      check(sl::bfloat16{}, rows, columns);
      check(std::complex<double>{}, rows, columns);
    }
  }
}

}  // namespace
}  // namespace test
