#pragma once

#include <boost/mp11/algorithm.hpp>
#include <sluice/arrays/spaces.hpp>
#include <type_traits>

namespace sluice {

namespace detail {
struct option_tag {};
/// Added to a call whose source is a temporary owner.
struct temporary_source : option_tag {};
struct bundle_tag : option_tag {};
}  // namespace detail

template <class T>
concept option = std::is_base_of_v<detail::option_tag, T>;

template <memory_space Space>
struct on_t : detail::option_tag {
  Space space;
};

/// Runs the call on this stream, queue or thread count instead of the array's own.
template <memory_space Space>
[[nodiscard]] constexpr on_t<Space> on(const Space& space) noexcept {
  return {{}, space};
}

/// A call's options in one object: the last argument that a method receives. It is an option
/// itself, so a method can pass it on to another call.
template <option... Options>
struct options : detail::bundle_tag, Options... {
  /// The space given with `on`, or else `own`.
  template <memory_space Space>
  [[nodiscard]] constexpr Space space_or(const Space& own) const noexcept {
    if constexpr (std::is_base_of_v<on_t<Space>, options>) {
      return static_cast<const on_t<Space>&>(*this).space;
    } else {
      return own;
    }
  }
};

namespace detail {

template <option... Options>
constexpr options<Options...> bundle(const Options&... given) noexcept {
  return {{}, given...};
}
template <option... Options, option... More>
constexpr options<Options..., More...> bundle(const options<Options...>& given,
                                              const More&... more) noexcept {
  return {{}, static_cast<const Options&>(given)..., more...};
}

/// Whether every option that the caller gave is an `on` for one of these spaces.
template <class Options, class... Spaces>
inline constexpr bool runs_on = false;
template <class... Options, class... Spaces>
inline constexpr bool runs_on<options<Options...>, Spaces...> =
    (mp::mp_contains<mp::mp_list<temporary_source, on_t<Spaces>...>, Options>::value && ...);

}  // namespace detail
}  // namespace sluice
