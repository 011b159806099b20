// The functions and operators that make expressions, and arithmetic on scalar results.
#pragma once

#include <sluice/expressions/from_arguments.hpp>
#include <sluice/expressions/scalar_call.hpp>

namespace sluice {
namespace detail {

template <int Count, class... Xs>
concept function_arguments = sizeof...(Xs) == Count && (operand<Xs> && ...) &&
                             ((array_argument<Xs> || is_result<std::remove_cvref_t<Xs>>) || ...);

template <class X>
concept own_array = is_expression<value_of<X>> || valid_by_construction<value_of<X>>;

template <class X>
concept own_operand = own_array<X> || (scalar_argument<X> && is_result<std::remove_cvref_t<X>>);

/// A scalar result does not make an operator Sluice's where the other operand is a foreign array.
template <class A, class B>
concept operator_arguments =
    operand<A> && operand<B> &&
    (own_array<A> || own_array<B> ||
     (scalar_argument<A> && scalar_argument<B> && (own_operand<A> || own_operand<B>)));

template <function_id Function, class... Xs>
auto apply_function(Xs&&... xs) {
  if constexpr ((array_argument<Xs> || ...)) {
    return detail::make_call<Function>(std::forward<Xs>(xs)...);
  } else {
    return scalar_call<Function, std::remove_cvref_t<Xs>...>::of(xs...);
  }
}

}  // namespace detail

#define SLUICE_DECLARE(name, count, ...)                                               \
  template <class... Xs>                                                               \
    requires detail::function_arguments<count, Xs...>                                  \
  [[nodiscard]] auto name(Xs&&... xs) {                                                \
    return detail::apply_function<detail::function_id::name>(std::forward<Xs>(xs)...); \
  }
SLUICE_FUNCTIONS(SLUICE_DECLARE)
#undef SLUICE_DECLARE

/// Each element as a T. docs/expressions.md says how values that do not fit are treated.
template <element T, array_argument X>
[[nodiscard]] auto cast(X&& x) {
  static_assert(!detail::is_complex(dtype_of<element_t<X>>) || detail::is_complex(dtype_of<T>) ||
                    dtype_of<T> == dtype::boolean,
                "a complex element does not fit a real type; use sluice::real, imag or abs");
  using node = detail::cast_node<dtype_of<T>, detail::node_for<X>>;
  return expression<node>{{{{detail::node_of(std::forward<X>(x))}}}};
}

#define SLUICE_DECLARE(symbol, name)                             \
  template <class A, class B>                                    \
    requires detail::operator_arguments<A, B>                    \
  [[nodiscard]] auto operator symbol(A&& a, B&& b) {             \
    return sluice::name(std::forward<A>(a), std::forward<B>(b)); \
  }
SLUICE_DECLARE(+, add)
SLUICE_DECLARE(-, subtract)
SLUICE_DECLARE(*, multiply)
SLUICE_DECLARE(/, divide)
#undef SLUICE_DECLARE

template <detail::own_operand X>
[[nodiscard]] auto operator-(X&& x) {
  return sluice::negate(std::forward<X>(x));
}

}  // namespace sluice
