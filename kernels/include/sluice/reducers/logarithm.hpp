// log2 of a modulus, in two parts, so that it has full absolute precision over the whole range.
#pragma once

#include <sluice/reducers/values.hpp>

namespace sluice::detail {

// NOLINTBEGIN(modernize-use-std-numbers): kernels include no standard header
inline constexpr double ln_of_2 = 0.69314718055994531;
inline constexpr double log2_of_e = 1.4426950408889634;
// NOLINTEND(modernize-use-std-numbers)

/// The logarithm is `whole + fraction`. `whole` is a multiple of 1/2 and |fraction| <= 1/2.
/// NaN shows in `fraction`.
template <class F>
struct logarithm {
  /// Stands for the logarithm of infinity, and negated of zero, so that differences stay finite.
  static constexpr float unbounded = 0x1p24F;

  F whole;
  F fraction;
};

template <class F>
SLUICE_PORTABLE F difference(logarithm<F> a, logarithm<F> b) {
  return (a.whole - b.whole) + (a.fraction - b.fraction);
}

/// Mantissas are taken from [this, twice this), which centres their logarithms on zero.
template <class F>
inline constexpr scalar_of<F> lowest_mantissa = static_cast<scalar_of<F>>(0.70710678118654752);

/// For a normal x > 0.
template <class F>
SLUICE_PORTABLE logarithm<F> log_of_normal(F x) {
  using scalar = scalar_of<F>;
  const auto lowest = to_bits(scalar{lowest_mantissa<F>});
  const auto moved = to_bits(x) + (to_bits(scalar{1}) - lowest);
  const auto mantissa = (moved & ((bits_of<scalar>{1} << format<F>::mantissa) - 1)) + lowest;
  return {static_cast<F>(exponent_of(from_bits<F>(moved))),
          math::log2_near_one(from_bits<F>(mantissa))};
}

/// For a total that would be a normal F.
template <class F, class Wide = wide_of<F>>
SLUICE_PORTABLE logarithm<Wide> log_of_total(Wide x) {
  const auto whole = exponent_of(static_cast<F>(x) * F(2 * lowest_mantissa<F>));
  return {static_cast<Wide>(whole),
          math::log2_near_one(x * static_cast<Wide>(power_of_two<F>(-whole)))};
}

template <class F>
SLUICE_PORTABLE logarithm<F> with_special_cases(logarithm<F> ordinary, F largest) {
  const F unbounded(logarithm<F>::unbounded);
  const auto is_zero = largest == F(0);
  const auto is_infinite = largest == infinity<F>();
  const F fraction = math::select(is_in_range(largest), ordinary.fraction, largest);
  return {math::select(is_zero, -unbounded, math::select(is_infinite, unbounded, ordinary.whole)),
          math::select(either_holds(is_zero, is_infinite), F(0), fraction)};
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_modulus(F x) {
  using integer = like<F, int>;
  const F magnitude = math::abs(x);
  const integer raised = math::select(magnitude < F(format<F>::smallest_normal),
                                      integer(format<F>::mantissa), integer(0));
  const logarithm<F> scaled = log_of_normal(magnitude * power_of_two<F>(raised));
  return with_special_cases<F>({scaled.whole - static_cast<F>(raised), scaled.fraction}, magnitude);
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_modulus(complex_pair<F> z) {
  const F largest = largest_part(z);
  const auto exponent = modulus_scaling<F>::exponent_for(largest);
  const logarithm<F> square = log_of_normal(squared_modulus(z * power_of_two<F>(-exponent)));
  return with_special_cases<F>(
      {square.whole * F(0.5F) + static_cast<F>(exponent), square.fraction * F(0.5F)}, largest);
}

/// Whether x needs no scaling and is no special case, so that log_of_plain gives its logarithm.
template <class F>
SLUICE_PORTABLE auto has_plain_log(F x) {
  return both_hold(math::abs(x) >= F(format<F>::smallest_normal), is_in_range(math::abs(x)));
}
template <class F>
SLUICE_PORTABLE auto has_plain_log(complex_pair<F> z) {
  const F square = squared_modulus(z);
  return both_hold(square >= power_of_two<F>(-2 * modulus_scaling<F>::limit), is_in_range(square));
}

template <class F>
SLUICE_PORTABLE logarithm<F> log_of_plain(F x) {
  return log_of_normal(math::abs(x));
}
template <class F>
SLUICE_PORTABLE logarithm<F> log_of_plain(complex_pair<F> z) {
  const logarithm<F> square = log_of_normal(squared_modulus(z));
  return {square.whole * F(0.5F), square.fraction * F(0.5F)};
}

}  // namespace sluice::detail
