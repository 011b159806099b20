// Whether one signature is a subtype of another.
//
// A is a subtype of B if B accepts every call that A accepts. It is enough to try A's *samples*:
// calls in which each open choice of A is a type that no signature can name.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <sluice/dispatch/patterns.hpp>
#include <utility>

namespace sluice::detail {

/// Some concrete type below Bound. Two are the same type only if they have the same Id.
template <class Id, class Bound>
struct unknown {
  using supertype = Bound;
};

template <class Parent, std::size_t Position>
struct child_id {};
template <char Name>
struct variable_id {};

/// The sample types, one for each alternative, of a pattern that stands for an argument.
template <class Pattern, class Id>
struct samples_of;

/// The same for a pattern that stands for a template argument.
template <class Pattern, class Id>
struct exact_samples_of {
  using type = mp::mp_list<Pattern>;
};

template <template <class, class> class Samples, template <class...> class Head, class Patterns,
          class Id, class Positions = std::make_index_sequence<mp::mp_size<Patterns>::value>>
struct combine_samples;
template <template <class, class> class Samples, template <class...> class Head, class... Patterns,
          class Id, std::size_t... Positions>
struct combine_samples<Samples, Head, mp::mp_list<Patterns...>, Id,
                       std::index_sequence<Positions...>> {
  template <class Arguments>
  using apply = mp::mp_rename<Arguments, Head>;
  using type = mp::mp_transform<
      apply,
      mp::mp_product<mp::mp_list, typename Samples<Patterns, child_id<Id, Positions>>::type...>>;
};
template <template <class, class> class Samples, template <class...> class Head, class Id>
struct combine_samples<Samples, Head, mp::mp_list<>, Id, std::index_sequence<>> {
  using type = mp::mp_list<Head<>>;
};

template <template <class...> class Head, class... Patterns, class Id>
struct exact_samples_of<Head<Patterns...>, Id>
    : combine_samples<exact_samples_of, Head, mp::mp_list<Patterns...>, Id> {};
template <class Id>
struct exact_samples_of<is::any, Id> {
  using type = mp::mp_list<unknown<Id, is::any>>;
};
template <class Bound, class Id>
struct exact_samples_of<is::subtype<Bound>, Id> : samples_of<Bound, Id> {};
template <char Name, class Bound, class Id>
struct exact_samples_of<is::var<Name, Bound>, Id> : samples_of<Bound, variable_id<Name>> {};

template <class Pattern, class Id>
struct samples_of {
  template <class T>
  using concrete = std::conditional_t<abstract_type<T>, unknown<Id, T>, T>;
  using type = mp::mp_transform<concrete, typename exact_samples_of<Pattern, Id>::type>;
};
template <class... Alternatives, class Id>
struct samples_of<is::one_of<Alternatives...>, Id> {
  using type = mp::mp_append<typename samples_of<Alternatives, Id>::type...>;
};

/// The sample calls of a signature that have Count arguments; none, if it takes another number.
template <class Signature, std::size_t Count>
struct sample_calls_of {
  // Combining alternatives can give one variable two values; those calls are not the signature's.
  template <class Call>
  using fits = mp::mp_bool<mp::mp_size<Call>::value == Count && accepts<Signature, Call>::value>;
  using type = mp::mp_copy_if<
      typename combine_samples<samples_of, mp::mp_list, spread<Signature, Count>, Signature>::type,
      fits>;
};

/// The argument counts that tell A and B apart. Two more than either names show whether varargs
/// share a variable.
template <class A, class B>
using telling_counts =
    mp::mp_iota_c<2 + (mp::mp_size<A>::value > mp::mp_size<B>::value ? mp::mp_size<A>::value
                                                                     : mp::mp_size<B>::value)>;

template <class A, class B>
struct is_subsignature {
  template <class Call>
  using accepted = accepts<B, Call>;
  template <class Count>
  using holds_for = mp::mp_all_of<typename sample_calls_of<A, Count::value>::type, accepted>;
  static constexpr bool value = mp::mp_all_of<telling_counts<A, B>, holds_for>::value;
};

template <class A, class B>
concept subsignature = std::is_same_v<A, B> || is_subsignature<A, B>::value;

template <class A, class B>
concept more_specific = subsignature<A, B> && !subsignature<B, A>;

}  // namespace sluice::detail
