// Eigen's matrices, arrays, maps, blocks and transposes, in either storage order. What is a vector
// at compile time has rank 1. An unevaluated expression has no memory, and is not an array.
#pragma once

#include <Eigen/Core>
#include <array>
#include <sluice/arrays/traits.hpp>

namespace sluice {
namespace detail {

template <class Derived>
void as_eigen_dense(const Eigen::DenseBase<Derived>*);
template <class Derived>
void as_eigen_owner(const Eigen::PlainObjectBase<Derived>*);
template <class Plain, int Options, class Stride>
void as_eigen_owner(const Eigen::Ref<const Plain, Options, Stride>*);  // it may hold a copy

/// Whether X's own account of its strides is known to be right. It is wrong for Eigen 5's
/// IndexedView, and for a Diagonal or a Reshaped of something with an inner stride.
template <class X>
struct eigen_is_sound;

std::false_type eigen_soundness(const void*);
template <class Derived>
std::true_type eigen_soundness(const Eigen::PlainObjectBase<Derived>*);
template <class Plain, int Options, class Stride>
std::true_type eigen_soundness(const Eigen::Map<Plain, Options, Stride>*);
template <class Plain, int Options, class Stride>
std::true_type eigen_soundness(const Eigen::Ref<Plain, Options, Stride>*);
template <class X, int Rows, int Columns, bool Panel>
eigen_is_sound<X> eigen_soundness(const Eigen::Block<X, Rows, Columns, Panel>*);
template <class X>
eigen_is_sound<X> eigen_soundness(const Eigen::Transpose<X>*);
template <class X>
eigen_is_sound<X> eigen_soundness(const Eigen::ArrayWrapper<X>*);
template <class X>
eigen_is_sound<X> eigen_soundness(const Eigen::MatrixWrapper<X>*);

template <class X>
using eigen_has_unit_step =
    std::bool_constant<eigen_is_sound<X>::value && X::InnerStrideAtCompileTime == 1>;

template <class X, int Offset>
eigen_has_unit_step<X> eigen_soundness(const Eigen::Diagonal<X, Offset>*);
template <class X, int Rows, int Columns, int Order>
eigen_has_unit_step<X> eigen_soundness(const Eigen::Reshaped<X, Rows, Columns, Order>*);

template <class X>
struct eigen_is_sound : decltype(detail::eigen_soundness(std::declval<X*>())){};

template <class X>
concept eigen_memory = requires(X* x) {
  detail::as_eigen_dense(x);
  x->data();
  requires element<typename X::Scalar>;
  requires(X::Flags & Eigen::DirectAccessBit) != 0;
  requires eigen_is_sound<X>::value;
};

template <class X>
concept eigen_owner = requires(X* x) { detail::as_eigen_owner(x); };

template <class X>
concept eigen_unit_stride =
    (X::IsVectorAtCompileTime != 0 || X::IsRowMajor != 0) && X::InnerStrideAtCompileTime == 1;

template <class X>
concept eigen_dense = eigen_unit_stride<X> && (X::IsVectorAtCompileTime != 0 ||
                                               std::is_base_of_v<Eigen::PlainObjectBase<X>, X>);

template <class X>
struct eigen_strides {
  static auto strides(const X& x) {
    if constexpr (X::IsVectorAtCompileTime) {
      return std::array{x.innerStride()};
    } else {
      return std::array{x.rowStride(), x.colStride()};
    }
  }
};
template <eigen_dense X>
struct eigen_strides<X> {};

}  // namespace detail

template <detail::eigen_memory X>
struct array_traits<X> : detail::eigen_strides<X> {
  using element_type = typename X::Scalar;
  using space = cpu;
  static constexpr std::size_t rank = X::IsVectorAtCompileTime ? 1 : 2;
  static constexpr bool borrowed = !detail::eigen_owner<X>;
  static constexpr bool unit_stride = detail::eigen_unit_stride<X>;

  static auto* data(X& x) { return x.data(); }
  static const element_type* data(const X& x) { return x.data(); }

  static std::array<index, rank> extents(const X& x) {
    if constexpr (rank == 1) {
      return {x.size()};
    } else {
      return {x.rows(), x.cols()};
    }
  }
};

}  // namespace sluice
