// What a reducer's finish returns: the bits of its results, so that reducers whose results differ
// only in type share a kernel.
#pragma once

#include <sluice/reducers/values.hpp>

namespace sluice::detail {

/// One element, from the lowest byte up.
struct outcome {
  u64 low;
  u64 high;
};

template <int Count>
struct outcomes {
  outcome item[Count];
};

/// How many results a reducer has.
template <class Reducer>
inline constexpr int results_of = 1;
template <class Reducer>
  requires requires { Reducer::results; }
inline constexpr int results_of<Reducer> = Reducer::results;

/// An integer of any width; the output keeps as many bytes as it has.
SLUICE_PORTABLE outcomes<1> outcome_of(u64 bits) { return {{{bits, 0}}}; }
SLUICE_PORTABLE outcomes<1> outcome_of(float x) { return outcome_of(u64{to_bits(x)}); }
SLUICE_PORTABLE outcomes<1> outcome_of(double x) { return outcome_of(to_bits(x)); }
SLUICE_PORTABLE outcomes<1> outcome_of(complex_pair<float> z) {
  return outcome_of(u64{to_bits(z.im)} << 32U | to_bits(z.re));
}
SLUICE_PORTABLE outcomes<1> outcome_of(complex_pair<double> z) {
  return {{{to_bits(z.re), to_bits(z.im)}}};
}

/// How a float that came from an element goes back into one.
enum class narrowing : unsigned char { none, to_float16, to_bfloat16 };

/// The bits of x as an element.
SLUICE_PORTABLE u32 narrowed(float x, narrowing half) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  // Each is one instruction, so doing both is cheaper than a branch.
  u32 as_float16;
  u32 as_bfloat16;
  asm("cvt.rn.f16x2.f32 %0, 0f00000000, %1;" : "=r"(as_float16) : "f"(x));
  asm("cvt.rn.bf16x2.f32 %0, 0f00000000, %1;" : "=r"(as_bfloat16) : "f"(x));
  const u32 as_half = half == narrowing::to_float16 ? as_float16 : as_bfloat16;
  return half == narrowing::none ? to_bits(x) : as_half;
#else
  return half == narrowing::to_float16    ? narrow_to_float16(x)
         : half == narrowing::to_bfloat16 ? narrow_to_bfloat16(x)
                                          : to_bits(x);
#endif
}

template <class Value>
SLUICE_PORTABLE outcomes<1> outcome_of(Value x, [[maybe_unused]] narrowing half) {
  if constexpr (is_same<Value, float>) {
    return outcome_of(u64{narrowed(x, half)});
  } else {
    return outcome_of(x);
  }
}

/// value * 2^exponent. `sensitivity` is scale_to's.
struct scaled_number {
  double value;
  int exponent = 0;
  double sensitivity = 1;
};

/// What a norm's reducer gives: the norm, the sum under its root, or a norm_divisor.
enum class ending : unsigned char { norm, sum, divisor };

/// x / norm = x * factor / norm_times_factor, where the last is a normal number even if the norm
/// is not. For a zero norm, and only then, both are -1.
template <class F>
struct norm_divisor {
  F factor;
  F norm_times_factor;

  [[nodiscard]] SLUICE_PORTABLE F divide(F x) const { return x * factor / norm_times_factor; }
  [[nodiscard]] SLUICE_PORTABLE complex_pair<F> divide(complex_pair<F> z) const {
    return {divide(z.re), divide(z.im)};
  }
};

template <class F>
SLUICE_PORTABLE outcomes<1> norm_outcome(scaled_number norm, ending form) {
  // The usual case, which is most of a short row's cost on a GPU.
  if (form != ending::divisor && norm.exponent == 0 && norm.value <= double{format<F>::largest})
    return outcome_of(static_cast<F>(norm.value));
  const F rounded = scale_to<F>(norm.value, norm.exponent, norm.sensitivity);
  if (form != ending::divisor) return outcome_of(rounded);
  constexpr int far = format<F>::bias - 1;
  const int shift = rounded < format<F>::smallest_normal ? far
                    : rounded >= format<F>::largest      ? -far
                                                         : 0;
  const auto shifted = static_cast<F>(math::ldexp(norm.value, norm.exponent + shift));
  return outcome_of(norm.value == 0 ? complex_pair<F>{-1, -1}
                                    : complex_pair<F>{power_of_two<F>(shift), shifted});
}

}  // namespace sluice::detail
