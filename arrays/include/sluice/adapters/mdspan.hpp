// Any implementation of mdspan, with a strided layout and the default accessor, as a host array:
// the standard one, Kokkos's and cuda::std's. Include that implementation's own header too.
// For one over device memory, use `view(m, sluice::cuda{})`.
#pragma once

#include <array>
#include <sluice/arrays/traits.hpp>

namespace sluice {
namespace detail {

template <class M>
concept strided_mdspan = requires(const M& m) {
  requires element<typename M::element_type>;
  typename M::accessor_type;
  requires M::is_always_strided();
  m.mapping();
  { m.data_handle() } -> std::convertible_to<typename M::element_type*>;
};

template <class M>
struct dense_mdspan_traits {
  using element_type = typename M::element_type;
  using space = cpu;
  static constexpr std::size_t rank = M::rank();
  static constexpr bool borrowed = true;

  static element_type* data(const M& m) { return m.data_handle(); }
  static std::array<index, rank> extents(const M& m) {
    std::array<index, rank> all{};
    for (std::size_t axis = 0; axis != rank; ++axis) all[axis] = static_cast<index>(m.extent(axis));
    return all;
  }
};

template <class M>
struct strided_mdspan_traits : dense_mdspan_traits<M> {
  /// A mapping need not put the first element at offset 0.
  static auto* data(const M& m) {
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...> /*axes*/) {
      using position = typename M::index_type;
      return m.empty() ? m.data_handle() : m.data_handle() + m.mapping()(position{Axes * 0}...);
    }(std::make_index_sequence<M::rank()>{});
  }
  static std::array<index, M::rank()> strides(const M& m) {
    std::array<index, M::rank()> all{};
    if constexpr (M::rank() > 0) {
      for (std::size_t axis = 0; axis != M::rank(); ++axis)
        all[axis] = static_cast<index>(m.stride(axis));
    }
    return all;
  }
};

/// Every implementation's default layout is its layout_right.
template <class M, class WithDefaultLayout>
using mdspan_traits = std::conditional_t<
    std::is_same_v<typename M::layout_type, typename WithDefaultLayout::layout_type>,
    dense_mdspan_traits<M>, strided_mdspan_traits<M>>;

}  // namespace detail

template <template <class...> class Mdspan, class T, class Extents, class Layout, class Accessor>
  requires detail::strided_mdspan<Mdspan<T, Extents, Layout, Accessor>> &&
           std::is_same_v<Accessor, typename Mdspan<T, Extents>::accessor_type>
struct array_traits<Mdspan<T, Extents, Layout, Accessor>>
    : detail::mdspan_traits<Mdspan<T, Extents, Layout, Accessor>, Mdspan<T, Extents>> {};

}  // namespace sluice
