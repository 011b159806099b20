#pragma once

#include <sluice/dispatch/generic.hpp>

namespace sluice {
namespace detail {

struct which_mode {
  static constexpr bool opens_arguments = false;

  template <class Function, class Entry, class... Args>
  static constexpr Entry enter(Args&&... /*args*/) {
    return {};
  }
};

}  // namespace detail

/// The method that `function(args...)` ends in. It depends on the arguments' types alone.
template <generic_function Function, detail::dispatchable... Args>
[[nodiscard]] constexpr method_info which(Function /*function*/, Args&&... args) noexcept {
  using outcome = decltype(Function::prepare(detail::dispatcher<Function, detail::which_mode>{},
                                             std::forward<Args>(args)...));
  return detail::info_of<detail::value_of<outcome>>;
}

/// The function's own methods, and those that Owners and their supertypes add.
template <class... Owners, generic_function Function>
[[nodiscard]] constexpr auto methods(Function /*function*/) noexcept {
  return []<class... Entries>(boost::mp11::mp_list<Entries...> /*visible*/) {
    return detail::infos_of<Entries...>;
  }(detail::visible_methods<Function, Owners...>{});
}

}  // namespace sluice
