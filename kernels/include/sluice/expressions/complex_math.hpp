// Complex functions that are right over the whole range, and treat infinities as C's Annex G does.
// Kernels use this too, so it includes no standard header.
#pragma once

#include <sluice/expressions/libm.hpp>
#include <sluice/reducers/values.hpp>

namespace sluice::detail::math {

/// What a formula gives without regard to range. It has no branches, so loops over it vectorise.
template <class F>
struct attempt {
  complex_pair<F> value;
  bool is_right;
};

/// unit * 2^exponent, where the larger part of `unit` is in [1, 2) unless it is 0 or NaN. An
/// infinity is its direction, with an exponent that no finite number's can offset.
template <class F>
struct split_complex {
  complex_pair<F> unit;
  int exponent = 0;

  SLUICE_PORTABLE explicit split_complex(complex_pair<F> z) : unit(z) {
    const F largest = largest_part(z);
    if (largest == infinity<F>()) {
      unit = {copysign(static_cast<F>(abs(z.re) == largest), z.re),
              copysign(static_cast<F>(abs(z.im) == largest), z.im)};
      exponent = 8 * format<F>::bias;
    } else if (largest > 0) {
      exponent = ilogb(largest);
      unit = {ldexp(z.re, -exponent), ldexp(z.im, -exponent)};
    }
  }
};

template <class F>
SLUICE_PORTABLE complex_pair<F> ldexp(complex_pair<F> z, int n) {
  return {ldexp(z.re, n), ldexp(z.im, n)};
}

/// Whether |re| + |im|, which is NaN if either is, lies within these bounds.
template <class F>
SLUICE_PORTABLE bool has_size_within(complex_pair<F> z, F lowest, F highest) {
  const F size = abs(z.re) + abs(z.im);
  return both_hold(size >= lowest, size <= highest);
}

/// A real factor scales each part, so an infinite part does not make the other NaN.
template <class F>
SLUICE_PORTABLE attempt<F> try_times(complex_pair<F> a, complex_pair<F> b) {
  const bool has_real = either_holds(a.im == 0, b.im == 0);
  const F re = a.re * b.re - (has_real ? F{0} : a.im * b.im);
  const F own = a.im * b.re;
  const F other = a.re * b.im;
  const complex_pair<F> product{re, b.im == 0 ? own : a.im == 0 ? other : other + own};
  return {product, either_holds(has_real, has_size_within(product, 4 * format<F>::smallest_normal,
                                                          format<F>::largest))};
}

template <class F>
SLUICE_PORTABLE complex_pair<F> times(complex_pair<F> a, complex_pair<F> b) {
  if (const attempt<F> plain = try_times(a, b); plain.is_right) return plain.value;
  const split_complex<F> x(a);
  const split_complex<F> y(b);
  return ldexp(x.unit * y.unit, x.exponent + y.exponent);
}

/// Smith's method, which squares neither part.
template <class F>
SLUICE_PORTABLE attempt<F> try_quotient(complex_pair<F> a, complex_pair<F> b) {
  const F lowest = power_of_two<F>(-modulus_scaling<F>::limit);
  const F highest = power_of_two<F>(modulus_scaling<F>::limit);
  const bool is_real = b.im == 0;
  const bool in_range =
      both_hold(has_size_within(b, lowest, highest),
                either_holds(has_size_within(a, lowest, highest), both_hold(a.re == 0, a.im == 0)));
  const bool turns = abs(b.re) < abs(b.im);
  const complex_pair<F> x{turns ? a.im : a.re, turns ? -a.re : a.im};
  const complex_pair<F> y{turns ? b.im : b.re, turns ? -b.re : b.im};
  const F ratio = y.im / y.re;
  const F size = is_real ? b.re : y.re + y.im * ratio;
  return {{(is_real ? a.re : x.re + x.im * ratio) / size,
           (is_real ? a.im : x.im - x.re * ratio) / size},
          either_holds(is_real, in_range)};
}

template <class F>
SLUICE_PORTABLE complex_pair<F> quotient(complex_pair<F> a, complex_pair<F> b) {
  if (const attempt<F> plain = try_quotient(a, b); plain.is_right) return plain.value;
  if (largest_part(a) == infinity<F>() && largest_part(b) == infinity<F>())
    return {not_a_number<F>(), not_a_number<F>()};
  const split_complex<F> x(a);
  const split_complex<F> y(b);
  return ldexp(try_quotient(x.unit, y.unit).value, x.exponent - y.exponent);
}

template <class F>
SLUICE_PORTABLE complex_pair<F> exp(complex_pair<F> z) {
  if (z.im == 0) return {exp(z.re), z.im};
  if (abs(z.re) == infinity<F>() && !(abs(z.im) < infinity<F>()))
    return z.re < 0 ? complex_pair<F>{0, 0} : complex_pair<F>{z.re, not_a_number<F>()};
  // The parts may fit where the modulus does not, and subnormal ones must be rounded only once.
  const bool in_halves = abs(z.re) > static_cast<F>(format<F>::bias * 2 / 3);  // NOLINT(*division)
  const F first = exp(in_halves ? z.re / 2 : z.re);
  const F second = in_halves ? first : 1;
  return {first * cos(z.im) * second, first * sin(z.im) * second};
}

template <class F>
SLUICE_PORTABLE complex_pair<F> log(complex_pair<F> z) {
  const F large = largest_part(z);
  const F small = min(abs(z.re), abs(z.im));
  const F scale = large > format<F>::largest / 2       ? F{0.5}
                  : large < format<F>::smallest_normal ? 2 / format<F>::epsilon
                                                       : F{1};
  const bool near_one = large > F{0.5} && large < 2;
  return {near_one ? log1p((large - 1) * (large + 1) + small * small) / 2
                   : log(modulus(z * scale)) - log(scale),
          atan2(z.im, z.re)};
}

template <class F>
SLUICE_PORTABLE complex_pair<F> sqrt(complex_pair<F> z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (abs(z.im) == infinity<F>()) return {infinity<F>(), z.im};
  const int exponent = modulus_scaling<F>::exponent_for(largest_part(z));
  const complex_pair<F> scaled = z * power_of_two<F>(-exponent);
  const F root = sqrt((abs(scaled.re) + modulus(scaled)) / 2) * power_of_two<F>(exponent / 2);
  const F other = abs(z.im) / (2 * root);
  return {z.re >= 0 ? root : other, copysign(z.re >= 0 ? other : root, z.im)};
}

}  // namespace sluice::detail::math
