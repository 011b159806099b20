// The loops of the reducers that work lane by lane. They are plain loops over independent columns,
// which the compiler vectorises for each instruction set without reordering any arithmetic.
#if defined(SLUICE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LANES_INL
#undef SLUICE_CPU_LANES_INL
#else
#define SLUICE_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include "cpu/kernels.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// A block's values, with their type.
template <class Value>
struct grid {
  const Value* first;
  index stride;

  explicit grid(const block& values, std::size_t operand = 0)
      : first(reinterpret_cast<const Value*>(values.data[operand])),
        stride(values.row_stride[operand]) {}

  [[nodiscard]] HWY_INLINE Value at(index r, index c) const { return first[r * stride + c]; }
  HWY_INLINE void move(index rows, index columns) { first += rows * stride + columns; }
  HWY_INLINE void fold_into_rows_of(index width) { stride = width; }
};

template <class Value>
struct grid<operand_pair<Value>> {
  grid<Value> x;
  grid<Value> y;

  explicit grid(const block& values) : x(values, 0), y(values, 1) {}

  [[nodiscard]] HWY_INLINE operand_pair<Value> at(index r, index c) const {
    return {x.at(r, c), y.at(r, c)};
  }
  HWY_INLINE void move(index rows, index columns) {
    x.move(rows, columns);
    y.move(rows, columns);
  }
  HWY_INLINE void fold_into_rows_of(index width) { x.stride = y.stride = width; }
};

