// Chooses the method for a call, or the type whose name reports why there is none.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <sluice/dispatch/registry.hpp>
#include <sluice/dispatch/specificity.hpp>

namespace sluice {

// These are never defined. Using one is a single compile error that carries its arguments.
template <class Function, class Arguments, class Candidates>
struct no_method_matches;
template <class Function, class Arguments, class Candidates, class Remedy>
struct call_is_ambiguous;
template <class...>
struct arguments;
template <class...>
struct candidates;
template <class...>
struct to_settle_it_define;

namespace detail {

// A scope says which of the applicable methods take part.
struct every_method {
  template <class Entry>
  using fn = mp::mp_true;
};
template <class Signature>
struct methods_covering {
  template <class Entry>
  using fn = mp::mp_bool<subsignature<Signature, signature_of<Entry>>>;
};
template <class Signature>
struct methods_wider_than {
  template <class Entry>
  using fn = mp::mp_bool<more_specific<Signature, signature_of<Entry>>>;
};

/// The entries that no other is more specific than.
template <class... Entries>
struct most_specific_of {
  template <class Entry>
  using beaten = mp::mp_bool<(more_specific<signature_of<Entries>, signature_of<Entry>> || ...)>;
  using type = mp::mp_remove_if<mp::mp_list<Entries...>, beaten>;
};

template <class Function, class Entry>
concept has_arity_of = !requires {
  Function::arity;
} || mp::mp_size<spread<signature_of<Entry>, Function::arity>>::value == Function::arity;

template <class Function, class Scope, class... Types>
struct resolution {
  using function = Function;
  using types = mp::mp_list<Types...>;
  using visible = visible_methods<Function, Types...>;

  template <class Entry>
  using has_arity = mp::mp_bool<has_arity_of<Function, Entry>>;
  static constexpr bool arities_agree = mp::mp_all_of<visible, has_arity>::value;

  template <class Entry>
  using applies = accepts<signature_of<Entry>, types>;
  using eligible = mp::mp_copy_if_q<mp::mp_copy_if<visible, applies>, Scope>;

  /// One entry is the winner; several are an ambiguity.
  using best = typename mp::mp_rename<eligible, most_specific_of>::type;
  static constexpr std::size_t count = mp::mp_size<best>::value;
};

template <class T, class... Patterns>
struct narrowest_of {
  template <class P>
  using below_all = mp::mp_bool<(subsignature<signature<P>, signature<Patterns>> && ...)>;
  using type =
      mp::mp_front<mp::mp_push_back<mp::mp_copy_if<mp::mp_list<Patterns...>, below_all>, T>>;
};
template <class T, class... Patterns>
using narrowest = typename narrowest_of<T, Patterns...>::type;

/// A signature that would beat the tied ones: the narrowest of their patterns for each argument
/// if that is enough, else the arguments' own types.
template <class Types, class Tied>
struct settlement;
template <class... Types, class... Tied>
struct settlement<mp::mp_list<Types...>, mp::mp_list<Tied...>> {
  using types = mp::mp_list<Types...>;
  using meet = mp::mp_rename<
      mp::mp_transform<narrowest, types, spread<signature_of<Tied>, sizeof...(Types)>...>,
      signature>;
  using type = std::conditional_t<accepts<meet, types>::value &&
                                      (more_specific<meet, signature_of<Tied>> && ...),
                                  meet, signature<Types...>>;
};

template <class Entries>
using as_candidates = mp::mp_rename<mp::mp_transform<signature_of, Entries>, candidates>;

template <class Resolution, std::size_t Count = Resolution::count>
struct verdict_of {
  using type = call_is_ambiguous<
      typename Resolution::function, mp::mp_rename<typename Resolution::types, arguments>,
      as_candidates<typename Resolution::best>,
      mp::mp_rename<
          typename settlement<typename Resolution::types, typename Resolution::best>::type,
          to_settle_it_define>>;
};
/// Where dispatch traits cannot place their type in the tree, their `fault` is the better
/// explanation.
template <class T>
using fault_of = mp::mp_list<typename dispatch_traits_of<T>::type::fault>;
template <class T>
using faults_of = mp::mp_eval_or<mp::mp_list<>, fault_of, T>;

template <class Resolution>
struct verdict_of<Resolution, 0> {
  using types = typename Resolution::types;
  using no_method =
      no_method_matches<typename Resolution::function, mp::mp_rename<types, arguments>,
                        as_candidates<typename Resolution::visible>>;
  using type =
      mp::mp_front<mp::mp_push_back<mp::mp_flatten<mp::mp_transform<faults_of, types>>, no_method>>;
};
template <class Resolution>
struct verdict_of<Resolution, 1> {
  using type = std::type_identity<mp::mp_front<typename Resolution::best>>;
};

/// Its member `type` is the winning entry. Without a winner it is incomplete.
template <class Function, class Scope, class... Args>
using verdict =
    typename verdict_of<resolution<Function, Scope, std::remove_cvref_t<Args>...>>::type;

}  // namespace detail
}  // namespace sluice
