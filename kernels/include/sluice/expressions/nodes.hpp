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

/// If there is no memory for them, it gives extras with that failure.
std::shared_ptr<const array_extras> share(array_extras extras) noexcept;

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

/// What a scalar counts as when types are promoted.
template <class T>
constexpr dtype scalar_type() noexcept {
  if constexpr (requires { T::value; }) {
    return scalar_type<std::remove_const_t<decltype(T::value)>>();
  } else if constexpr (std::is_same_v<T, long double>) {
    return dtype::float64;
  } else {
    return is_half(dtype_of<T>) ? dtype::float32 : dtype_of<T>;
  }
}

template <dtype Type>
struct scalar_node {
  static constexpr dtype type = Type;
  static constexpr std::size_t rank = 0;
  static constexpr std::size_t operands = 0;
  using space = void;

  result<exact_number> value;

  template <dtype To>
  built emit_as(formula_builder& to, bool exactly = false) const {
    static_assert(!is_complex(Type) || is_complex(To) || To == dtype::boolean,
                  "a complex value does not fit a real array; pass its real part");
    return value ? to.number(*value, To, exactly) : to.fail(value.error(), To);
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

/// No operand is rounded, but for a floating scalar beside a floating array.
template <function_id Comparison, class A, class B>
built emit_comparison(formula_builder& to, const A& a, const B& b) {
  if constexpr (scalar_like<A>) {
    return emit_comparison<mirrored(Comparison)>(to, b, a);
  } else if constexpr (scalar_like<B> && (is_integer(A::type) || is_integer(B::type))) {
    const built x = a.emit(to);
    return b.value ? to.compare(Comparison, x, *b.value) : to.fail(b.value.error(), dtype::boolean);
  } else {
    const built x = a.emit(to);
    return to.compare(Comparison, x,
                      emit_as<(scalar_like<B> ? common_type_of<A, B>() : B::type)>(to, b));
  }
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
    return std::apply(
        [&](const First& first, const Others&... others) {
          if constexpr (is_comparison(Function)) {
            return emit_comparison<Function>(to, first, others...);
          } else {
            return to.call(
                Function, type,
                std::array{emit_as<(has_condition ? dtype::boolean : argument)>(to, first),
                           emit_as<argument>(to, others)...});
          }
        },
        this->children);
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
