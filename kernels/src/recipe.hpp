// From an element type and a choice to the reducer, for host code.
#pragma once

#include <sluice/reduce_primitive.hpp>
#include <sluice/reducers/choose.hpp>

namespace sluice::detail {

constexpr narrowing narrowing_to(dtype type) noexcept {
  return type == dtype::float16    ? narrowing::to_float16
         : type == dtype::bfloat16 ? narrowing::to_bfloat16
                                   : narrowing::none;
}

inline reducer_recipe recipe_for(const reducer_choice& choice, dtype type, index count) noexcept {
  return {choice, count, is_signed_integer(type), type == dtype::boolean, narrowing_to(type)};
}

inline bool is_widening(const reducer_choice& choice, dtype type) noexcept {
  return is_widening(choice, is_integer(type), is_complex(type));
}

/// Calls `use` with a value of the floating-point type that such elements are widened to.
template <class Use>
auto with_wide_value(dtype type, Use use) {
  if (type == dtype::float32 || is_half(type)) return use(float{});
  if (type == dtype::complex64) return use(complex_pair<float>{});
  if (type == dtype::complex128) return use(complex_pair<double>{});
  return use(double{});
}

/// The element type that is laid out as Value is.
template <class Value>
inline constexpr dtype dtype_of_value = dtype_of<Value>;
template <class F>
inline constexpr dtype dtype_of_value<complex_pair<F>> = dtype_of<std::complex<F>>;
template <class Value>
inline constexpr dtype dtype_of_value<operand_pair<Value>> = dtype_of_value<Value>;

template <class Reducer>
inline constexpr reducer_facts facts_of{Reducer::name, sizeof(typename Reducer::state),
                                        needs_index<Reducer>, heavy<Reducer>, true};

}  // namespace sluice::detail
