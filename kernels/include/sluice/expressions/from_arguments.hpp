// Makes the nodes of an expression from a call's arguments.
#pragma once

#include <sluice/expressions/as_array.hpp>

namespace sluice::detail {

template <class X>
concept scalar_argument = scalar<value_of<X>>;

/// An array, an expression or a scalar, or a result holding one.
template <class X>
concept operand = array_argument<X> || scalar_argument<X>;

template <class Node, class X>
Node array_node_of(const X& argument, std::shared_ptr<const void> owner = {}) {
  constexpr std::string_view operation = "expression";
  const auto failed = [](const error& failure, typename Node::space where) {
    return Node{{}, {}, {}, where, share({failure, {}, {}})};
  };
  if (const error* failure = error_of(argument)) return failed(*failure, {});
  const auto& x = unwrap(argument);
  if constexpr (addressable<const value_of<X>> || device_space<space_t<X>>) {
    const auto seen = checked_view(operation, x);
    if (!seen) return failed(seen.error(), space_of(x));
    return {address_of(seen->data()), seen->extents(), seen->strides(), space_of(x),
            owner ? share({{}, {}, std::move(owner)}) : nullptr};
  } else {
    const auto source = source_of(operation, x);
    if (!source) return failed(source.error(), space_of(x));
    return {{},
            extents_of(x),
            dense_strides(extents_of(x)),
            space_of(x),
            share({{}, *source, std::move(owner)})};
  }
}

/// A result<expression> that failed still has the expression's type.
template <class Node>
struct fallible_node : parent_node<Node> {
  static constexpr dtype type = Node::type;
  std::optional<error> failure;

  built emit(formula_builder& to) const {
    return failure ? to.fail(*failure, type) : std::get<0>(this->children).emit(to);
  }
};

/// An array that is known to be valid, and that outlives the expression or is only a view.
template <class X>
concept ready_operand =
    valid_by_construction<std::remove_cvref_t<X>> && rank_v<X> > 0 && viewable<X>;

template <operand X>
  requires ready_operand<X>
[[gnu::always_inline]] inline auto node_of(X&& x) {
  return array_node<dtype_of<element_t<X>>, rank_v<X>, space_t<X>>{
      address_of(x.data()), x.extents(), x.strides(), x.space(), nullptr};
}

template <operand X>
auto node_of(X&& x) {
  using held = value_of<X>;
  if constexpr (scalar_argument<X>) {
    return scalar_node<scalar_type<held>()>{
        with_values([](const held& value) { return detail::exactly(value); }, x)};
  } else if constexpr (is_expression<std::remove_cvref_t<X>>) {
    return std::forward<X>(x).root;
  } else if constexpr (is_expression<held>) {
    using node = decltype(held::root);
    return x ? fallible_node<node>{{{x->root}}, {}} : fallible_node<node>{{}, x.error()};
  } else {
    using node = array_node<dtype_of<element_t<X>>, rank_v<X>, space_t<X>>;
    // A type with only `get` is read through the object itself, even if that is a view.
    if constexpr (std::is_lvalue_reference_v<X> || (viewable<X> && addressable<const held>)) {
      return array_node_of<node>(x);
    } else {
      using kept = const std::remove_cvref_t<X>;
      const auto owner = unless_out_of_memory("expression", [&]() -> result<std::shared_ptr<kept>> {
        return std::make_shared<kept>(std::forward<X>(x));
      });
      return owner ? array_node_of<node>(**owner, *owner)
                   : node{{}, {}, {}, {}, share({owner.error(), {}, {}})};
    }
  }
}

template <class X>
using node_for = decltype(detail::node_of(std::declval<X>()));

template <class Node>
void check_node() noexcept {
  static_assert(mp::mp_size<typename Node::spaces>::value == 1,
                "the arrays of an expression must be in one space; move them with sluice::to");
  static_assert(Node::operands <= most_operands,
                "an expression has at most 32 array operands; eval part of it first");
}

template <function_id Function, class... Xs>
auto make_call(Xs&&... xs) {
  using node = call_node<Function, node_for<Xs>...>;
  check_node<node>();
  static_assert(is_in(element_function<Function>::takes, node::argument),
                "this function takes no complex elements; use sluice::real, imag or abs first");
  return expression<node>{{{{detail::node_of(std::forward<Xs>(xs))...}}}};
}

}  // namespace sluice::detail
