#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <cstdint>
#include <sluice/dispatch/patterns.hpp>
#include <source_location>
#include <string_view>

namespace sluice {
namespace detail {

enum class method_kind : std::uint8_t { plain, with_next, forwarding };

struct no_explainer {};

template <class Pattern>
inline constexpr bool is_varargs = false;
template <class Pattern>
inline constexpr bool is_varargs<is::varargs<Pattern>> = true;

template <class Signature>
inline constexpr bool can_match = true;
template <class First, class... Others>
inline constexpr bool can_match<signature<First, Others...>> =
    std::is_same_v<First, std::remove_cvref_t<First>> &&
    (sizeof...(Others) == 0 || !is_varargs<First>) && can_match<signature<Others...>>;

template <class Signature, method_kind Kind, class Body, class Explainer = no_explainer>
struct method_definition {
  static_assert(can_match<Signature>,
                "patterns take no const and no reference, and only the last may be varargs");

  using signature_type = Signature;
  static constexpr method_kind kind = Kind;

  std::string_view name;
  std::source_location where;
  Body body;
  Explainer explainer{};

  /// Adds what `explain` reports. `describe` takes the method's arguments and returns the facts, or
  /// a result holding them.
  template <std::copy_constructible Describe>
  [[nodiscard]] constexpr auto explained_by(Describe describe) const {
    return method_definition<Signature, Kind, Body, Describe>{name, where, body, describe};
  }
};

template <class T>
concept method_type = requires { typename T::signature_type; };

}  // namespace detail

/// A method that applies where the arguments match Patterns. `body` is called with the arguments.
template <class... Patterns, std::copy_constructible Body>
[[nodiscard]] constexpr auto method(std::string_view name, Body body,
                                    std::source_location where = std::source_location::current()) {
  return detail::method_definition<signature<Patterns...>, detail::method_kind::plain, Body>{
      name, where, body};
}

/// A method whose body is called as `body(next, args...)`. `next(args...)` calls the method that
/// would have been chosen if this one, and all that are not wider than it, did not exist.
template <class... Patterns, std::copy_constructible Body>
[[nodiscard]] constexpr auto method_with_next(
    std::string_view name, Body body,
    std::source_location where = std::source_location::current()) {
  return detail::method_definition<signature<Patterns...>, detail::method_kind::with_next, Body>{
      name, where, body};
}

/// A method that hands the work to another generic function: `body(call, args...)` returns
/// `call(function, other_args...)` and has no other effect. `which` and `explain` follow it.
template <class... Patterns, std::copy_constructible Body>
[[nodiscard]] constexpr auto forwarding_method(
    std::string_view name, Body body,
    std::source_location where = std::source_location::current()) {
  return detail::method_definition<signature<Patterns...>, detail::method_kind::forwarding, Body>{
      name, where, body};
}

/// What `methods()` and `methods_for(function)` return. The order has no meaning.
template <detail::method_type... Methods>
[[nodiscard]] constexpr auto method_table(Methods... definitions) {
  return boost::hana::make_basic_tuple(definitions...);
}

}  // namespace sluice
