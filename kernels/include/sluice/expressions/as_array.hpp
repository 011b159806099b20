// An expression as an array: its traits, and the quick forms of a function of two plain arrays.
#pragma once

#include <sluice/expressions/nodes.hpp>

namespace sluice {
namespace detail {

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
  static constexpr formula value{steps, {}, {&last, 1}, 2};
};

/// The formula of a plain pair, or null if an array has extras, or must be broadcast or merged.
template <function_id Function, class Array>
const formula* ready_formula(const call_node<Function, Array, Array>& pair) noexcept {
  const auto& [x, y] = pair.children;
  if (x.extras || y.extras || x.place.byte == y.place.byte) return nullptr;
  for (std::size_t axis = 0; axis != Array::rank; ++axis) {
    if (x.extents[axis] != y.extents[axis]) return nullptr;
  }
  return &pair_formula<Function, Array::type, call_node<Function, Array, Array>::type>::value;
}

template <dtype Type, std::size_t Rank>
  requires(Rank > 0)
[[gnu::always_inline]] inline plain_input<Type, Rank> plain_input_of(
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
      if (const detail::formula* ready = detail::ready_formula(x.root)) {
        const auto& [first, second] = x.root.children;
        const std::array operands{first.as_operand(), second.as_operand()};
        return use(detail::index_span(first.extents), detail::operand_list<space>{operands, ready});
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
