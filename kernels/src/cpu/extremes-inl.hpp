// The largest and smallest magnitudes in a batch.
#if defined(SLUICE_CPU_EXTREMES_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_EXTREMES_INL
#undef SLUICE_CPU_EXTREMES_INL
#else
#define SLUICE_CPU_EXTREMES_INL
#endif

#include <limits>

#include "cpu/fold-inl.hpp"
#include "cpu/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// The largest, or smallest, `measure` of a batch's values; NaN if any is.
template <bool Smallest, std::size_t Ways, class Value, class Stored, class Measure,
          class F = real_of<Value>>
HWY_INLINE F extreme_of(const batch<Value, Stored>& values, Measure measure) {
  // Min and Max drop NaN on some machines. A sum of magnitudes is NaN only if one of them is.
  struct pair {
    vec<F> best;
    vec<F> sum;
  };
  const auto join = [](pair a, pair b) HWY_ATTR {
    return pair{Smallest ? hn::Min(a.best, b.best) : hn::Max(a.best, b.best), a.sum + b.sum};
  };
  const auto step = [&](pair way, auto x) HWY_ATTR {
    const vec<F> magnitude = measure(x);
    return join(way, {magnitude, magnitude});
  };
  const tag<F> d;
  const F padding = Smallest ? infinity<F>() : 0;
  const pair all = fold<Ways>(values, padding, pair{splat(padding), splat(F{0})}, step, join);
  if (!hn::AllFalse(d, hn::IsNaN(all.sum))) return std::numeric_limits<F>::quiet_NaN();
  // Highway's emulated MinOfLanes starts from the largest finite value.
  if (Smallest && hn::AllTrue(d, all.best == splat(padding))) return padding;
  return hn::GetLane(Smallest ? hn::MinOfLanes(d, all.best) : hn::MaxOfLanes(d, all.best));
}

/// Before AVX-512 there is no maximum of 64-bit integers.
template <class Value>
inline constexpr bool has_word_maximum =
    std::is_same_v<Value, float> ||
    (std::is_same_v<Value, double> && HWY_ARCH_X86 != 0 && HWY_TARGET <= HWY_AVX3);

template <class F>
struct summing_parts {
  HWY_INLINE vec<F> operator()(auto x) const { return sums_of_parts<F>(x); }
};

/// The largest `measure` in each lane. As integers, magnitudes need no separate watch for NaN.
template <class Value, class Stored, class F = real_of<Value>, class Measure = summing_parts<F>>
HWY_INLINE words<F> largest_words_of(const batch<Value, Stored>& values, Measure measure = {}) {
  const auto join = [](words<F> a, words<F> b) HWY_ATTR { return in_register(hn::Max(a, b)); };
  const auto step = [&](words<F> way, auto x)
                        HWY_ATTR { return join(way, words_of<F>(measure(x))); };
  return fold<4>(values, F{0}, splat_word<F>(0), step, join);
}

// The rare paths take a copy of the batch, so that the usual one can keep its own in registers.

template <class Value, class Stored, class Measure, class F = real_of<Value>>
HWY_NOINLINE F largest_with_care(const batch<Value, Stored> values, Measure measure) {
  return extreme_of<false, 1>(values, measure);
}

/// The largest `measure` of a batch's values, which must have no sign; NaN if any is.
template <class Value, class Stored, class Measure, class F = real_of<Value>>
HWY_INLINE F largest_of(const batch<Value, Stored>& values, Measure measure) {
  [[maybe_unused]] constexpr std::size_t ways = is_complex_value<Value> ? 2 : 4;
  if constexpr (has_word_maximum<F>) {
    const words<F> best = largest_words_of(values, measure);
    return std::bit_cast<F>(hn::GetLane(hn::MaxOfLanes(word_tag<F>{}, best)));
  } else if constexpr (lanes<F> == 1) {
    return extreme_of<false, ways>(values, measure);
  } else {
    // Max may drop NaN, but the upper halves of doubles show it, at less cost than a sum would.
    const hn::Repartition<std::int32_t, tag<F>> halves;
    struct pair {
      vec<F> best;
      hn::Vec<decltype(halves)> tops;
    };
    const auto join = [](pair a, pair b) HWY_ATTR {
      return pair{hn::Max(a.best, b.best), in_register(hn::Max(a.tops, b.tops))};
    };
    const auto step = [&](pair way, auto x) HWY_ATTR {
      const vec<F> magnitude = measure(x);
      return join(way, {magnitude, hn::BitCast(halves, magnitude)});
    };
    const tag<F> d;
    const pair all = fold<ways>(values, F{0}, pair{splat(F{0}), hn::Zero(halves)}, step, join);
    if (HWY_UNLIKELY(!hn::AllTrue(d, hn::BitCast(d, all.tops) < splat(infinity<F>()))))
      return largest_with_care(values, measure);
    return hn::GetLane(hn::MaxOfLanes(d, all.best));
  }
}

/// Of a complex value, |re| + |im|, which may have overflowed.
template <class Value, class Stored, class F = real_of<Value>>
HWY_INLINE F largest_sum_of_parts(const batch<Value, Stored>& values) {
  return largest_of(values, summing_parts<F>{});
}

template <class Value, class Stored, class F = real_of<Value>>
HWY_NOINLINE F largest_part_of(const batch<Value, Stored> values) {
  if constexpr (is_complex_value<Value>) {
    return extreme_of<false, 1>(values, [](auto z) HWY_ATTR { return largest_parts<F>(z); });
  } else {
    return largest_sum_of_parts(values);
  }
}

template <class Value, class Stored, class F = real_of<Value>>
HWY_NOINLINE bool is_all_zeros(const batch<Value, Stored> values) {
  const auto join = [](vec<F> a, vec<F> b) HWY_ATTR { return hn::Or(a, b); };
  const auto step = [&](vec<F> way, auto x) HWY_ATTR {
    if constexpr (value_traits<Value>::parts == 1) {
      return join(way, x);
    } else {
      return join(way, join(x.re, x.im));
    }
  };
  const vec<F> any_bits = fold<4>(values, F{0}, splat(F{0}), step, join);
  return hn::AllTrue(tag<F>{}, any_bits == splat(F{0}));
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
