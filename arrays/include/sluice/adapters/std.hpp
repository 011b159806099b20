// std::vector, std::array, std::span and C arrays. sluice.hpp includes this.
#pragma once

#include <array>
#include <sluice/arrays/traits.hpp>
#include <span>
#include <utility>
#include <vector>

namespace sluice {
namespace detail {

template <class T>
struct contiguous_traits {
  using element_type = T;
  using space = cpu;
  static constexpr std::size_t rank = 1;
  static auto data(auto& x) noexcept { return x.data(); }
  static auto extents(const auto& x) noexcept { return std::array{x.size()}; }
};

}  // namespace detail

template <element T, class Allocator>
  requires(!std::is_same_v<T, bool>)
struct array_traits<std::vector<T, Allocator>> : detail::contiguous_traits<T> {};

template <element T, std::size_t Size>
struct array_traits<std::array<T, Size>> : detail::contiguous_traits<T> {};

template <element T, std::size_t Size>
struct array_traits<std::span<T, Size>> : detail::contiguous_traits<T> {
  static constexpr bool borrowed = true;
};

/// Its bits have no addresses, so it can be read but not viewed.
template <class Allocator>
struct array_traits<std::vector<bool, Allocator>> {
  using element_type = bool;
  using space = cpu;
  static constexpr std::size_t rank = 1;
  static auto extents(const auto& x) noexcept { return std::array{x.size()}; }
  static bool get(const auto& x, std::array<index, 1> at) { return x.begin()[at[0]]; }
};

template <class Array>
  requires std::is_bounded_array_v<Array> && element<std::remove_all_extents_t<Array>>
struct array_traits<Array> {
  using element_type = std::remove_all_extents_t<Array>;
  using space = cpu;
  static constexpr std::size_t rank = std::rank_v<Array>;
  static auto* data(Array& x) noexcept { return reinterpret_cast<element_type*>(&x); }
  static auto* data(const Array& x) noexcept { return reinterpret_cast<const element_type*>(&x); }
  static auto extents(const Array& /*x*/) noexcept {
    return []<std::size_t... Axes>(std::index_sequence<Axes...> /*axes*/) {
      return std::array{std::extent_v<Array, Axes>...};
    }(std::make_index_sequence<rank>{});
  }
};

}  // namespace sluice
