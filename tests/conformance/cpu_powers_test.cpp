// The CPU has a quick way to the powers of floats for 1 <= p < 16, and a careful one for the rest.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"

namespace test {
namespace {

double random_order(generator& random) {
  return random.one_in(3) ? random.pick({1.0000001, 1.5, 2.5, 4.0, 8.0, 15.999999, 15.99999999})
                          : std::exp2(2 + 2 * random.signed_unit());
}

/// With one term, no error of the fits is averaged away.
TEST(Cpu, ARealNormOfOneFloatIsThatFloatOverTheWholeRange) {
  generator random(31);
  using limits = std::numeric_limits<float>;
  for (int exponent = limits::min_exponent; exponent <= limits::max_exponent; ++exponent) {
    for (int round = 0; round != 40; ++round) {
      const double p = random_order(random);
      const float x =
          std::ldexp(static_cast<float>(1.5 + random.signed_unit() * 0.4999), exponent - 1);
      // Only the longer pays for tables.
      const auto length = random.pick<index>({40, 300});
      std::vector<float> cells(static_cast<std::size_t>(length), 0);
      cells[static_cast<std::size_t>(random.between(0, length - 1))] = -x;
      ASSERT_NEAR(sl::norm(cells, p).value() / x, 1, 4 * limits::epsilon()) << x << ", p = " << p;
    }
  }
}

/// The small values have each exponent and each start of a mantissa in turn, as the tables do.
TEST(Cpu, RealNormsWeighManySmallValuesAgainstALargeOne) {
  generator random(34);
  for (int below = 0; below != 40; ++below) {
    for (int sixteenth = 0; sixteenth != 16; ++sixteenth) {
      const double p = random.one_in(2) ? 1.0000001 : random_order(random);
      const auto top = static_cast<int>(random.between(-20, 100));
      const double mantissa = 1 + (sixteenth + 0.5 + random.signed_unit() / 2) / 16;
      const auto small = static_cast<float>(std::ldexp(mantissa, top - below));
      std::vector<float> cells(4000, small);
      cells[static_cast<std::size_t>(random.between(0, 3999))] = std::ldexp(1.0F, top);
      const double rest = 3999 * std::pow(std::ldexp(double{small}, -top), p);
      ASSERT_NEAR(sl::norm(cells, p).value() / std::ldexp(std::pow(1 + rest, 1 / p), top), 1,
                  4 * std::numeric_limits<float>::epsilon())
          << small << " beside 2^" << top << ", p = " << p;
    }
  }
}

/// Each line drifts from one magnitude to another, so the ways take turns on one state.
std::vector<float> drifting_lines(generator& random, index count, index length) {
  std::vector<float> values;
  for (index line = 0; line != count; ++line) {
    const auto level = [&] {
      return random.pick<index>({0, -140, -100, 105, random.between(-140, 105)});
    };
    const index from = level();
    const index to = random.one_in(2) ? from : level();
    const auto zeros = random.pick<index>({0, 0, 0, length / 2, length});
    for (index i = 0; i != length; ++i) {
      const auto exponent = static_cast<int>(from + (to - from) * i / length);
      values.push_back(i < zeros ? 0
                                 : static_cast<float>(std::ldexp(random.signed_unit(), exponent)));
    }
    if (!random.one_in(4)) continue;
    values[static_cast<std::size_t>(line * length + random.between(0, length - 1))] =
        random.pick({NAN, -NAN, -INFINITY, 3e38F, 1.0F, 1e-45F});
  }
  return values;
}

TEST(Cpu, RealNormsOfRowsAndColumnsMatchTheReferenceOverTheWholeRange) {
  generator random(32);
  for (int round = 0; round != 120; ++round) {
    const auto count = random.pick<index>({1, 3, 16, random.between(17, 40)});
    const index length = random.between(33, count < 16 ? 5000 : 400);
    const std::vector<float> values = drifting_lines(random, count, length);
    const auto rows = sl::reshape(values, {count, length});
    const auto columns = sl::eval(sl::transpose(rows));
    const double p = random_order(random);
    const auto expect = [&](const auto& results) {
      expect_each_line({statistic::norm, p}, sl::dtype::float32,
                       std::vector<number>(values.begin(), values.end()), length,
                       numbers_in(results));
    };
    expect(sl::norm(rows, p, sl::axes{1}));
    expect(sl::norm(columns, p, sl::axes{0}));
  }
}

}  // namespace
}  // namespace test
