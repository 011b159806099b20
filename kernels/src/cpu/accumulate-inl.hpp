// The accumulate of the norms and of real sums, on vectors. States, merging and finishing are the
// reducers' own.
#if defined(SLUICE_CPU_ACCUMULATE_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_ACCUMULATE_INL
#undef SLUICE_CPU_ACCUMULATE_INL
#else
#define SLUICE_CPU_ACCUMULATE_INL
#endif

#include <sluice/reducers/choose.hpp>

#include "cpu/fold-inl.hpp"
#include "cpu/math-inl.hpp"
#include "cpu/quick_powers-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Feeds batches into a state. `ways` is the number of accumulators that it folds a batch into.
/// Most also give the `part_of` a batch that is a whole result, for put_parts.
template <class Reducer>
class accumulator;

/// The values that make one step of every accumulator.
template <class Reducer>
inline constexpr index sweep_length =
    index{accumulator<Reducer>::ways} * lanes<real_of<typename Reducer::value_type>>;

template <class Reducer>
inline constexpr index longest_batch = sweep_length<Reducer> * cpu_tuning::chain_length;

/// How many rows of this length a batch may have.
template <class Reducer>
HWY_INLINE index rows_in_batch(index columns) {
  if (columns <= sweep_length<Reducer>) return cpu_tuning::chain_length;
  return std::max<index>(1, cpu_tuning::chain_length / divide_up(columns, sweep_length<Reducer>));
}

/// The largest, or smallest, `measure` of a batch's values; NaN if any is.
template <bool Smallest, class Value, class Stored, class Measure, class F = real_of<Value>>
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
  constexpr std::size_t ways = value_traits<Value>::parts == 1 ? 4 : 1;
  const pair all = fold<ways>(values, padding, pair{splat(padding), splat(F{0})}, step, join);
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

/// The largest magnitude in each lane. As integers, magnitudes need no separate watch for NaN.
template <class Value, class Stored, class F = real_of<Value>>
HWY_INLINE words<F> largest_words_of(const batch<Value, Stored>& values) {
  const auto join = [](words<F> a, words<F> b) HWY_ATTR { return hn::Max(a, b); };
  const auto step = [&](words<F> way, auto x)
                        HWY_ATTR { return join(way, words_of<F>(sums_of_parts<F>(x))); };
  return fold<4>(values, F{0}, splat_word<F>(0), step, join);
}

template <class Value, class Stored>
HWY_INLINE auto largest_bits_of(const batch<Value, Stored>& values) {
  return hn::GetLane(hn::MaxOfLanes(word_tag<real_of<Value>>{}, largest_words_of(values)));
}

/// The largest |re| + |im|, which may have overflowed; NaN if any is.
template <class Value, class F = real_of<Value>>
HWY_INLINE F largest_sum_of_parts(const batch<Value>& values) {
  if constexpr (has_word_maximum<F>) {
    return std::bit_cast<F>(largest_bits_of(values));
  } else {
    return extreme_of<false>(values, [](auto z) HWY_ATTR { return sums_of_parts<F>(z); });
  }
}

// The rare paths take a copy of the batch, so that the usual one can keep its own in registers.

