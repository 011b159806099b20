// The functions and operators that make expressions, and arithmetic on scalar results.
#pragma once

#include <sluice/expressions/nodes.hpp>

namespace sluice {
namespace detail {

template <int Count, class... Xs>
concept function_arguments =
    sizeof...(Xs) == Count && (operand<Xs> && ...) && (array_argument<Xs> || ...);

template <class X>
concept own_array = is_expression<value_of<X>> || valid_by_construction<value_of<X>>;

template <class A, class B>
concept operator_arguments = operand<A> && operand<B> && (own_array<A> || own_array<B>);

template <class A, class B>
concept scalar_results = scalar_argument<A> && scalar_argument<B> && (is_result<A> || is_result<B>);

/// Integers behave as they do in expressions, so no input is undefined.
template <function_id Function, class A, class B>
auto compute(const A& a, const B& b) {
  return with_values(
      [](const auto& held_a, const auto& held_b) {
        const auto x = plain_scalar(held_a);
        const auto y = plain_scalar(held_b);
        if constexpr (std::integral<decltype(x)> && std::integral<decltype(y)>) {
          using common = decltype(x + y);
          using wide = std::conditional_t<std::is_signed_v<common>, i64, u64>;
          return static_cast<common>(
              element_function<Function>::apply(static_cast<wide>(static_cast<common>(x)),
                                                static_cast<wide>(static_cast<common>(y))));
        } else {
          using common = type_with<promote(dtype_of<decltype(x)>, dtype_of<decltype(y)>)>;
          const auto widen = []<class T>(const T& value) {
            if constexpr (is_complex(dtype_of<T>)) {
              return common(value);
            } else {
              return common(static_cast<type_with<real_type_of(dtype_of<common>)>>(value));
            }
          };
          if constexpr (Function == function_id::add) return widen(x) + widen(y);
          if constexpr (Function == function_id::subtract) return widen(x) - widen(y);
          if constexpr (Function == function_id::multiply) return widen(x) * widen(y);
          if constexpr (Function == function_id::divide) return widen(x) / widen(y);
        }
      },
      a, b);
}

}  // namespace detail

#define SLUICE_DECLARE(name, count, ...)                                          \
  template <class... Xs>                                                          \
    requires detail::function_arguments<count, Xs...>                             \
  [[nodiscard]] auto name(Xs&&... xs) {                                           \
    return detail::make_call<detail::function_id::name>(std::forward<Xs>(xs)...); \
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

#define SLUICE_DECLARE(symbol, name)                                                             \
  template <class A, class B>                                                                    \
    requires detail::operator_arguments<A, B>                                                    \
  [[nodiscard]] auto operator symbol(A&& a, B&& b) {                                             \
    return detail::make_call<detail::function_id::name>(std::forward<A>(a), std::forward<B>(b)); \
  }                                                                                              \
  template <class A, class B>                                                                    \
    requires detail::scalar_results<A, B>                                                        \
  [[nodiscard]] auto operator symbol(const A& a, const B& b) {                                   \
    return detail::compute<detail::function_id::name>(a, b);                                     \
  }
SLUICE_DECLARE(+, add)
SLUICE_DECLARE(-, subtract)
SLUICE_DECLARE(*, multiply)
SLUICE_DECLARE(/, divide)
#undef SLUICE_DECLARE

template <detail::own_array X>
[[nodiscard]] auto operator-(X&& x) {
  return sluice::negate(std::forward<X>(x));
}

template <detail::scalar T>
[[nodiscard]] auto operator-(const result<T>& x) {
  return x.map([](const T& held) {
    const auto value = detail::plain_scalar(held);
    if constexpr (std::integral<T>) {
      return *detail::compute<detail::function_id::subtract>(0, value);
    } else {
      return -value;
    }
  });
}

}  // namespace sluice
