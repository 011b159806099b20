// A batch of values in memory, and the one loop that every reducer runs over it.
#if defined(SLUICE_CPU_BATCH_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_BATCH_INL
#undef SLUICE_CPU_BATCH_INL
#else
#define SLUICE_CPU_BATCH_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstring>
#include <sluice/arrays/elements.hpp>
#include <sluice/arrays/spaces.hpp>
#include <sluice/reducers/values.hpp>

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class F>
using tag = hn::ScalableTag<F>;
template <class F>
using vec = hn::Vec<tag<F>>;
template <class F>
inline constexpr index lanes = static_cast<index>(hn::MaxLanes(tag<F>{}));

template <class F>
HWY_INLINE vec<F> splat(F x) {
  return hn::Set(tag<F>{}, x);
}

template <class F>
struct complex_vec {
  vec<F> re;
  vec<F> im;
};

/// Marks values that are still to be subtracted from.
template <class F>
struct difference_of {
  F minuend;
};

template <class Stored>
inline constexpr bool is_difference = requires(Stored x) { x.minuend; };

template <class Stored>
struct difference_row {
  const Stored* first;
  const Stored* second;
};

/// Rows of consecutive values. Lengths and strides count values. Floats may be stored as halves.
template <class Value, class Stored = real_of<Value>>
struct batch {
  const Stored* data;
  index rows;
  index columns;
  index row_stride;
  const Stored* subtrahend = nullptr;
  index subtrahend_stride = 0;
  /// Whether the rows are streams, to be read side by side. They then hold whole sweeps.
  bool in_step = false;

  [[nodiscard]] HWY_INLINE auto row(index r) const {
    const Stored* first = data + r * row_stride * value_traits<Value>::parts;
    if constexpr (is_difference<Stored>) {
      return difference_row<Value>{&first->minuend, &subtrahend[r * subtrahend_stride].minuend};
    } else {
      return first;
    }
  }
};

template <half_precision Half>
HWY_INLINE vec<float> load_halves(const Half* first) {
  const tag<float> d;
  // Before AVX2, Highway's conversion turns infinity and NaN into finite values.
  if constexpr (std::is_same_v<Half, float16> && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) {
    const hn::Rebind<hwy::float16_t, tag<float>> halves;
    return hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(first)));
  } else {
    const hn::RebindToSigned<tag<float>> words;
    const hn::Rebind<std::uint16_t, tag<float>> halves;
    const auto raised = hn::ShiftLeft<16>(
        hn::PromoteTo(words, hn::LoadU(halves, reinterpret_cast<const std::uint16_t*>(first))));
    if constexpr (std::is_same_v<Half, bfloat16>) return hn::BitCast(d, raised);
    // As widen_float16 does. The shift keeps the sign, and the mask clears its copies.
    const vec<float> moved =
        hn::BitCast(d, hn::AndNot(hn::Set(words, 0x70000000), hn::ShiftRight<3>(raised)));
    const vec<float> scaled = moved * splat(0x1p112F);
    return hn::IfThenElse(hn::Abs(scaled) < splat(0x1p16F), scaled,
                          hn::Or(moved, splat(infinity<float>())));
  }
}

/// Loads are never aligned by peeling, so that the sums do not depend on the buffer's address.
template <class Value, class Stored>
HWY_INLINE auto load(const Stored* row, index column) {
  const tag<real_of<Value>> d;
  if constexpr (half_precision<Stored>) {
    return load_halves(row + column);
  } else if constexpr (value_traits<Value>::parts == 1) {
    return hn::LoadU(d, row + column);
  } else {
    complex_vec<real_of<Value>> z{};
    hn::LoadInterleaved2(d, row + 2 * column, z.re, z.im);
    return z;
  }
}

template <class Value>
HWY_INLINE vec<Value> load(difference_row<Value> row, index column) {
  return load<Value>(row.first, column) - load<Value>(row.second, column);
}

template <std::size_t Length, class F>
HWY_NOINLINE std::array<F, Length> padded_copy(difference_row<F> row, index count, F padding) {
  std::array<F, Length> padded;
  padded.fill(padding);
  for (index i = 0; i != count; ++i)
    padded[static_cast<std::size_t>(i)] = row.first[i] - row.second[i];
  return padded;
}

template <std::size_t Length, class Stored, class F>
HWY_NOINLINE std::array<Stored, Length> padded_copy(const Stored* first, index count, F padding) {
  std::array<Stored, Length> padded;
  padded.fill(padding);
  std::memcpy(padded.data(), first, static_cast<std::size_t>(count) * sizeof(Stored));
  return padded;
}

/// The last `count` values of a row, fewer than a vector's worth, with padding in the other lanes.
template <class Value, class Row, class F = real_of<Value>>
HWY_INLINE auto load_rest(Row row, index columns, index count, F padding) {
  constexpr index parts = value_traits<Value>::parts;
  if (HWY_UNLIKELY(columns < lanes<F>)) {
    return load<Value>(padded_copy<lanes<F> * parts>(row, count * parts, padding).data(), 0);
  }
  const auto seen = hn::FirstN(tag<F>{}, static_cast<std::size_t>(lanes<F> - count));
  const auto last = load<Value>(row, columns - lanes<F>);
  if constexpr (parts == 1) {
    return hn::IfThenElse(seen, splat(padding), last);
  } else {
    return complex_vec<F>{hn::IfThenElse(seen, splat(padding), last.re),
                          hn::IfThenElse(seen, splat(padding), last.im)};
  }
}

/// Folds a batch into Ways independent accumulators with `step(accumulator, vector)`, and joins
/// them pairwise. A row adds at most ceil(columns / (Ways * lanes)) steps to each.
template <std::size_t Ways, class Value, class Stored, class Accumulator, class Step, class Join>
HWY_INLINE Accumulator fold(const batch<Value, Stored>& values, real_of<Value> padding,
                            Accumulator start, Step step, Join join) {
  constexpr index width = lanes<real_of<Value>>;
  constexpr index stride = width * index{Ways};
  Accumulator ways[Ways];
  HWY_UNROLL(8)
  for (Accumulator& way : ways) way = start;
  const index columns = values.columns;
  for (index column = 0; Ways > 1 && values.in_step && column != columns; column += stride) {
    for (index r = 0; r != values.rows; ++r) {
      const auto row = values.row(r);
      HWY_UNROLL(8)
      for (std::size_t i = 0; i != Ways; ++i)
        ways[i] = step(ways[i], load<Value>(row, column + static_cast<index>(i) * width));
    }
  }
  for (index r = 0; (Ways == 1 || !values.in_step) && r != values.rows; ++r) {
    const auto row = values.row(r);
    index column = 0;
    while (column + stride <= columns) {
      HWY_UNROLL(8)
      for (Accumulator& way : ways) {
        way = step(way, load<Value>(row, column));
        column += width;
      }
    }
    HWY_UNROLL(8)
    for (std::size_t i = 0; i != Ways - 1; ++i) {
      if (column + width > columns) break;
      ways[i] = step(ways[i], load<Value>(row, column));
      column += width;
    }
    if (column != columns) {
      ways[Ways - 1] =
          step(ways[Ways - 1], load_rest<Value>(row, columns, columns - column, padding));
    }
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
