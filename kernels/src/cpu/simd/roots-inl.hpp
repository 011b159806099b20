// Cube roots of a vector of sums that are safe or 0.
#if defined(SLUICE_CPU_ROOTS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_ROOTS_INL
#undef SLUICE_CPU_ROOTS_INL
#else
#define SLUICE_CPU_ROOTS_INL
#endif

#include "cpu/simd/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// (1 - e)^(-2/3) = the sum of this * e^i
constexpr double cube_root_coefficient(int i) {
  return i == 0 ? 1 : cube_root_coefficient(i - 1) * (3 * i - 1) / (3 * i);
}

template <class F>
HWY_INLINE vec<F> cube_roots(vec<F> x) {
  // Bits are nearly a logarithm, so minus a third of them is within 3.5% of x^(-1/3). They are
  // divided as the mantissa of a whole number.
  constexpr int shift = 8 * sizeof(F) - format<F>::mantissa;
  constexpr F whole = 1 / format<F>::epsilon;
  constexpr F offset = (whole + (format<F>::bias - F{1} / 20) * whole / (1 << shift)) * 4 / 3;
  const vec<F> bits = hn::Or(
      splat(whole), hn::BitCast(tag<F>{}, hn::ShiftRight<shift>(hn::BitCast(bits_tag<F>{}, x))));
  const vec<F> third = splat(F{1} / 3);
  const vec<F> inverse = hn::BitCast(
      tag<F>{}, hn::ShiftLeft<shift>(words_of<F>(hn::NegMulAdd(bits, third, splat(offset)))));

  const vec<F> square = inverse * inverse;
  const vec<F> rough = x * square;
  constexpr int terms = sizeof(F) == 4 ? 4 : 10;
  const vec<F> factor =
      power_series<F, terms, cube_root_coefficient>(hn::NegMulAdd(rough, inverse, splat(F{1})));
  const vec<F> root = rough * factor;
  // That has half the digits, and a step of Newton's method gives the rest.
  return hn::MulAdd(hn::NegMulAdd(root * root, root, x), square * third * factor, root);
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
