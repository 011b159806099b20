// The one loop that every reducer runs over a batch.
#if defined(SLUICE_CPU_FOLD_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_FOLD_INL
#undef SLUICE_CPU_FOLD_INL
#else
#define SLUICE_CPU_FOLD_INL
#endif

#include <bit>

#include "cpu/batch-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Feeds a batch to Ways accumulators. A sweep gives each of them one vector.
///
/// Where there are masked loads, sweeps start up to two vectors before their row, so that no load
/// crosses a cache line. The bits of a sum still do not depend on the buffer's address. Take the
/// accumulators' lanes as one ring: moving the buffer turns every row by the same number of lanes,
/// and adding the ring's halves, again and again, pairs the same sums however it is turned. It is
/// turned by a multiple of Grain lanes.
template <std::size_t Ways, index Grain, class Value, class Stored, class Accumulator, class Step>
struct sweeper {
  using F = real_of<Value>;
  using row_type = decltype(batch<Value, Stored>{}.row(0));
  static constexpr index width = lanes<F>;
  static constexpr index stride = width * index{Ways};
  static constexpr bool aligns = Ways > 1 && has_masked_loads<Value, row_type>;

  Accumulator (&ways)[Ways];
  const batch<Value, Stored> values;
  F padding;
  Step step;

  HWY_INLINE void take_rows() {
    // g++ does not remove the loop by itself.
    if (__builtin_constant_p(values.rows) != 0 && values.rows == 1) return take_row(0);
    for (index r = 0; r != values.rows; ++r) take_row(r);
  }

  HWY_INLINE void take_streams() {
    constexpr auto streams = static_cast<std::size_t>(cpu_tuning::streams_of(is_paired<Stored>));
    row_type rows[streams];
    index leads[streams];
    index any_lead = 0;
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != streams; ++k) {
      rows[k] = values.row(static_cast<index>(k));
      any_lead |= leads[k] = lead_of(static_cast<index>(k));
    }
    const index edged_rows = any_lead != 0 ? values.rows : 0;
    for (index r = 0; r != edged_rows; ++r) take_first(values.row(r), lead_of(r));
    HWY_UNROLL(1)
    for (index column = any_lead != 0 ? stride : 0; column != values.columns; column += stride) {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i != Ways; ++i) {
        HWY_UNROLL(4)
        for (std::size_t k = 0; k != streams; ++k)
          ways[i] = step(ways[i], of_sweep(rows[k], column - leads[k], i));
      }
    }
    for (index r = 0; r != edged_rows; ++r)
      take_rest<std::min<std::size_t>(Ways, 2)>(values.row(r), values.columns - lead_of(r));
  }

 private:
  HWY_INLINE void take_row(index r) {
    const row_type row = values.row(r);
    const index last = values.columns - stride;
    index column = last < 0 ? 0 : -lead_of(r);
    if (column != 0) {
      take_first(row, -column);
      column += stride;
    }
    HWY_UNROLL(1)
    for (; column <= last; column += stride) take_whole<0>(row, column);
    if (column < values.columns) take_rest<Ways>(row, column);
  }

  static HWY_INLINE auto of_sweep(row_type row, index column, std::size_t way) {
    static_assert(Ways == 1 || Ways % 2 == 0);
    if constexpr (Ways == 1) return load<Value>(row, column);
    return load_unsorted<Value>(row, column, static_cast<index>(way));
  }

  [[nodiscard]] HWY_INLINE index lead_of(index r) const {
    if constexpr (!aligns) return 0;
    const auto first = static_cast<index>(std::bit_cast<std::uintptr_t>(values.data) / sizeof(F));
    return (first & (width - Grain)) + (r * values.row_stride & (width - 1));
  }

  template <std::size_t FirstWay>
  HWY_INLINE void take_whole(row_type row, index column) {
    HWY_UNROLL(8)
    for (std::size_t i = FirstWay; i != Ways; ++i)
      ways[i] = step(ways[i], of_sweep(row, column, i));
  }

  /// The sweep that starts before the row.
  HWY_INLINE void take_first(row_type row, index lead) {
    if constexpr (aligns) {
      const auto from = [](index lane) HWY_ATTR { return hn::Not(first_lanes<F>(lane)); };
      if (lead < width) {
        ways[0] = step(ways[0], load_lanes(row, -lead, from(lead), padding));
        ways[1] = step(ways[1], load<Value>(row, width - lead));
      } else {
        ways[1] = step(ways[1], load_lanes(row, width - lead, from(lead - width), padding));
      }
      take_whole<2>(row, -lead);
    }
  }

  /// What is left of the row, which is less than Count vectors.
  template <std::size_t Count>
  HWY_INLINE void take_rest(row_type row, index column) {
    const index left = values.columns - column;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i != Count; ++i) {
      const index done = static_cast<index>(i) * width;
      if (left < done + (aligns ? 1 : width)) break;
      if constexpr (aligns) {
        if (left < done + width) {
          const auto wanted = first_lanes<F>(left - done);
          ways[i] = step(ways[i], load_lanes(row, column + done, wanted, padding));
          continue;
        }
      }
      ways[i] = step(ways[i], load<Value>(row, column + done));
    }
    if constexpr (!aligns) {
      if (const index count = left & (width - 1); count != 0)
        ways[Ways - 1] =
            step(ways[Ways - 1], load_rest<Value>(row, values.columns, count, padding));
    }
  }
};

/// Folds a batch into Ways independent accumulators with `step(accumulator, vector)`, and joins
/// them by halves. A row adds at most ceil(columns / (Ways * lanes)) values to each lane.
template <std::size_t Ways, index Grain = 1, class Value, class Stored, class Accumulator,
          class Step, class Join>
HWY_INLINE Accumulator fold(const batch<Value, Stored>& values, real_of<Value> padding,
                            Accumulator start, Step step, Join join) {
  Accumulator ways[Ways];
  HWY_UNROLL(8)
  for (std::size_t i = 0; i != Ways; ++i) ways[i] = start;
  sweeper<Ways, Grain, Value, Stored, Accumulator, Step> feed{ways, values, padding, step};
  if (Ways > 1 && values.in_step) {
    feed.take_streams();
  } else {
    feed.take_rows();
  }
  HWY_UNROLL(8)
  for (std::size_t i = Ways - 1; i != 0; --i) {
    const std::size_t partner = i - std::bit_floor(i);
    ways[partner] = join(ways[partner], ways[i]);
  }
  return ways[0];
}

/// The sum over a batch of what `add(sum, vector)` adds.
template <std::size_t Ways, class Value, class Stored, class Add, class F = real_of<Value>>
HWY_INLINE F fold_sum(const batch<Value, Stored>& values, F padding, Add add) {
  const vec<F> sums = fold<Ways>(values, padding, splat(F{0}), add,
                                 [](vec<F> a, vec<F> b) HWY_ATTR { return a + b; });
  return hn::GetLane(hn::SumOfLanes(tag<F>{}, sums));
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
