// A block's values one by one, for loops that the compiler vectorises.
#if defined(SLUICE_CPU_GRID_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_GRID_INL
#undef SLUICE_CPU_GRID_INL
#else
#define SLUICE_CPU_GRID_INL
#endif

#include <sluice/cpu/reducer.hpp>

#include "cpu/batch-inl.hpp"
#include "cpu/tuning.hpp"

// Spares g++ a check, and a second loop, for an overlap of the loop's input and output.
#if HWY_COMPILER_CLANG
#define SLUICE_INDEPENDENT
#else
#define SLUICE_INDEPENDENT _Pragma("GCC ivdep")
#endif

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Stored is as in a batch.
template <class Value, class Stored = real_of<Value>>
struct grid {
  using element = if_else<is_complex_value<Value>, Value, Stored>;
  static constexpr bool widens = half_precision<Stored>;
  static constexpr index line_length = 64 / sizeof(element);
  static constexpr index strip_length = widens ? lanes<float> : line_length;

  const element* first;
  index stride;

  explicit grid(const block& values, std::size_t operand = 0)
      : first(reinterpret_cast<const element*>(values.data[operand])),
        stride(values.row_stride[operand]) {}

  [[nodiscard]] HWY_INLINE Value at(index r, index c) const { return first[r * stride + c]; }
  HWY_INLINE void move(index rows, index columns) { first += rows * stride + columns; }

  /// The strip_length values from this place on. The compiler would widen halves slowly.
  [[nodiscard]] HWY_INLINE auto strip(index r, index c) const {
    const element* from = first + r * stride + c;
    if constexpr (widens) {
      std::array<float, strip_length> values;
      hn::StoreU(load_halves(from), tag<float>{}, values.data());
      return values;
    } else {
      return from;
    }
  }

  HWY_INLINE void prefetch(index r, index c) const {
    __builtin_prefetch(reinterpret_cast<const char*>(first) +
                       (r * stride + c) * index{sizeof(element)});
  }
};

/// A value is made by Combine from one of each array.
template <class Grid, class Combine>
struct two_grids {
  static constexpr bool widens = Grid::widens;
  static constexpr index line_length = Grid::line_length;
  static constexpr index strip_length = Grid::strip_length;

  Grid x;
  Grid y;

  explicit two_grids(const block& values) : x(values, 0), y(values, 1) {}

  [[nodiscard]] HWY_INLINE auto at(index r, index c) const {
    return Combine{}(x.at(r, c), y.at(r, c));
  }
  HWY_INLINE void move(index rows, index columns) {
    x.move(rows, columns);
    y.move(rows, columns);
  }

  struct strips {
    decltype(std::declval<Grid>().strip(0, 0)) x;
    decltype(x) y;

    HWY_INLINE auto operator[](std::size_t i) const { return Combine{}(x[i], y[i]); }
  };
  [[nodiscard]] HWY_INLINE strips strip(index r, index c) const {
    return {x.strip(r, c), y.strip(r, c)};
  }

  HWY_INLINE void prefetch(index r, index c) const {
    x.prefetch(r, c);
    y.prefetch(r, c);
  }
};

struct pairing_up {
  template <class Value>
  HWY_INLINE operand_pair<Value> operator()(Value a, Value b) const {
    return {a, b};
  }
};

struct subtracting {
  template <class Value>
  HWY_INLINE Value operator()(Value a, Value b) const {
    if constexpr (is_complex_value<Value>) {
      return {a.re - b.re, a.im - b.im};
    } else {
      return a - b;
    }
  }
};

template <class Value, class Stored>
struct grid<operand_pair<Value>, Stored>
    : two_grids<grid<Value, if_else<half_precision<Stored>, Stored, real_of<Value>>>, pairing_up> {
  using grid::two_grids::two_grids;
};

template <class Value, class Stored>
struct grid<Value, difference_of<Stored>> : two_grids<grid<Value, Stored>, subtracting> {
  using grid::two_grids::two_grids;
};

/// Walks a block's rows in sets of four that are read together: neighbours, or one of each group.
template <class Grid>
class row_sets {
  static_assert(cpu_tuning::block_rows == 4 * cpu_tuning::group_rows);
  static constexpr index strip_length = Grid::strip_length;

 public:
  /// Of the columns from `first` on.
  row_sets(const block& values, index first, index columns)
      : grid_(values),
        columns_(columns),
        apart_(values.between_groups != 0 ? values.between_groups : 1),
        step_(values.between_groups != 0 ? 1 : 4) {
    constexpr auto ahead = static_cast<u32>(cpu_tuning::column_lines_ahead * Grid::line_length);
    const auto length = static_cast<u32>(std::max<index>(1, columns));
    rows_ahead_ = ahead / length * step_;
    columns_ahead_ = ahead % length;
    grid_.move(0, first);
  }

  /// Starts from the row that is so far down, and goes up.
  HWY_INLINE void turn_at(index last) {
    grid_.move(last, 0);
    grid_.stride = -grid_.stride;
  }

  /// Calls `use(c, at)` for each column, where `at(k)` is its value in row k of the next set.
  template <class Use>
  HWY_INLINE void take_four(Use use) {
    index c = 0;
    for (; c + strip_length <= columns_; c += strip_length) {
      if ((c & (Grid::line_length - 1)) == 0) prefetch_after(c);
      const std::array rows{grid_.strip(0, c), grid_.strip(apart_, c), grid_.strip(2 * apart_, c),
                            grid_.strip(3 * apart_, c)};
      SLUICE_INDEPENDENT
      HWY_UNROLL(1)
      for (std::size_t i = 0; i != strip_length; ++i)
        use(c + static_cast<index>(i), [&](std::size_t k) HWY_ATTR { return rows[k][i]; });
    }
    if (c != columns_) prefetch_after(c);
    SLUICE_INDEPENDENT
    for (; c < columns_; ++c)
      use(c, [&](std::size_t k) HWY_ATTR { return grid_.at(static_cast<index>(k) * apart_, c); });
    grid_.move(step_, 0);
  }

  /// The same for one row, which is so far beyond the next set's first.
  template <class Use>
  HWY_INLINE void take_one(index r, Use use) const {
    SLUICE_INDEPENDENT
    for (index c = 0; c < columns_; ++c)
      use(c, [&](std::size_t /*k*/) HWY_ATTR { return grid_.at(r, c); });
  }

 private:
  /// Four streams within a page defeat the processor's prefetcher, and so do the ends of rows.
  HWY_INLINE void prefetch_after(index c) const {
    const bool wraps = c + columns_ahead_ >= columns_;
    HWY_UNROLL(4)
    for (index k = 0; k != 4; ++k) {
      grid_.prefetch(rows_ahead_ + (wraps ? step_ : 0) + k * apart_,
                     c + columns_ahead_ - (wraps ? columns_ : 0));
    }
  }

  Grid grid_;
  index columns_;
  index apart_;
  index step_;
  index rows_ahead_;
  index columns_ahead_;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
