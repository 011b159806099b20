// log2 of a modulus, in two parts, so that it has full absolute precision over the whole range.
#pragma once

#include <sluice/reducers/values.hpp>

namespace sluice::detail {

/// The logarithm is `whole + fraction`. `whole` is a multiple of 1/2 and |fraction| <= 1/2.
/// NaN shows in `fraction`.
template <class F>
struct logarithm {
  /// Stands for the logarithm of infinity, and negated of zero, so that differences stay finite.
  static constexpr F unbounded = 0x1p24;

  F whole;
  F fraction;
};

template <class F>
SLUICE_PORTABLE F difference(logarithm<F> a, logarithm<F> b) {
  return (a.whole - b.whole) + (a.fraction - b.fraction);
}

/// Mantissas are taken from [this, twice this), which centres their logarithms on zero.
template <class F>
inline constexpr F lowest_mantissa = static_cast<F>(0.70710678118654752);

/// For a normal x > 0.
template <class F>
SLUICE_PORTABLE logarithm<F> log_of_normal(F x) {
  using bits = typename format<F>::bits;
  const bits lowest = to_bits(F{lowest_mantissa<F>});
  const bits moved = to_bits(x) + (to_bits(F{1}) - lowest);
  const bits mantissa = (moved & ((bits{1} << format<F>::mantissa) - 1)) + lowest;
  return {static_cast<F>(exponent_of(from_bits<F>(moved))),
          math::log2_near_one(from_bits<F>(mantissa))};
}

template <class F>
SLUICE_PORTABLE logarithm<F> with_special_cases(logarithm<F> ordinary, F largest) {
  constexpr F unbounded = logarithm<F>::unbounded;
  const bool is_infinite = largest == infinity<F>();
  const F fraction = largest <= format<F>::largest ? ordinary.fraction : largest;
  return {largest == 0  ? -unbounded
          : is_infinite ? unbounded
                        : ordinary.whole,
          either_holds(largest == 0, is_infinite) ? 0 : fraction};
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_modulus(F x) {
  const F magnitude = math::abs(x);
  const int raised = magnitude < format<F>::smallest_normal ? format<F>::mantissa : 0;
  const logarithm<F> scaled = log_of_normal(magnitude * power_of_two<F>(raised));
  return with_special_cases<F>({scaled.whole - static_cast<F>(raised), scaled.fraction}, magnitude);
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_modulus(complex_pair<F> z) {
  const F largest = largest_part(z);
  const int exponent = modulus_scaling<F>::exponent_for(largest);
  const logarithm<F> square = log_of_normal(squared_modulus(z, power_of_two<F>(-exponent)));
  return with_special_cases<F>({square.whole / 2 + static_cast<F>(exponent), square.fraction / 2},
                               largest);
}

/// Whether x needs no scaling and is no special case, so that log_of_plain gives its logarithm.
template <class F>
SLUICE_PORTABLE bool has_plain_log(F x) {
  return both_hold(math::abs(x) >= format<F>::smallest_normal, math::abs(x) <= format<F>::largest);
}
template <class F>
SLUICE_PORTABLE bool has_plain_log(complex_pair<F> z) {
  const F square = squared_modulus(z, F{1});
  return both_hold(square >= power_of_two<F>(-2 * modulus_scaling<F>::limit),
                   square <= format<F>::largest);
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_of_plain(F x) {
  return log_of_normal(math::abs(x));
}
template <class F>
SLUICE_PORTABLE logarithm<F> log_of_plain(complex_pair<F> z) {
  const logarithm<F> square = log_of_normal(squared_modulus(z, F{1}));
  return {square.whole / 2, square.fraction / 2};
}

}  // namespace sluice::detail
