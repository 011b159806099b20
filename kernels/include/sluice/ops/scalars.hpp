// Scalars as arguments. Whatever depends on a NaN or on rounding is done in the library, where the
// caller's compiler options cannot change it.
#pragma once

#include <cstring>
#include <limits>
#include <sluice/backend.hpp>

namespace sluice::detail {

template <class Value>
concept scalar = accepts<signature<is::number>, mp::mp_list<Value>>::value;

/// How to read such an element. A bool from another language may be any byte.
template <class T>
using stored_as = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

/// It holds any scalar.
using exact_number = std::complex<long double>;

template <scalar Value>
exact_number exactly(const Value& value) noexcept {
  if constexpr (requires { Value::value; }) {
    return detail::exactly(Value::value);
  } else if constexpr (half_precision<Value>) {
    return static_cast<float>(value);
  } else if constexpr (real_number<Value>) {
    return static_cast<long double>(value);
  } else {
    return exact_number(value);
  }
}

/// A floating-point type rounds once, and an integer type must hold the value. A real type takes
/// the real part.
[[nodiscard]] result<raw_value> to_element(std::string_view operation, const exact_number& value,
                                           dtype type) noexcept;

template <class T>
raw_value raw_value_of(const T& value) noexcept {
  raw_value raw;
  std::memcpy(raw.bytes.data(), &value, sizeof value);
  return raw;
}

[[nodiscard]] float nearest_float(double x) noexcept;

/// Whether a cast to the floating type F is sure to change nothing.
template <class F, class Value>
constexpr bool fits_exactly([[maybe_unused]] Value x) noexcept {
  if constexpr (std::integral<Value>) {
    return __int128_t{x} >= -(1 << 24) && __int128_t{x} <= 1 << 24;
  } else {
    return std::floating_point<Value> && sizeof(Value) <= sizeof(F);
  }
}

/// The same as `to_element` above, and quicker for the usual types.
template <element T, scalar Value>
result<raw_value> to_element(std::string_view operation, const Value& value) {
  static_assert(is_complex(dtype_of<T>) || real_number<Value>,
                "a complex value does not fit a real array; pass its real part");
  if constexpr (std::is_same_v<T, Value>) {
    return raw_value_of(value);
  } else if constexpr (std::is_same_v<T, float> && std::is_same_v<Value, double>) {
    return raw_value_of(nearest_float(value));
  } else {
    if constexpr (std::integral<T> && std::integral<Value>) {
      using limits = std::numeric_limits<T>;
      if (__int128_t{value} >= limits::min() && __int128_t{value} <= limits::max())
        return raw_value_of(static_cast<T>(value));
    } else if constexpr (std::floating_point<T> && std::is_arithmetic_v<Value>) {
      if (fits_exactly<T>(value)) return raw_value_of(static_cast<T>(value));
    }
    return to_element(operation, detail::exactly(value), dtype_of<T>);
  }
}

}  // namespace sluice::detail
