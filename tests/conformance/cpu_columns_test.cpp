// Columns of a matrix that is too large for the cache, which the CPU reads at four heights at once.
#include "conformance/lines.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

/// Small whole numbers, whose sums are exact. It ends at a guard page, and its gaps hold 100.
template <class T>
class tall_matrix {
 public:
  tall_matrix(generator& random, index width, index gap)
      : columns(width),
        rows(index{1 << 21} / std::max<index>(sizeof(T) == 1 ? 1 : 4, sizeof(T)) / width + 71),
        pitch_(width + gap),
        pages_(static_cast<std::size_t>(rows * pitch_) * sizeof(T)),
        first_(pages_.end<T>() - rows * pitch_ + gap) {
    std::fill(first_, pages_.end<T>(), T(100));
    const index step = random.between(1, 1000);
    for (index r = 0; r != rows; ++r) {
      for (index c = 0; c != columns; ++c)
        put(r, c, static_cast<float>((r * step + c * r / 3 + c) % 7 - 3));
    }
  }

  void put(index r, index c, float x) { first_[r * pitch_ + c] = static_cast<T>(x); }

  [[nodiscard]] auto view() const {
    return sl::view(static_cast<const T*>(first_), {rows, columns}, {pitch_, 1}).value();
  }
  [[nodiscard]] auto upside_down() const {
    return sl::view(static_cast<const T*>(first_) + (rows - 1) * pitch_, {rows, columns},
                    {-pitch_, 1})
        .value();
  }

  /// Of `term(element)`, for each column.
  template <class Term>
  [[nodiscard]] std::vector<number> sums(Term term) const {
    std::vector<double> found(static_cast<std::size_t>(columns));
    for (index r = 0; r != rows; ++r) {
      for (index c = 0; c != columns; ++c)
        found[static_cast<std::size_t>(c)] += term(std::real(sl::sum_t<T>(first_[r * pitch_ + c])));
    }
    return {found.begin(), found.end()};
  }

  const index columns;
  const index rows;

 private:
  index pitch_;
  guarded_pages pages_;
  T* first_;
};

/// Folded, with a part of a strip at the end of each row, and wider than a tile.
constexpr std::array<std::array<index, 2>, 4> widths_and_gaps{
    {{3, 0}, {50, 0}, {37, 2}, {2100, 0}}};
const sl::axes down{0};

TEST(Cpu, EachElementOfLargeColumnsCountsOnce) {
  generator random(40);
  const auto check = [&]<class T>(T) {
    for (const auto [width, gap] : widths_and_gaps) {
      SCOPED_TRACE(testing::Message() << sl::dtype_of<T> << ", " << width << " columns");
      const tall_matrix<T> matrix(random, width, gap);
      const auto x = matrix.view();
      const auto squares = matrix.sums([](auto v) { return static_cast<double>(v * v); });
      EXPECT_EQ(numbers_in(sl::sum(x, down)),
                matrix.sums([](auto v) { return static_cast<double>(v); }));
      EXPECT_EQ(numbers_in(sl::sum_sq(x, down)), squares);
      EXPECT_EQ(numbers_in(sl::dot(x, x, down)), squares);
      EXPECT_EQ(numbers_in(sl::count(x, down)),
                matrix.sums([](auto v) { return v != 0 ? 1.0 : 0.0; }));
    }
  };
  check(float{});
  check(sl::bfloat16{});
  check(sl::float16{});
  check(std::complex<double>{});
  check(std::int8_t{});
}

/// Each column has its largest value in several rows, which are read in another order.
TEST(Cpu, TheFirstOfEqualValuesWinsALargeColumn) {
  generator random(41);
  const auto check = [&]<class T>(T) {
    for (const auto [width, gap] : widths_and_gaps) {
      SCOPED_TRACE(testing::Message() << sl::dtype_of<T> << ", " << width << " columns");
      tall_matrix<T> matrix(random, width, gap);
      std::vector<index> from_top;
      std::vector<index> from_bottom;
      for (index c = 0; c != width; ++c) {
        const index height = std::min(matrix.rows, random.pick<index>({20, 1000, matrix.rows}));
        const index top = random.between(0, matrix.rows - height);
        std::array<index, 30> places{};
        for (index& r : places) matrix.put(r = top + random.between(0, height - 1), c, 9);
        from_top.push_back(std::ranges::min(places));
        from_bottom.push_back(matrix.rows - 1 - std::ranges::max(places));
      }
      EXPECT_EQ(elements_of(sl::argmax(matrix.view(), down)), from_top);
      EXPECT_EQ(elements_of(sl::iamax(matrix.view(), down)), from_top);
      EXPECT_EQ(elements_of(sl::argmax(matrix.upside_down(), down)), from_bottom);
      EXPECT_THAT(elements_of(sl::maximum(matrix.view(), down)), testing::Each(T(9)));
      EXPECT_THAT(elements_of(sl::norm(matrix.view(), sl::inf, down)), testing::Each(9));
    }
  };
  check(float{});
  check(double{});
  check(sl::bfloat16{});
  check(sl::float16{});
  check(std::int8_t{});
}

/// One element of each column has a square that overflows, and is all that counts.
TEST(Cpu, AnyRowOfALargeColumnMayNeedAScale) {
  generator random(42);
  const auto check = [&]<class T>(T) {
    for (const auto [width, gap] : widths_and_gaps) {
      SCOPED_TRACE(testing::Message() << sl::dtype_of<T> << ", " << width << " columns");
      tall_matrix<T> matrix(random, width, gap);
      std::vector<float> norms;
      for (index c = 0; c != width; ++c) {
        norms.push_back(std::ldexp(1.0F, static_cast<int>(random.between(70, 120))));
        matrix.put(random.between(0, matrix.rows - 1), c, -norms.back());
      }
      EXPECT_EQ(elements_of(sl::norm(matrix.view(), down)), norms);
      EXPECT_EQ(elements_of(sl::norm(matrix.view(), sl::inf, down)), norms);
    }
  };
  check(float{});
  check(sl::bfloat16{});
  check(std::complex<float>{});
}

}  // namespace
}  // namespace test
