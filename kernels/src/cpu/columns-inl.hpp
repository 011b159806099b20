// Reduces each column of a block, for the reducers that work lane by lane. These are plain loops
// over independent columns, which the compiler vectorises without reordering any arithmetic.
#if defined(SLUICE_CPU_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_COLUMNS_INL
#undef SLUICE_CPU_COLUMNS_INL
#else
#define SLUICE_CPU_COLUMNS_INL
#endif

#include "cpu/batch-inl.hpp"
#include "cpu/kernels.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// A block's values, with their type. Stored is as in a batch.
template <class Value, class Stored = real_of<Value>>
struct grid {
  using element = if_else<is_complex_value<Value>, Value, Stored>;

  const element* first;
  index stride;

  explicit grid(const block& values, std::size_t operand = 0)
      : first(reinterpret_cast<const element*>(values.data[operand])),
        stride(values.row_stride[operand]) {}

  [[nodiscard]] HWY_INLINE Value at(index r, index c) const { return first[r * stride + c]; }
  HWY_INLINE void move(index rows, index columns) { first += rows * stride + columns; }

  /// Asks for the start of the four rows that will be needed soon. Four streams within a page
  /// defeat the processor's prefetcher, and on longer rows it needs a few lines to get going.
  HWY_INLINE void prefetch(index columns) const {
    constexpr index size = sizeof(element);
    const index bytes = std::min<index>(columns * size, 512);
    const index ahead = bytes <= 128 ? 32 : bytes < 512 ? 16 : 8;
    for (index r = ahead; r != ahead + 4; ++r) {
      const char* row = reinterpret_cast<const char*>(first) + r * stride * size;
      for (index byte = 0; byte < bytes; byte += 64) __builtin_prefetch(row + byte);
    }
  }
};

template <class Grid>
struct two_grids {
  Grid x;
  Grid y;

  explicit two_grids(const block& values) : x(values, 0), y(values, 1) {}

  HWY_INLINE void move(index rows, index columns) {
    x.move(rows, columns);
    y.move(rows, columns);
  }
  HWY_INLINE void prefetch(index columns) const {
    x.prefetch(columns);
    y.prefetch(columns);
  }
};

template <class Value>
struct grid<operand_pair<Value>, operand_pair<Value>> : two_grids<grid<Value>> {
  using two_grids<grid<Value>>::two_grids;

  [[nodiscard]] HWY_INLINE operand_pair<Value> at(index r, index c) const {
    return {this->x.at(r, c), this->y.at(r, c)};
  }
};

template <class Value, class Stored>
struct grid<Value, difference_of<Stored>> : two_grids<grid<Value, Stored>> {
  using two_grids<grid<Value, Stored>>::two_grids;

  [[nodiscard]] HWY_INLINE Value at(index r, index c) const {
    const Value a = this->x.at(r, c);
    const Value b = this->y.at(r, c);
    if constexpr (is_complex_value<Value>) {
      return {a.re - b.re, a.im - b.im};
    } else {
      return a - b;
    }
  }
};

/// Joins `term(value, column)` of every row into each column's part. Rows are joined in fours
/// first, which shortens the chains and spares loads and stores of the parts.
template <bool InFours = true, class Part, class Grid, class Term, class Join>
HWY_INLINE void sweep(Part* HWY_RESTRICT parts, Grid values, index rows, index columns, Term term,
                      Join join) {
  if constexpr (InFours) {
    for (; rows >= 4; rows -= 4, values.move(4, 0)) {
      values.prefetch(columns);
      for (index c = 0; c < columns; ++c) {
        parts[c] = join(parts[c], join(join(term(values.at(0, c), c), term(values.at(1, c), c)),
                                       join(term(values.at(2, c), c), term(values.at(3, c), c))));
      }
    }
  }
  for (; rows > 0; --rows, values.move(1, 0)) {
    for (index c = 0; c < columns; ++c) parts[c] = join(parts[c], term(values.at(0, c), c));
  }
}

