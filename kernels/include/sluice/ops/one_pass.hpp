// Several reductions from one pass over their operands.
#pragma once

#include <sluice/ops/dot.hpp>
#include <sluice/ops/reduce.hpp>

namespace sluice {

/// A reduction that has not run. `defer` makes one.
template <class Value, class Node, class What = detail::reducer_choice>
struct deferred {
  using value_type = Value;
  What what;
  Node input;
};

/// Stands for `function(x)`, where that is a reduction with one result and no other argument.
template <generic_function Function, array_argument X>
  requires(Function::computes::results == 1 && applicable_to<Function, X>)
[[nodiscard]] auto defer(Function /*function*/, X&& x) {
  return deferred<typename Function::template value<element_t<X>>, detail::node_for<X>>{
      detail::choice_of<typename Function::computes>(), detail::node_of(std::forward<X>(x))};
}

template <generic_function Function, array_argument X>
  requires detail::takes_correction<typename Function::computes>
[[nodiscard]] auto defer(Function function, X&& x, const correction& amount) {
  auto later = sluice::defer(function, std::forward<X>(x));
  later.what.parameter = amount.value;
  return later;
}

/// Stands for `reduce(own, x)`, on the CPU.
template <reducer Own, array_argument X>
[[nodiscard]] auto defer(const Own& own, X&& x) {
  static_assert(!detail::device_space<space_t<X>>,
                "your own reducer can be deferred only on the CPU; call sluice::reduce with it");
  auto what = detail::user_reduction_of<element_t<X>>(detail::unchanged{}, own, no_init{});
  return deferred<typename decltype(what)::result_type, detail::node_for<X>, decltype(what)>{
      std::move(what), detail::node_of(std::forward<X>(x))};
}

template <reducer Own, array_argument X>
[[nodiscard]] auto defer(reduce_fn /*function*/, const Own& own, X&& x) {
  return sluice::defer(own, std::forward<X>(x));
}

template <array_argument X, class P>
  requires detail::real_number<detail::value_of<P>>
[[nodiscard]] auto defer(norm_fn /*function*/, X&& x, const P& p) {
  detail::fallible_node<detail::node_for<X>> input{{{detail::node_of(std::forward<X>(x))}}, {}};
  const error* failure = detail::error_of(p);
  const double order = failure == nullptr ? static_cast<double>(detail::unwrap(p)) : 2;
  if (failure != nullptr) input.failure = *failure;
  if (detail::is_surely_nan(order)) input.failure = detail::order_is_nan("in_one_pass").value();
  return deferred<norm_t<element_t<X>>, decltype(input)>{
      detail::choice_of<detail::norm_reduction>(order), std::move(input)};
}

template <array_argument X, array_argument Y>
[[nodiscard]] auto defer(dot_fn /*function*/, X&& x, Y&& y) {
  auto factors = detail::factors_of(std::forward<X>(x), std::forward<Y>(y));
  return deferred<sum_t<element_t<decltype(factors)>>, decltype(factors.root)>{
      detail::choice_of<detail::dot_reduction>(), std::move(factors.root)};
}

namespace detail {

template <class... Parts>
struct parts_node : parent_node<Parts...> {
  static constexpr dtype type = mp::mp_front<mp::mp_list<Parts...>>::type;

  void emit_results(formula_builder& to) const {
    std::apply([&](const Parts&... parts) { (detail::emit_root(to, parts), ...); }, this->children);
  }
};

template <class T>
inline constexpr bool is_deferred = false;
template <class Value, class Node, class What>
inline constexpr bool is_deferred<deferred<Value, Node, What>> = true;

/// What must live through the call for a part to have a reducer_choice.
template <class Space, class What>
auto runnable(const What& what) {
  if constexpr (std::is_same_v<What, reducer_choice>) {
    return what;
  } else {
    return backend<Space>::adapt(what);
  }
}

template <class Runnable>
reducer_choice choice_for(const Runnable& part, [[maybe_unused]] int origin) {
  if constexpr (std::is_same_v<Runnable, reducer_choice>) {
    return {part.number, part.needs_elements, origin, part.parameter};
  } else {
    return {.own = &part};
  }
}

}  // namespace detail

/// in_one_pass(deferred... [, options...]): a std::tuple of up to five reductions of equal extents.
/// An array that several of them read is read once. `into` takes an output for each.
struct in_one_pass_fn : generic<in_one_pass_fn> {
  template <class Dispatch, class... Args>
    requires((detail::is_deferred<Args> || option<Args>) && ...)
  static auto prepare(Dispatch dispatch, const Args&... args) {
    constexpr std::size_t count = (std::size_t{detail::is_deferred<Args>} + ... + 0);
    static_assert(count >= 1 && count <= detail::most_parts,
                  "sluice::in_one_pass takes one to five reductions, and then options");
    return split(dispatch, std::tie(args...), std::make_index_sequence<count>{},
                 std::make_index_sequence<sizeof...(Args) - count>{});
  }

  static constexpr auto methods() {
    return method_table(forwarding_method<is::any, is::any>(
        "in_one_pass",
        []<class... Parts, class Options>(auto call, const std::tuple<const Parts&...>& parts,
                                          const Options& given) {
          using node = detail::parts_node<decltype(Parts::input)...>;
          using choices = std::array<detail::reducer_choice, sizeof...(Parts)>;
          detail::check_node<node>();
          return std::apply(
              [&](const Parts&... each) {
                const std::tuple held{detail::runnable<typename node::space>(each.what)...};
                const choices what = std::apply(
                    [](const auto&... part) {
                      return choices{
                          detail::choice_for(part, detail::has_one_based<Options> ? 1 : 0)...};
                    },
                    held);
                using request =
                    detail::reduction<detail::tuple_of<typename Parts::value_type...>, node::rank,
                                      typename node::space, choices, Options>;
                return detail::submit<true>(call, request{"in_one_pass", what, given},
                                            expression<node>{{{{each.input...}}}}, given);
              },
              parts);
        }));
  }

 private:
  template <class Dispatch, class Args, std::size_t... Part, std::size_t... Option>
  static auto split(Dispatch dispatch, const Args& args, std::index_sequence<Part...> /*parts*/,
                    std::index_sequence<Option...> /*options*/) {
    const auto parts = std::tie(std::get<Part>(args)...);
    const auto given = detail::bundle(std::get<sizeof...(Part) + Option>(args)...);
    return detail::dispatch_with_options(dispatch, given, parts);
  }
};
inline constexpr in_one_pass_fn in_one_pass;

}  // namespace sluice