template <class Value, class Stored, class F = real_of<Value>>
HWY_NOINLINE F largest_part_of(const batch<Value, Stored> values) {
  if constexpr (has_word_maximum<Value>) {
    return std::bit_cast<F>(largest_bits_of(values));
  } else {
    return extreme_of<false>(values, [](auto x) HWY_ATTR { return largest_parts<F>(x); });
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

template <class Value, int Degree>
class accumulator<sum_of_powers<Value, Degree>> {
  using reducer = sum_of_powers<Value, Degree>;
  using F = real_of<Value>;
  static constexpr bool is_complex = value_traits<Value>::parts == 2;

 public:
  static constexpr std::size_t ways = is_complex ? 4 : 8;

  explicit accumulator(const reducer& /*chosen*/) {}

  template <class Stored>
  static HWY_INLINE F part_of(const batch<Value, Stored>& values) {
    return sum_of<false>(values, 1);
  }

  template <class Stored>
  HWY_INLINE void add(typename reducer::state& state, const batch<Value, Stored>& values) {
    if (HWY_UNLIKELY(after_zeros_) && is_all_zeros(values)) return;
    after_zeros_ = false;
    const F sum = state.exponent == 0 ? sum_of<false>(values, 1)
                                      : scaled_sum_of(values, reducer::scale(state));
    if (HWY_LIKELY(reducer::trusts(state, sum))) return state.sum.add(sum);
    after_zeros_ = sum == 0 && is_all_zeros(values);
    if (after_zeros_) return;
    if (reducer::rescale(state, largest_part_of(values)))
      state.sum.add(scaled_sum_of(values, reducer::scale(state)));
  }

 private:
  template <bool Scaled, class Stored>
  static HWY_INLINE F sum_of(const batch<Value, Stored>& values, F scale) {
    const vec<F> factor = splat(scale);
    const auto add_real = [=](vec<F> sum, vec<F> x) HWY_ATTR {
      if constexpr (Scaled) x = x * factor;
      return add_power<Degree>(sum, x);
    };
    if constexpr (!is_complex) {
      return fold_sum<ways>(values, F{0}, add_real);
    } else if constexpr (Degree == 2) {
      return fold_sum<2 * ways>(values.as_reals(), F{0}, add_real);
    } else {
      return fold_sum<ways>(values, F{0}, [=](vec<F> sum, complex_vec<F> z) HWY_ATTR {
        if constexpr (Scaled) z = {z.re * factor, z.im * factor};
        return add_power<Degree>(sum, z);
      });
    }
  }

  template <class Stored>
  static HWY_NOINLINE F scaled_sum_of(const batch<Value, Stored> values, F scale) {
    return sum_of<true>(values, scale);
  }

  // A sum of zero may be underflow, so it does not show that a batch is all zeros.
  // Zeros come in stretches: after one such batch, that is looked at first.
  bool after_zeros_ = false;
};

template <class Value>
class accumulator<extreme_modulus<Value>> {
  using reducer = extreme_modulus<Value>;
  using F = real_of<Value>;

 public:
  static constexpr std::size_t ways = 16;  // nothing is rounded, so this only sizes the batches

  explicit accumulator(const reducer& chosen) : reducer_(chosen) {}

  template <class Stored>
  [[nodiscard]] HWY_INLINE auto part_of(const batch<Value, Stored>& values) const {
    const auto measure = [](auto x) HWY_ATTR { return moduli<F>(x); };
    if (reducer_.seeks_smallest()) return reducer_.key_of(extreme_of<true>(values, measure));
    if constexpr (is_complex_value<Value>) {
      if (const F square = largest_square_of(values); sum_of_powers<Value, 2>::is_safe(square))
        return reducer_.key_of(math::sqrt(square));
    }
    if constexpr (has_word_maximum<Value>) {
      return static_cast<typename reducer::part>(largest_bits_of(values));
    } else {
      return reducer_.key_of(extreme_of<false>(values, measure));
    }
  }

  template <class Stored>
  HWY_INLINE void add(typename reducer::state& state, const batch<Value, Stored>& values) const {
    reducer_.settle(state, part_of(values));
  }

 private:
  /// With no scale, so it may have left the range.
  static HWY_INLINE F largest_square_of(const batch<Value>& values) {
    return extreme_of<false>(
        values, [](complex_vec<F> z) HWY_ATTR { return squared_moduli(z, splat(F{1})); });
  }

  reducer reducer_;
};

template <std::floating_point F>
class accumulator<float_sum<F, summand::value>> {
  using reducer = float_sum<F, summand::value>;

 public:
  static constexpr std::size_t ways = 8;

  explicit accumulator(const reducer& /*chosen*/) {}

  template <class Stored>
  static HWY_INLINE F part_of(const batch<F, Stored>& values) {
    return fold_sum<ways>(values, F{0}, [](vec<F> sum, vec<F> x) HWY_ATTR { return sum + x; });
  }

  template <class Stored>
  static HWY_INLINE void add(typename reducer::state& state, const batch<F, Stored>& values) {
    reducer::settle(state, part_of(values));
  }
};

template <class F>
class accumulator<float_sum<complex_pair<F>, summand::value>> {
  using reducer = float_sum<complex_pair<F>, summand::value>;

 public:
  static constexpr std::size_t ways = 4;

  explicit accumulator(const reducer& /*chosen*/) {}

  /// Real parts stay in the even lanes.
  static HWY_INLINE complex_pair<F> part_of(const batch<complex_pair<F>>& values) {
    if constexpr (lanes<F> > 1) {
      const auto add = [](vec<F> a, vec<F> b) HWY_ATTR { return a + b; };
      return sum_of_pairs(tag<F>{},
                          fold<2 * ways, 2>(values.as_reals(), F{0}, splat(F{0}), add, add));
    } else {
      const auto all = fold<ways>(values, F{0}, complex_vec<F>{}, std::plus{}, std::plus{});
      return {hn::GetLane(all.re), hn::GetLane(all.im)};
    }
  }

  static HWY_INLINE void add(typename reducer::state& state, const batch<complex_pair<F>>& values) {
    reducer::settle(state, part_of(values));
  }
};

/// real_power's `term` and `dominant`.
template <class Value>
class power_terms {
  using F = real_of<Value>;
  static constexpr int ceiling = real_power<Value>::ceiling_exponent;

 public:
  HWY_INLINE explicit power_terms(const real_power<Value>& reducer)
      : high_(splat(reducer.p_high())),
        low_(splat(reducer.p_low())),
        direction_(splat(reducer.p_high() > 0 ? F{1} : F{-1})) {}

  [[nodiscard]] HWY_INLINE vec<F> relative(log_vec<F> logs, log_vec<F> base) const {
    constexpr F negligible = -120;
    const vec<F> wholes = logs.whole - base.whole;
    const vec<F> fractions = logs.fraction - base.fraction;
    const vec<F> distance = wholes + fractions;
    const vec<F> exponent = high_ * distance;
    const nearest_integer<F> whole(exponent);
    vec<F> rest = hn::MulSub(high_, distance, whole.value());
    rest = hn::MulAdd(high_, (wholes - distance) + fractions, rest);
    if constexpr (sizeof(F) == 4) rest = hn::MulAdd(low_, distance, rest);
    return hn::IfThenElse(exponent > splat(F{ceiling}), splat(power_of_two<F>(ceiling)),
                          hn::IfThenZeroElse(exponent < splat(negligible), whole.exp2_with(rest)));
  }

  [[nodiscard]] HWY_INLINE log_vec<F> dominant(log_vec<F> a, log_vec<F> b) const {
    const auto b_leads =
        ((b.whole - a.whole) + (b.fraction - a.fraction)) * direction_ > splat(F{0});
    return {hn::IfThenElse(b_leads, b.whole, a.whole),
            hn::IfThenElse(b_leads, b.fraction, a.fraction)};
  }

 private:
  vec<F> high_;
  vec<F> low_;
  vec<F> direction_;
};

template <class Value>
class accumulator<real_power<Value>> {
  using reducer = real_power<Value>;
  using F = real_of<Value>;

 public:
  static constexpr std::size_t ways = 1;  // a term is long enough to hide the addition

  explicit accumulator(const reducer& chosen) : reducer_(chosen) {}

  HWY_NOINLINE void add(typename reducer::state& state, const batch<Value>& values) const {
    if constexpr (std::is_same_v<Value, float>) {
      if (quick_powers::takes(reducer_) && quick_powers(reducer_).add(state, values)) return;
    }
    add_with_care(state, values);
  }

 private:
  /// Logarithms and powers have a loop each, which lets the processor overlap more of their steps.
  HWY_NOINLINE void add_with_care(typename reducer::state& state,
                                  const batch<Value>& values) const {
    log_vec<F> room[cpu_tuning::chain_length];
    const auto keep = [](log_vec<F>* next, auto x) HWY_ATTR {
      *next = log_moduli<F>(x);
      return next + 1;
    };
    const log_list logs{room, fold<ways>(values, reducer_.padding(), +room, keep,
                                         [](log_vec<F>* only, log_vec<F>*) { return only; })};
    if (state.sum.high != 0) {
      const F sum = sum_of(logs, reducer_.reference(state.leader));
      if (HWY_LIKELY(!reducer::needs_new_leader(sum))) return state.sum.add(sum);
    }
    reducer_.follow(state, leader_of(logs, state.leader));
    state.sum.add(sum_of(logs, reducer_.reference(state.leader)));
  }

  struct log_list {
    const log_vec<F>* first;
    const log_vec<F>* end;
  };

  [[nodiscard]] HWY_INLINE F sum_of(log_list logs, logarithm<F> base) const {
    const power_terms<Value> terms(reducer_);
    const log_vec<F> bases{splat(base.whole), splat(base.fraction)};
    vec<F> sum = splat(F{0});
    for (const log_vec<F>* each = logs.first; each != logs.end; ++each)
      sum = sum + terms.relative(*each, bases);
    return hn::GetLane(hn::SumOfLanes(tag<F>{}, sum));
  }

  [[nodiscard]] HWY_INLINE logarithm<F> leader_of(log_list logs, logarithm<F> leader) const {
    const power_terms<Value> terms(reducer_);
    log_vec<F> best{splat(leader.whole), splat(leader.fraction)};
    for (const log_vec<F>* each = logs.first; each != logs.end; ++each)
      best = terms.dominant(best, *each);
    std::array<F, lanes<F>> wholes{};
    std::array<F, lanes<F>> fractions{};
    hn::StoreU(best.whole, tag<F>{}, wholes.data());
    hn::StoreU(best.fraction, tag<F>{}, fractions.data());
    for (std::size_t i = 0; i != wholes.size(); ++i) {
      leader = reducer_.dominant(leader, {wholes[i], fractions[i]});
    }
    return leader;
  }

  reducer reducer_;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