/// Stores `count` results that are computed a vector at a time.
template <class F, class Compute>
HWY_INLINE void put_all(const result_sink::line& to, index count, Compute compute) {
  if (to.stride == index{sizeof(F)}) {
    F* HWY_RESTRICT out = reinterpret_cast<F*>(to.first);
    for (index c = 0; c < count; ++c) out[c] = compute(c);
  } else {
    for (index c = 0; c < count; ++c) *reinterpret_cast<F*>(to.first + c * to.stride) = compute(c);
  }
}

template <class Reducer, class Stored = real_of<typename Reducer::value_type>>
class column_loops {
 public:
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;

  static HWY_NOINLINE void join_rows(const Reducer& chosen, part* parts, const block& values) {
    const Reducer reducer = chosen;  // which no store to the parts can change
    for (index c = 0; c < values.columns; ++c) parts[c] = Reducer::neutral();
    sweep<!heavy<Reducer>>(
        parts, grid<value, Stored>(values), values.rows, values.columns,
        [=](value x, index /*column*/) HWY_ATTR { return reducer.term(x); },
        [](part a, part b) HWY_ATTR { return Reducer::join(a, b); });
  }

  /// The best key of each column, and the first row in logical order that has it.
  static HWY_NOINLINE void find_best(const Reducer& chosen, part* HWY_RESTRICT keys,
                                     part* HWY_RESTRICT rows, const block& values) {
    const Reducer reducer = chosen;
    if constexpr (std::is_floating_point_v<value>) {
      if (reducer.seeks_largest_magnitude()) {
        // Magnitudes are in the order of their keys, and take a quarter of the work to find.
        find_first_best(keys, rows, values, [](value x) HWY_ATTR {
          return math::min<part>(to_bits(math::abs(x)), format<value>::infinity_bits + 1);
        });
        for (index c = 0; c < values.columns; ++c)
          keys[c] = reducer.term(from_bits<value>(keys[c]));
        return;
      }
    }
    find_first_best(keys, rows, values, [=](value x) HWY_ATTR { return reducer.term(x); });
  }

  static void add_columns(const Reducer& reducer, const block& values, state* states) {
    HWY_ALIGN part parts[cpu_tuning::block_columns];
    if constexpr (needs_index<Reducer>) {
      HWY_ALIGN part rows[cpu_tuning::block_columns];
      find_best(reducer, parts, rows, values);
      for (index c = 0; c < values.columns; ++c) {
        const index position = values.first_index + static_cast<index>(rows[c]) * values.row_weight;
        states[c] = Reducer::merge(states[c], {parts[c], position});
      }
    } else {
      join_rows(reducer, parts, values);
      for (index c = 0; c < values.columns; ++c) reducer.settle(states[c], parts[c]);
    }
  }

 private:
  template <class Key>
  static HWY_INLINE void find_first_best(part* HWY_RESTRICT keys, part* HWY_RESTRICT rows,
                                         const block& values, Key key_of) {
    const index columns = values.columns;
    const index step = values.row_weight >= 0 ? 1 : -1;
    index r = step > 0 ? 0 : values.rows - 1;
    grid<value> typed(values);
    typed.move(r, 0);
    typed.stride *= step;
    for (index c = 0; c < columns; ++c) keys[c] = Reducer::neutral();
    for (index c = 0; c < columns; ++c) rows[c] = static_cast<part>(r);
    const auto take = [&]<index Rows>() HWY_ATTR {
      for (index c = 0; c < columns; ++c) {
        part best = keys[c];
        part row = rows[c];
        HWY_UNROLL(4)
        for (index k = 0; k != Rows; ++k) {
          const part key = key_of(typed.at(k, c));
          row = key > best ? static_cast<part>(r + k * step) : row;
          best = math::max(best, key);
        }
        keys[c] = best;
        rows[c] = row;
      }
      typed.move(Rows, 0);
      r += Rows * step;
    };
    index left = values.rows;
    for (; left >= 4; left -= 4) {
      typed.prefetch(columns);
      take.template operator()<4>();
    }
    for (; left != 0; --left) take.template operator()<1>();
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
