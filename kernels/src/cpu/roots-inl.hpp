// Roots of sums of powers that are safe or 0. They avoid the divider where that is quicker.
#if defined(SLUICE_CPU_ROOTS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_ROOTS_INL
#undef SLUICE_CPU_ROOTS_INL
#else
#define SLUICE_CPU_ROOTS_INL
#endif

#include "cpu/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Where lines are so short that the divider would set the pace. `turn` counts the vectors.
template <class F>
HWY_INLINE vec<F> many_square_roots(vec<F> x, [[maybe_unused]] index turn) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // For floats the divider takes every other turn. The two ways round alike.
  if (sizeof(F) == 8 || turn % 2 != 0) {
    vec<F> inverse = hn::Max(x, splat(format<F>::smallest_normal));
    // Highway has this estimate, of 14 bits, only for floats.
    if constexpr (sizeof(F) == 8) {
      inverse.raw = _mm512_maskz_rsqrt14_pd(0xff, inverse.raw);
    } else {
      inverse = hn::ApproximateReciprocalSqrt(inverse);
    }
    const vec<F> half = splat(F{1} / 2);
    vec<F> root = x * inverse;
    vec<F> slope = half * inverse;
    const vec<F> error = hn::NegMulAdd(root, slope, half);
    root = hn::MulAdd(root, error, root);
    slope = hn::MulAdd(slope, error, slope);
    if constexpr (sizeof(F) == 8) root = hn::MulAdd(hn::NegMulAdd(root, root, x), slope, root);
    return hn::MulAdd(hn::NegMulAdd(root, root, x), slope, root);
  }
#endif
  return hn::Sqrt(x);
}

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
      series<F, terms, cube_root_coefficient>(hn::NegMulAdd(rough, inverse, splat(F{1})));
  const vec<F> root = rough * factor;
  // That has half the digits, and a step of Newton's method gives the rest.
  return hn::MulAdd(hn::NegMulAdd(root * root, root, x), square * third * factor, root);
}

template <int Degree, class F>
HWY_INLINE vec<F> roots(vec<F> sums) {
  if constexpr (Degree == 3) return cube_roots<F>(sums);
  return Degree == 2 ? hn::Sqrt(sums) : sums;
}

template <int Degree, class F>
HWY_INLINE F root_of(F sum) {
  if constexpr (Degree == 3) return hn::GetLane(cube_roots<F>(splat(sum)));
  return Degree == 2 ? math::sqrt(sum) : sum;
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
