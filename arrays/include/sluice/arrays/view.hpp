// `view`: from a pointer or from any registered array.
#pragma once

#include <sluice/arrays/array.hpp>
#include <sluice/dispatch/type_name.hpp>
#include <string_view>

namespace sluice {
namespace detail {

template <bool UnitStride, class T, std::size_t Rank, class Space>
using view_type = std::conditional_t<UnitStride, subarray<T, Rank, Space>, strided<T, Rank, Space>>;

template <class X>
using view_of = view_type<unit_stride<X>, access_t<X>, rank_v<X>, space_t<X>>;

template <class T, std::size_t Rank, class Space>
void as_library_type(const view_base<T, Rank, Space>*);
template <class T, std::size_t Rank, class Space>
void as_library_type(const array<T, Rank, Space>*);

/// A type whose layout was checked when the object was made.
template <class X>
concept valid_by_construction = requires(X* x) { detail::as_library_type(x); };

/// Why a type with only `get` cannot be used where memory is needed.
[[nodiscard]] tl::unexpected<error> no_memory(std::string_view operation, std::string_view type,
                                              bool on_device);

template <class View>
result<View> checked(std::string_view operation, const View& x) {
  constexpr dtype type = dtype_of<typename View::element_type>;
  const auto valid = check_view(operation, x.extents(), x.strides(),
                                {size_of(type), alignment_of(type)}, address_of(x.data()));
  if (!valid) return pass_on(valid);
  return x;
}

/// The one door from a registered array to its memory.
template <array_like X>
result<view_of<X>> checked_view(std::string_view operation, X& x) {
  if constexpr (!addressable<X>) {
    return no_memory(operation, type_name<std::remove_const_t<X>>(), device_space<space_t<X>>);
  } else {
    const auto extents = detail::extents_of(x);
    auto strides = dense_strides(extents);
    if constexpr (has_strides<X>) strides = indices<rank_v<X>>(traits<X>::strides(x)).values;
    const view_of<X> seen(trusted{}, traits<X>::data(x), extents, strides, detail::space_of(x));
    if constexpr (valid_by_construction<X>) {
      // Rank 0 has one element even when default-constructed or moved from.
      if (rank_v<X> == 0 && !seen.data()) return null_data(operation, extents);
      return seen;
    } else {
      if constexpr (has_strides<X> && unit_stride<X> && rank_v<X> > 0) {
        if (strides.back() != 1 && extents.back() > 1) {
          return fail(errc::invalid_argument, operation,
                      {type_name<X>(), " has strides ", index_span(strides),
                       " though its traits promise unit_stride; remove that member"});
        }
      }
      return checked(operation, seen);
    }
  }
}

template <class Handle>
using pointee_t = typename pointee<Handle>::type;

template <class Handle, class... Space>
concept handle_in = element<pointee_t<Handle>> &&
                    std::same_as<Handle, handle_t<space_or_cpu<Space...>, pointee_t<Handle>>>;

}  // namespace detail

/// A view of the whole of x.
template <viewable X>
[[nodiscard]] auto view(X&& x) {
  return detail::with_values([](auto& whole) { return detail::checked_view("view", whole); }, x);
}

/// A view of dense memory that the caller owns.
template <class Handle, detail::extents_argument Extents = detail::no_extents,
          memory_space... Space>
  requires detail::handle_in<Handle, Space...>
[[nodiscard]] auto view(Handle data, const Extents& extents, const Space&... space) {
  using where = detail::space_or_cpu<Space...>;
  using made = subarray<detail::pointee_t<Handle>, detail::rank_of_extents<Extents>, where>;
  const auto shape = detail::to_indices(extents);
  return detail::checked(
      "view", made(detail::trusted{}, data, shape, detail::dense_strides(shape), where{space...}));
}

/// A view of memory that the caller owns. `data` is element (0, ..., 0).
template <class Handle, detail::extents_argument Extents = detail::no_extents,
          memory_space... Space>
  requires detail::handle_in<Handle, Space...>
[[nodiscard]] auto view(Handle data, const Extents& extents,
                        const detail::indices<detail::rank_of_extents<Extents>>& strides,
                        const Space&... space) {
  using where = detail::space_or_cpu<Space...>;
  using made = strided<detail::pointee_t<Handle>, detail::rank_of_extents<Extents>, where>;
  return detail::checked("view", made(detail::trusted{}, data, detail::to_indices(extents),
                                      strides.values, where{space...}));
}

template <class Handle, std::size_t Rank, memory_space... Space>
  requires detail::handle_in<Handle, Space...>
[[nodiscard]] auto view(Handle data, detail::braced<Rank> extents, const Space&... space) {
  return sluice::view(data, detail::to_indices(extents), space...);
}

template <class Handle, std::size_t Rank, memory_space... Space>
  requires detail::handle_in<Handle, Space...>
[[nodiscard]] auto view(Handle data, detail::braced<Rank> extents,
                        const std::type_identity_t<detail::indices<Rank>>& strides,
                        const Space&... space) {
  return sluice::view(data, detail::to_indices(extents), strides, space...);
}

}  // namespace sluice
