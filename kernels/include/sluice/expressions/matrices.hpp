// constant, diag_matrix and add_diag. Like any expression, they take no memory.
#pragma once

#include <sluice/expressions/from_arguments.hpp>

namespace sluice {
namespace detail {

template <dtype Type, class Scalar, std::size_t Rank, class Space>
struct constant_node {
  static constexpr dtype type = Type;
  static constexpr std::size_t rank = Rank;
  static constexpr std::size_t operands = 0;
  using space = Space;

  Scalar value;
  std::array<index, Rank> extents;
  Space own_space;

  [[nodiscard]] Space where() const noexcept { return own_space; }
  built emit(formula_builder& to) const {
    return to.spread(value.template emit_as<Type>(to, true), extents);
  }
};

template <class Vector>
struct diagonal_matrix_node : parent_node<Vector> {
  static constexpr dtype type = Vector::type;
  static constexpr std::size_t rank = 2;
  static constexpr std::size_t operands = Vector::operands + 1;

  built emit(formula_builder& to) const {
    const built entries = std::get<0>(this->children).emit(to);
    const index n = entries.shape.extent[0];
    return to.call(function_id::select, type,
                   std::array{to.on_diagonal(n, n), entries, to.scalar({}, type)});
  }
};

/// Elements off the diagonal pass through untouched, even a -0.
template <class Matrix, class Addend>
struct add_diagonal_node : parent_node<Matrix, Addend> {
  static constexpr dtype type = argument_type(domain::number, common_type_of<Matrix, Addend>());
  static constexpr std::size_t operands = Matrix::operands + Addend::operands + 1;

  built emit(formula_builder& to) const {
    const built matrix = emit_as<type>(to, std::get<0>(this->children));
    const std::size_t mark = to.mark();
    built addend = emit_as<type>(to, std::get<1>(this->children));
    const index_span last_two = std::span(matrix.shape.extent).subspan(Matrix::rank - 2, 2);
    if constexpr (Addend::rank == 1) addend = to.along_diagonal(addend, mark, last_two);
    const built sum = to.call(function_id::add, type, std::array{matrix, addend});
    return to.call(function_id::select, type,
                   std::array{to.on_diagonal(last_two[0], last_two[1]), sum, matrix});
  }
};

}  // namespace detail

/// An array of one value, whose type is the value's unless one is named: `constant<float>(1, {n})`.
template <class T = void, detail::scalar_argument Value,
          detail::extents_argument Extents = detail::no_extents, memory_space... Space>
[[nodiscard]] auto constant(const Value& value, const Extents& extents, const Space&... space) {
  using scalar = detail::node_for<const Value&>;
  using held = detail::value_of<Value>;
  using own = std::conditional_t<element<held>, held, detail::type_with<scalar::type>>;
  using where = detail::space_or_cpu<Space...>;
  using node = detail::constant_node<dtype_of<std::conditional_t<std::is_void_v<T>, own, T>>,
                                     scalar, detail::rank_of_extents<Extents>, where>;
  return expression<node>{{detail::node_of(value), detail::to_indices(extents), where{space...}}};
}

template <class T = void, detail::scalar_argument Value, std::size_t Rank, memory_space... Space>
[[nodiscard]] auto constant(const Value& value, detail::braced<Rank> extents,
                            const Space&... space) {
  return sluice::constant<T>(value, detail::to_indices(extents), space...);
}

/// The square matrix with v on its diagonal, and zeros elsewhere.
template <array_argument V>
  requires(rank_v<V> == 1)
[[nodiscard]] auto diag_matrix(V&& v) {
  using node = detail::diagonal_matrix_node<detail::node_for<V>>;
  detail::check_node<node>();
  return expression<node>{{{{detail::node_of(std::forward<V>(v))}}}};
}

/// m, with a scalar or a vector of length min(rows, columns) added to its diagonal. Any axes before
/// the last two are a batch.
template <array_argument M, detail::operand D>
  requires(rank_v<M> >= 2 && detail::node_for<D>::rank <= 1)
[[nodiscard]] auto add_diag(M&& m, D&& addend) {
  using node = detail::add_diagonal_node<detail::node_for<M>, detail::node_for<D>>;
  detail::check_node<node>();
  return expression<node>{
      {{{detail::node_of(std::forward<M>(m)), detail::node_of(std::forward<D>(addend))}}}};
}

}  // namespace sluice
