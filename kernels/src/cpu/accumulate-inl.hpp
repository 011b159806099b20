// The accumulate of the 1-, 2-, 3- and inf-norms and of sums, on vectors. States, merging and
// finishing are the reducers' own.
#if defined(SLUICE_CPU_ACCUMULATE_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_ACCUMULATE_INL
#undef SLUICE_CPU_ACCUMULATE_INL
#else
#define SLUICE_CPU_ACCUMULATE_INL
#endif

#include <sluice/reducers/choose.hpp>

#include "cpu/extremes-inl.hpp"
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
template <class F>
inline constexpr index sweep_length<float_sum<F, summand::product>> =
    sweep_length<float_sum<F, summand::value>>;

template <class Reducer>
inline constexpr index longest_batch = sweep_length<Reducer> * cpu_tuning::chain_length;

/// How many rows of this length a batch may have.
template <class Reducer>
HWY_INLINE index rows_in_batch(index columns) {
  if (columns <= sweep_length<Reducer>) return cpu_tuning::chain_length;
  return std::max<index>(1, cpu_tuning::chain_length / divide_up(columns, sweep_length<Reducer>));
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
    constexpr std::size_t few = is_complex_value<Value> ? 1 : 4;
    if (reducer_.seeks_smallest()) return key_of(extreme_of<true, few>(values, measure), values);
    if constexpr (is_complex_value<Value>) {
      if (const F square = largest_square_of(values); sum_of_powers<Value, 2>::is_safe(square))
        return reducer_.key_of(math::sqrt(square));
      return key_of(largest_with_care(values, measure), values);
    } else {
      return reducer_.key_of(largest_sum_of_parts(values));
    }
  }

  template <class Stored>
  HWY_INLINE void add(typename reducer::state& state, const batch<Value, Stored>& values) const {
    reducer_.settle(state, part_of(values));
  }

 private:
  /// `extreme` is the batch's, rounded, which a wide pattern may have to improve on.
  template <class Stored>
  [[nodiscard]] HWY_INLINE auto key_of(F extreme, const batch<Value, Stored>& values) const {
    if constexpr (is_complex_value<Value>) {
      if (reducer_.has_wide_patterns() && extreme != 0 && !__builtin_isnormal(extreme)) {
        auto best = reducer::neutral();
        for (index r = 0; r != values.rows; ++r) {
          const F* row = values.part(r, 0, 1, values.columns).data;
          for (index c = 0; c != values.columns; ++c)
            reducer::settle(best, reducer_.term({row[2 * c], row[2 * c + 1]}));
        }
        return best;
      }
    }
    return reducer_.key_of(extreme);
  }

  /// With no scale, so it may have left the range.
  static HWY_INLINE F largest_square_of(const batch<Value>& values) {
    return largest_of(values, [](complex_vec<F> z) HWY_ATTR {
      return hn::Abs(squared_moduli(z, splat(F{1})));  // a NaN may have a sign
    });
  }

  reducer reducer_;
};

/// The batches of a dot product are stored as products.
template <std::floating_point F, summand Term>
class accumulator<float_sum<F, Term>> {
  using reducer = float_sum<F, Term>;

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

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
