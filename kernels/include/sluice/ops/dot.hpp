#pragma once

#include <sluice/expressions/operators.hpp>
#include <sluice/ops/sums.hpp>

namespace sluice {
namespace detail {

/// The two operands of a dot product, in the type that it adds up. Only dot_reduction takes it.
template <class X, class Y>
struct factors_node : parent_node<X, Y> {
  static constexpr dtype type = dtype_of<sum_t<type_with<promote(X::type, Y::type)>>>;

  void emit_results(formula_builder& to) const {
    const built x = emit_as<type>(to, std::get<0>(this->children));
    to.add_factors(x, emit_as<type>(to, std::get<1>(this->children)));
  }
};

template <class X, class Y>
auto factors_of(X&& x, Y&& y) {
  using node = factors_node<node_for<X>, node_for<Y>>;
  check_node<node>();
  return expression<node>{
      {{{detail::node_of(std::forward<X>(x)), detail::node_of(std::forward<Y>(y))}}}};
}

/// Whether backends take the two as they are, with no expression.
template <class X, class Y>
concept dots_directly = !lazy<X> && !lazy<Y> && std::is_same_v<space_t<X>, space_t<Y>> &&
                        dtype_of<element_t<X>> == dtype_of<element_t<Y>>;

/// A reduction whose inputs are x and then y.
template <class Reduction, class Y>
struct with_second_operand {
  using result_type = typename Reduction::result_type;

  using operands = typename Reduction::operands;

  std::string_view operation;
  Reduction first;
  const Y& y;

  template <layout_family Family, class Runner, class X, class First = Reduction>
  [[nodiscard, gnu::always_inline]] auto shortcut(const Runner& runner, const X& x) const
      -> decltype(std::declval<const First&>().template shortcut<Family>(runner, two_operands<X, Y>{
                                                                                     x, y})) {
    return first.template shortcut<Family>(runner, two_operands<X, Y>{x, y});
  }

  result_type run(const auto& runner, index_span extents, auto x) const {
    return with_both<result_type>(
        extents, x[0], [&](const operands& both) { return first.run(runner, extents, both); });
  }
  result<std::vector<fact>> explain(const auto& runner, index_span extents, auto x) const {
    return with_both<result<std::vector<fact>>>(
        extents, x[0], [&](const operands& both) { return first.explain(runner, extents, both); });
  }

 private:
  template <class Outcome, class Operand, class Use>
  Outcome with_both(index_span extents, const Operand& x, Use use) const {
    return with_operand<Outcome, layout_family::strided>(
        operation, y, [&](index_span own, auto second) -> Outcome {
          if (const auto same = check_operand_extents(operation, extents, own); !same)
            return pass_on(same);
          const std::array both{x, second[0]};
          return use({both});
        });
  }
};

}  // namespace detail

/// dot(x, y [, options...]): the sum of conj(x) * y over arrays of equal extents. Every method
/// receives (x, y, options).
struct dot_fn : generic<dot_fn> {
  static constexpr std::size_t arity = 3;

  template <class Dispatch, class X, class Y, option... Options>
  static auto prepare(Dispatch dispatch, X&& x, Y&& y, const Options&... given) {
    return detail::dispatch_with_options(dispatch, detail::bundle(given...), x, y);
  }

  static constexpr auto methods() {
    return method_table(forwarding_method<is::array<>, is::array<>, is::any>(
        "dot", []<class X, class Y, class Options>(auto call, const X& x, const Y& y,
                                                   const Options& given) {
          using namespace detail;
          if constexpr (!dots_directly<X, Y>) {
            const auto factors = factors_of(x, y);
            return reduce_with<element_t<decltype(factors)>>(
                call, "dot", choice_of<dot_reduction>(), factors, given);
          } else {
            using first = reduction<alone<sum_t<element_t<X>>>, rank_v<X>, space_t<X>,
                                    reducer_choice, Options>;
            return detail::submit(
                call,
                with_second_operand<first, Y>{"dot", {"dot", choice_of<dot_reduction>(), given}, y},
                x, given);
          }
        }));
  }
};
inline constexpr dot_fn dot;

}  // namespace sluice
