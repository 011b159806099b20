#pragma once

#include <cstring>
#include <limits>
#include <sluice/ops/transfer.hpp>

namespace sluice {
namespace detail {

template <class Value>
concept scalar = accepts<signature<is::number>, mp::mp_list<Value>>::value;

/// Whether an integer type holds exactly this value.
template <std::integral T, class Value>
constexpr bool holds(Value value) noexcept {
  using limits = std::numeric_limits<T>;
  if constexpr (std::integral<Value>) {
    return __int128_t{value} >= __int128_t{limits::min()} &&
           __int128_t{value} <= __int128_t{limits::max()};
  } else {
    const auto wide = static_cast<double>(value);
    return wide >= static_cast<double>(limits::min()) &&
           wide < static_cast<double>(__int128_t{limits::max()} + 1) &&
           static_cast<double>(static_cast<T>(wide)) == wide;
  }
}

template <class Value>
long double widened(const Value& value) noexcept {
  return static_cast<std::conditional_t<half_precision<Value>, float, Value>>(value);
}

/// A float from which a second rounding, to half precision, gives what one rounding would have.
inline float round_to_odd(long double value) noexcept {
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint32_t>(nearest);
  const bool rounded_out = value > 0 ? nearest > value : nearest < value;
  return nearest == value ? nearest : std::bit_cast<float>((bits - (rounded_out ? 1 : 0)) | 1U);
}

/// `value` as an element of type T. Floating-point types round; an integer type must hold it.
template <element T, scalar Value>
result<raw_value> to_element(std::string_view operation, const Value& value) {
  static_assert(is_complex(dtype_of<T>) || real_number<Value>,
                "a complex value does not fit a real array; pass its real part");
  T converted{};
  if constexpr (requires { Value::value; }) {
    return to_element<T>(operation, Value::value);
  } else if constexpr (std::integral<T>) {
    if (!holds<T>(value)) {
      using shown = std::conditional_t<std::integral<Value>, Value, double>;
      return fail(errc::invalid_argument, operation,
                  {static_cast<shown>(value), " is not a value of ", to_string(dtype_of<T>),
                   "; round or cast it first"});
    }
    converted = static_cast<T>(value);
  } else if constexpr (half_precision<T>) {
    converted = static_cast<T>(round_to_odd(widened(value)));
  } else if constexpr (is_complex(dtype_of<T>) && !requires { value.imag(); }) {
    converted = T(static_cast<typename T::value_type>(value));
  } else {
    converted = static_cast<T>(value);
  }
  raw_value raw;
  std::memcpy(raw.bytes.data(), &converted, sizeof converted);
  return raw;
}

template <class Destination, class Value, class Options>
result<void> fill_array(std::string_view operation, Destination& destination, const Value& value,
                        const Options& given) {
  static_assert(runs_on<Options, space_t<Destination>>,
                "sluice::on must name the destination's space");
  const auto to = raw_destination(operation, destination, given);
  const auto from = to_element<element_t<Destination>>(operation, value);
  return with_values([&](const auto&... args) { return map_into(operation, args...); }, to, from);
}

}  // namespace detail

/// fill(destination, value [, on(space)])
struct fill_fn : detail::writing_function<fill_fn> {
  static constexpr auto methods() {
    return method_table(method<is::array<>, is::number, is::any>(
        "fill", [](auto& destination, const auto& value, const auto& given) {
          return detail::fill_array("fill", destination, value, given);
        }));
  }
};
inline constexpr fill_fn fill;

}  // namespace sluice
