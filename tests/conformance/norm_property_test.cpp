// Norms of the case file's views, and of seeded random ones.
#include <cmath>

#include "conformance/lines.hpp"
#include "support/cases.hpp"

namespace test {
namespace {

using enum sl::dtype;

/// Random elements within 2^spread of 2^centre, for the floating-point types.
number random_element(generator& random, sl::dtype type, index centre, index spread) {
  if (type == boolean) return random.one_in(8) ? 0 : 1;
  if (type >= int8) {
    const int bits = 8 * static_cast<int>(sl::detail::size_of(type));
    const wide unit = random.signed_unit();
    return std::trunc(std::ldexp(type >= uint8 ? unit + 1 : unit, bits - 1));
  }
  const auto exponent = static_cast<int>(centre + random.between(-spread, spread));
  return {std::ldexp(wide{random.signed_unit()}, exponent),
          std::ldexp(wide{random.signed_unit()}, exponent)};
}

/// Fills the view at random, and the rest of the buffer with something that would show if read.
void check_random(generator& random, sl::dtype type, const layout& view,
                  const std::vector<double>& orders) {
  const index range = type == float16 ? 15 : type == float64 || type == complex128 ? 1020 : 124;
  const auto spread = random.pick<index>({0, 0, 3, range / 4, range});
  const index centre = random.one_in(2) ? 0 : random.between(spread - range - 8, range - spread);
  const number outside = type >= int8 ? number(type == boolean ? 1 : 127) : number(NAN, NAN);
  std::vector<number> buffer(static_cast<std::size_t>(buffer_length(view)), outside);
  for (const index offset : offsets_of(view)) {
    buffer[static_cast<std::size_t>(offset)] = random_element(random, type, centre, spread);
  }
  check_norms(type, buffer, view, orders);
}

double random_order(generator& random) {
  return random.pick(
      {0.0, 1.0, 2.0, 2.0, 3.0, sl::inf, -sl::inf, 0.3, 1.5, 2.5, 4.0, 77.7, -0.7, -1.0, -2.0});
}

TEST(Norm, MatchesEveryCaseInTheFile) {
  const auto cases = read_cases("norm");
  ASSERT_FALSE(cases.empty());
  for (const reduction_case& row : cases) {
    SCOPED_TRACE(row.name);
    check_norms(row.type, row.buffer, row.view, {row.p}, row.expected);
  }
}

TEST(Norm, MatchesTheReferenceOnRandomViewsOfEveryRankAndType) {
  generator random(1);
  for (const sl::dtype type : all_types()) {
    for (std::size_t rank = 0; rank <= sl::max_rank; ++rank) {
      for (const index size : {20, 300, 3000, 20000}) {
        const auto extents = random_extents(random, rank, random.between(1, size));
        check_random(random, type, random_layout(random, extents, true),
                     {random_order(random), random_order(random)});
      }
    }
  }
}

TEST(Norm, HoldsForShortRunsAtEveryMisalignment) {
  generator random(2);
  for (const sl::dtype type : {float32, float64, float16, complex64, int8}) {
    const auto elements_in_a_line = static_cast<index>(64 / sl::detail::size_of(type));
    for (index offset = 0; offset != std::min<index>(elements_in_a_line, 16); ++offset) {
      for (index length = 1; length <= 70; length += length < 20 ? 1 : 3) {
        check_random(random, type, make_layout({length}, {1}, offset), {random_order(random)});
      }
    }
  }
}

TEST(Norm, HoldsForRowsOfEveryLengthAndMisalignment) {
  generator random(3);
  for (const sl::dtype type : {float32, float64, bfloat16, complex64, complex128, int8, int32}) {
    const auto per_pack = static_cast<index>(16 / sl::detail::size_of(type));
    // Ragged rows shorter than this take the CUDA backend's other kernel.
    const index shortest_ragged = 2 * (per_pack - 1) * per_pack;
    for (const index centre : {index{9}, index{32}, index{64}, shortest_ragged}) {
      for (index length = std::max<index>(2, centre - 8); length <= centre + 8; ++length) {
        const index pitch = length + random.between(1, 5);
        check_random(random, type, make_layout({19, length}, {pitch, 1}, random.between(0, 16)),
                     {random_order(random)});
      }
    }
    check_random(random, type, make_layout({700, per_pack}, {3 * per_pack, 1}), {2, -1});
    check_random(random, type, make_layout({5, 9, 64}, {1024, 80, 1}), {2, -1});
  }
}

/// A short line's root has a quick way, which one special line among its neighbours must leave.
TEST(Norm, MatchesTheReferenceOnShortLinesOfAnyMagnitude) {
  generator random(12);
  boost::mp11::mp_for_each<boost::mp11::mp_list<float, std::complex<float>>>([&]<class T>(T) {
    for (int round = 0; round != 40; ++round) {
      const index length = random.between(1, 7);
      const index lines = random.between(256, 270);
      const layout shape = random.one_in(2) ? make_layout({lines, length}, {length, 1})
                                            : make_layout({lines, length}, {1, lines});
      const std::vector<T> cells = cells_of_lines<T>(random, shape, length);
      const std::vector<T> values = values_at(cells, shape);
      const auto placed = upload(cells);
      expect_each_line({statistic::norm, 2}, sl::dtype_of<T>,
                       std::vector<number>(values.begin(), values.end()), length,
                       numbers_in(sl::norm(view_with<2>(placed, shape), sl::axes{1})));
    }
  });
}

TEST(Norm, HoldsOnBothSidesOfEveryThreshold) {
  // Every batch, tile, chunk, thread and one-step threshold is a power of two within this range.
  generator random(4);
  for (const sl::dtype type : {float32, float64, bfloat16, complex64}) {
    for (index threshold = 128; threshold <= (type == float32 ? 1 << 18 : 1 << 16);
         threshold *= 2) {
      for (const index length : {threshold - 1, threshold, threshold + 1}) {
        const auto stride = random.pick<index>({1, 1, 2, 3});
        check_random(random, type, make_layout({length}, {1}, random.between(0, 3)), {2});
        check_random(random, type, make_layout({length}, {stride}), {random_order(random)});
      }
    }
  }
}

TEST(Norm, HoldsForLargeViewsWhoseRowsCrossChunks) {
  generator random(5);
  for (std::size_t rank = 2; rank <= 5; ++rank) {
    for (const sl::dtype type : {float32, float64, uint8}) {
      const auto extents = random_extents(random, rank, 200000);
      check_random(random, type, random_layout(random, extents, false), {2, random_order(random)});
    }
  }
  check_random(random, float32, make_layout({3, 70001}, {70003, 1}, 1), {1, 2});
}

}  // namespace
}  // namespace test
