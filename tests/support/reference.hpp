// The right answers, in a type with more precision and range than any result.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <limits>
#include <sluice/ops/norm.hpp>
#include <vector>

namespace test {

using wide = long double;
static_assert(std::numeric_limits<wide>::digits >= 64, "the reference needs a wide long double");

/// Holds any element exactly.
using number = std::complex<wide>;

template <sluice::element T>
T to_element(const number& value) {
  if constexpr (sluice::detail::is_complex(sluice::dtype_of<T>)) {
    return static_cast<T>(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<float>(value.real());
  }
}

template <sluice::element T>
wide magnitude_of(const T& x) {
  if constexpr (sluice::detail::is_complex(sluice::dtype_of<T>)) {
    return std::hypot(wide{x.real()}, wide{x.imag()});
  } else {
    return std::abs(static_cast<wide>(x));
  }
}

wide reference_norm(const std::vector<wide>& magnitudes, double p);

/// The contract's bound: 32 eps x max(1, 1/|p|), plus one smallest subnormal. With `exact`, none.
template <class F>
testing::AssertionResult is_norm(const sluice::result<F>& actual, wide expected, double p,
                                 bool exact = false);

}  // namespace test
