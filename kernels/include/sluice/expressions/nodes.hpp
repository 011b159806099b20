// The tree of an expression. A node has a `type`, a `rank`, a `space` that is void for a scalar,
// and a count of `operands`, and `emit`s itself into a formula_builder.
#pragma once

#include <memory>
#include <sluice/expressions/builder.hpp>
#include <sluice/expressions/promotion.hpp>
#include <sluice/ops/fill.hpp>
#include <tuple>

namespace sluice {

/// A lazy, element-wise function of arrays and scalars. It holds views of its operands, and any
/// errors among them, until it is reduced, evaluated or assigned.
template <class Node>
struct expression {
  Node root;
};

namespace detail {

using built = formula_builder::value;

struct array_extras {
  std::optional<error> failure;
  element_source source{};  ///< in place of memory, if it has a `read`
  std::shared_ptr<const void> owner;
};

std::shared_ptr<const array_extras> share(array_extras extras);

template <dtype Type, std::size_t Rank, class Space>
struct array_node {
  static constexpr dtype type = Type;
  static constexpr std::size_t rank = Rank;
  static constexpr std::size_t operands = 1;
  using space = Space;

  address place{};
  std::array<index, Rank> extents{};
  std::array<index, Rank> strides{};
  Space own_space{};
  /// Null for a view of memory, which is therefore quick to make and to copy.
  std::shared_ptr<const array_extras> extras;

  [[nodiscard]] Space where() const noexcept { return own_space; }

  /// For one that has no extras.
  [[nodiscard]] reduce_operand<Space> as_operand() const noexcept {
    return {handle_at<handle_t<Space, const std::byte>>(place), type, strides.data()};
  }

  built emit(formula_builder& to) const {
    if (extras && extras->failure) return to.fail(*extras->failure, type);
    const bool has_source = extras && extras->source.read != nullptr;
    return to.load(layout(extents, strides), place, type, has_source ? &extras->source : nullptr);
  }
};

template <class T>
struct scalar_node {
  static constexpr dtype type = dtype_of<T>;
  static constexpr std::size_t rank = 0;
  static constexpr std::size_t operands = 0;
  using space = void;

  result<T> value;

  /// An integer type must hold the value.
  template <dtype Type>
  built emit_as(formula_builder& to) const {
    using carrier = type_with<carrier_of(Type)>;
    if (!value) return to.fail(value.error(), Type);
    if constexpr (Type == dtype::boolean) {
      return to.scalar(*to_element<bool>(to.operation(), *value != T{}), Type);
    } else {
      const auto held = to_element<std::conditional_t<is_integer(Type), type_with<Type>, carrier>>(
          to.operation(), *value);
      return held ? to.scalar(*to_element<carrier>(to.operation(), *value), Type)
                  : to.fail(held.error(), Type);
    }
  }
};

template <class Node>
concept scalar_like = std::is_void_v<typename Node::space>;

template <dtype Type, class Node>
built emit_as(formula_builder& to, const Node& node) {
  if constexpr (scalar_like<Node>) {
    return node.template emit_as<Type>(to);
  } else {
    return to.cast(node.emit(to), Type, false);
  }
}

/// What the nodes that have children share.
template <class... Children>
struct parent_node {
  using spaces = mp::mp_unique<mp::mp_remove<mp::mp_list<typename Children::space...>, void>>;
  using space = mp::mp_front<spaces>;
  static constexpr std::size_t rank = [] {
    std::size_t most = 0;
    ((most = Children::rank > most ? Children::rank : most), ...);
    return most;
  }();
  static constexpr std::size_t operands = (Children::operands + ...);

  std::tuple<Children...> children;

  [[nodiscard]] space where() const noexcept {
    return std::get<mp::mp_find<mp::mp_list<typename Children::space...>, space>::value>(children)
        .where();
  }
};

template <class First, class... Others>
constexpr dtype common_type_of() noexcept {
  typed_argument common{First::type, scalar_like<First>};
  ((common = promote(common, {Others::type, scalar_like<Others>})), ...);
  return common.type;
}

template <function_id Function, class First, class... Others>
struct call_node : parent_node<First, Others...> {
  using function = element_function<Function>;
  static constexpr bool has_condition = function::arity == 3;
  static constexpr dtype argument = [] {
    if constexpr (has_condition) {
      return argument_type(function::takes, common_type_of<Others...>());
    } else {
      return argument_type(function::takes, common_type_of<First, Others...>());
    }
  }();
  static constexpr dtype type = result_type(function::gives, argument);

  built emit(formula_builder& to) const {
    const auto arguments = std::apply(
        [&](const First& first, const Others&... others) {
          return std::array{emit_as<(has_condition ? dtype::boolean : argument)>(to, first),
                            emit_as<argument>(to, others)...};
        },
        this->children);
    return to.call(Function, type, arguments);
  }
};

template <dtype Type, class Child>
struct cast_node : parent_node<Child> {
  static constexpr dtype type = Type;