/// Joins `term(value, column)` of every row into each column's part. Rows are joined in fours
/// first, which shortens the chains and spares loads and stores of the parts.
template <bool InFours = true, class Part, class Value, class Term, class Join>
HWY_INLINE void sweep(Part* HWY_RESTRICT parts, grid<Value> values, index rows, index columns,
                      Term term, Join join) {
  if constexpr (InFours) {
    for (; rows >= 4; rows -= 4, values.move(4, 0)) {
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

template <class Reducer>
class lane_loops {
 public:
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;

  /// A run is folded into rows this wide at most.
  static constexpr index widest = std::min<index>(256, 1024 / sizeof(part));

  static HWY_NOINLINE void join_rows(const Reducer& chosen, part* parts, const grid<value>& values,
                                     index rows, index columns) {
    const Reducer reducer = chosen;  // which no store to the parts can change
    sweep<!heavy<Reducer>>(
        parts, values, rows, columns,
        [=](value x, index /*column*/) HWY_ATTR { return reducer.term(x); },
        [](part a, part b) HWY_ATTR { return Reducer::join(a, b); });
  }

  static HWY_INLINE void clear(part* parts, index count) {
    for (index c = 0; c < count; ++c) parts[c] = Reducer::neutral();
  }

  static void add_columns(const Reducer& reducer, const block& values, state* states) {
    HWY_ALIGN part parts[cpu_tuning::block_columns];
    const grid<value> typed(values);
    clear(parts, values.columns);
    join_rows(reducer, parts, typed, values.rows, values.columns);
    for (index c = 0; c < values.columns; ++c) {
      if constexpr (needs_index<Reducer>) {
        search(reducer, states[c], parts[c], typed, c, values.rows, values.first_index,
               values.row_weight);
      } else {
        reducer.settle(states[c], parts[c]);
      }
    }
  }

  static void add_all(const Reducer& reducer, const block& values, state& into) {
    grid<value> typed(values);
    constexpr index most_rows = cpu_tuning::block_rows;
    if (values.rows > 1 && values.columns <= widest) {
      for (index r = 0; r < values.rows; r += most_rows, typed.move(most_rows, 0)) {
        add_batch(
            reducer, into, typed, std::min(most_rows, values.rows - r), values.columns, 0,
            {values.first_index + r * values.row_weight, values.row_weight, values.column_weight});
      }
      return;
    }
    // Few values are not worth clearing and joining many parts for.
    const int shift =
        std::clamp<int>(static_cast<int>(std::bit_width(static_cast<u64>(values.columns))) - 4, 3,
                        std::countr_zero(u64{widest}));
    const index width = index{1} << shift;
    for (index r = 0; r != values.rows; ++r, typed.move(1, 0)) {
      grid<value> run = typed;
      run.fold_into_rows_of(width);
      for (index done = 0; done < values.columns;
           done += most_rows * width, run.move(most_rows, 0)) {
        const index count = std::min(most_rows * width, values.columns - done);
        add_batch(reducer, into, run, count >> shift, width, count & (width - 1),
                  {values.first_index + r * values.row_weight + done * values.column_weight,
                   width * values.column_weight, values.column_weight});
      }
    }
  }

 private:
  struct weights {
    index first;
    index row;
    index column;
  };

  /// The rows are followed by one of `rest` values.
  static HWY_INLINE void add_batch(const Reducer& reducer, state& into, const grid<value>& values,
                                   index rows, index columns, index rest, weights logical) {
    HWY_ALIGN part parts[widest];
    clear(parts, columns);
    join_rows(reducer, parts, values, rows, columns);
    if (rest != 0) {
      grid<value> last = values;
      last.move(rows, 0);
      join_rows(reducer, parts, last, 1, rest);
    }
    if constexpr (needs_index<Reducer>) {
      part best = 0;
      for (index c = 0; c < columns; ++c) best = Reducer::join(best, parts[c]);
      if (best < into.key) return;
      for (index c = 0; c < columns; ++c) {
        if (parts[c] != best) continue;
        search(reducer, into, best, values, c, rows + (c < rest ? 1 : 0),
               logical.first + c * logical.column, logical.row);
      }
    } else {
      for (index left = columns; left > 1;) {
        const index half = left / 2;
        left -= half;
        join_into(parts, parts + left, half);
      }
      reducer.settle(into, parts[0]);
    }
  }

  static HWY_INLINE void join_into(part* HWY_RESTRICT parts, const part* HWY_RESTRICT others,
                                   index count) {
    for (index c = 0; c < count; ++c) parts[c] = Reducer::join(parts[c], others[c]);
  }

  /// Looks down a column for its best key, in logical order, for as long as a find would win.
  static HWY_INLINE void search(const Reducer& reducer, state& into, part key,
                                const grid<value>& values, index column, index rows,
                                index first_index, index weight) {
    for (index i = 0; i != rows; ++i) {
      const index r = weight >= 0 ? i : rows - 1 - i;
      const state candidate{key, first_index + r * weight};
      if (!Reducer::beats(candidate, into)) return;
      if (reducer.term(values.at(r, column)) == key) into = candidate;
    }
  }
};

template <class Reducer>
class lane_kernel final : public cpu_kernel<lane_kernel<Reducer>, Reducer> {
  using loops = lane_loops<Reducer>;
  using state = typename Reducer::state;

 public:
  using cpu_kernel<lane_kernel, Reducer>::cpu_kernel;

  void add_all(const block& values, void* into) const override {
    loops::add_all(this->reducer, values, *static_cast<state*>(into));
  }
  void add_columns(const block& values, void* states) const override {
    loops::add_columns(this->reducer, values, static_cast<state*>(states));
  }

  void finish_columns(const block& values, void* states, const result_sink& to) const override {
    using part = typename Reducer::part;
    // A short sum of reals is its own result.
    if constexpr (requires { this->reducer.divisor; } && std::is_floating_point_v<part>) {
      if (to.repeats == 1) {
        HWY_ALIGN part parts[cpu_tuning::block_columns];
        loops::clear(parts, values.columns);
        loops::join_rows(this->reducer, parts, grid<typename loops::value>(values), values.rows,
                         values.columns);
        const auto divisor = static_cast<part>(this->reducer.divisor);
        put_all<part>(to.lines[0], values.columns,
                      [&](index c) HWY_ATTR { return parts[c] / divisor; });
        return;
      }
    }
    cpu_reducer::finish_columns(values, states, to);
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
