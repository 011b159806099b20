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

}  // namespace detail
}  // namespace sluice