  built emit(formula_builder& to) const {
    return to.cast(std::get<0>(this->children).emit(to), Type, true);
  }
};

template <class T>
inline constexpr bool is_expression = false;
template <class Node>
inline constexpr bool is_expression<expression<Node>> = true;

template <class X>
concept scalar_argument = scalar<value_of<X>>;

/// An array, an expression or a scalar, or a result holding one.
template <class X>
concept operand = array_argument<X> || scalar_argument<X>;

template <class T>
auto plain_scalar(const T& x) {
  if constexpr (requires { T::value; }) {
    return T::value;
  } else if constexpr (half_precision<T>) {
    return static_cast<float>(x);
  } else if constexpr (std::is_same_v<T, long double>) {
    return static_cast<double>(x);
  } else {
    return x;
  }
}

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
    using plain = decltype(plain_scalar(std::declval<held>()));
    return scalar_node<plain>{
        with_values([](const held& value) { return plain_scalar(value); }, x)};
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
      auto owner = std::make_shared<const std::remove_cvref_t<X>>(std::forward<X>(x));
      return array_node_of<node>(*owner, owner);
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

/// A function of two arrays of the type that it takes, such as a - b. Its formula is a constant.
template <class Node>
inline constexpr bool is_plain_pair = false;
template <function_id Function, dtype Type, std::size_t Rank, class Space>
inline constexpr bool is_plain_pair<
    call_node<Function, array_node<Type, Rank, Space>, array_node<Type, Rank, Space>>> =
    Rank > 0 &&
    carrier_of(Type) == Type&& argument_type(element_function<Function>::takes, Type) == Type;

template <function_id Function, dtype Argument, dtype Type>
struct pair_formula {
  static constexpr std::array<step, 3> steps{{{step_kind::load, Argument, {}, 0, {0}},
                                              {step_kind::load, Argument, {}, 0, {1}},
                                              {step_kind::call, Type, Function, 2, {0, 1}}}};
  static constexpr formula::result last{2, Type};
  static constexpr formula recipe{steps, {}, {&last, 1}, 2};
};

/// The formula of a plain pair, or null if an array has extras, or must be broadcast or merged.
template <function_id Function, class Array>
const formula* ready_formula(const call_node<Function, Array, Array>& pair) noexcept {
  const auto& [x, y] = pair.children;
  if (x.extras || y.extras || x.place.byte == y.place.byte) return nullptr;
  for (std::size_t axis = 0; axis != Array::rank; ++axis) {
    if (x.extents[axis] != y.extents[axis]) return nullptr;
  }
  return &pair_formula<Function, Array::type, call_node<Function, Array, Array>::type>::recipe;
}

template <dtype Type, std::size_t Rank>
  requires(has_shortcuts<type_with<Type>> && Rank > 0)
[[gnu::always_inline]] inline plain_input<type_with<Type>, Rank> plain_input_of(
    const expression<call_node<function_id::subtract, array_node<Type, Rank, cpu>,
                               array_node<Type, Rank, cpu>>>& difference) noexcept {
  using pointer = const type_with<Type>*;
  const auto& [x, y] = difference.root.children;
  index mismatch = 0;
  for (std::size_t axis = 0; axis != Rank; ++axis)
    mismatch |= (x.extents[axis] ^ y.extents[axis]) | (x.strides[axis] ^ y.strides[axis]);
  if (mismatch != 0 || x.extras || y.extras) return {};
  return {handle_at<pointer>(x.place), handle_at<pointer>(y.place), x.extents, x.strides};
}

/// Emits a node as a formula's result, or as several if it has `emit_results`.
template <class Node>
void emit_root(formula_builder& to, const Node& root) {
  if constexpr (requires { root.emit_results(to); }) {
    root.emit_results(to);
  } else {
    to.add_result(root.emit(to));
  }
}

}  // namespace detail

template <class Node>
struct array_traits<expression<Node>> {
  using element_type = detail::type_with<Node::type>;
  using space = typename Node::space;
  using supertype = is::expression<element_type, space>;
  static constexpr std::size_t rank = Node::rank;
  static constexpr bool is_lazy = true;

  static space where(const expression<Node>& x) noexcept { return x.root.where(); }

  /// Zeros, if the expression holds an error.
  static std::array<index, rank> extents(const expression<Node>& x) {
    std::array<index, rank> found{};
    static_cast<void>(
        open<result<void>>("extents", x, [&](detail::index_span shape, const auto& /*operands*/) {
          for (std::size_t axis = 0; axis != rank; ++axis) found[axis] = shape[axis];
          return result<void>{};
        }));
    return found;
  }

  /// Returns `use(extents, operands)`, or the first error in the expression.
  template <class Outcome, class Use>
  static Outcome open(std::string_view operation, const expression<Node>& x, Use use) {
    if constexpr (detail::is_plain_pair<Node>) {
      if (const detail::formula* recipe = detail::ready_formula(x.root)) {
        const auto& [first, second] = x.root.children;
        const std::array operands{first.as_operand(), second.as_operand()};
        return use(detail::index_span(first.extents),
                   detail::operand_list<space>{operands, recipe});
      }
    }
    detail::formula_builder builder(operation);
    detail::emit_root(builder, x.root);
    if (const auto valid = builder.finish(); !valid) return detail::pass_on(valid);
    return detail::with_operands_of<space>(
        builder, [&](const auto& operands) -> Outcome { return use(builder.extents(), operands); });
  }
};

}  // namespace sluice
