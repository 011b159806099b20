// The tree of types that dispatch walks. A type joins it with `using supertype = ...;`.
#pragma once

#include <boost/mp11/list.hpp>
#include <complex>
#include <concepts>
#include <type_traits>

namespace sluice {

namespace detail {
namespace mp = boost::mp11;
struct abstract_tag {};
}  // namespace detail

namespace is {
/// The root: every type is below it.
struct any : detail::abstract_tag {};
}  // namespace is

/// Base of a type that has no values of its own and stands for everything declared below it.
template <class Supertype = is::any>
struct abstract : detail::abstract_tag {
  using supertype = Supertype;
};

namespace is {
struct number : abstract<> {};
struct complex : abstract<number> {};
struct real : abstract<number> {};
struct floating : abstract<real> {};
struct integer : abstract<real> {};
}  // namespace is

/// A compile-time value. It dispatches as itself, and wherever its value's supertypes would.
template <auto Value>
struct val_t {
  static constexpr auto value = Value;
  constexpr operator decltype(Value)() const noexcept { return Value; }
};

template <auto Value>
inline constexpr val_t<Value> val{};

namespace detail {

/// The class whose members `supertype` and `methods_for` speak for T, if T's own do not.
template <class T>
struct spokesman {
  using type = void;
};

template <class T>
struct spoken_for_as {
  using type = spoken_for_as;
  using supertype = T;
};

template <class T>
concept declares_supertype = requires { typename T::supertype; };

template <class T>
struct supertype_of : std::type_identity<is::any> {};
template <declares_supertype T>
struct supertype_of<T> : std::type_identity<typename T::supertype> {};

template <class T>
using supertype =
    typename supertype_of<std::conditional_t<std::is_void_v<typename spokesman<T>::type>, T,
                                             typename spokesman<T>::type>>::type;

template <std::floating_point T>
struct spokesman<T> : spoken_for_as<is::floating> {};
template <std::integral T>
struct spokesman<T> : spoken_for_as<is::integer> {};
template <class T>
struct spokesman<std::complex<T>> : spoken_for_as<is::complex> {};
template <auto Value>
struct spokesman<val_t<Value>> : spoken_for_as<supertype<decltype(Value)>> {};

template <class T>
struct lineage_of {
  using type = mp::mp_push_front<typename lineage_of<supertype<T>>::type, T>;
};
template <>
struct lineage_of<is::any> {
  using type = mp::mp_list<>;
};

/// T and its supertypes, nearest first, without the root.
template <class T>
using lineage = typename lineage_of<T>::type;

template <class T>
concept abstract_type = std::is_base_of_v<abstract_tag, T>;

}  // namespace detail
}  // namespace sluice
