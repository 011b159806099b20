#pragma once

#include <sluice/dispatch/generic.hpp>

namespace sluice {
namespace detail {

struct chosen_at_run_time {};
template <>
inline constexpr method_info info_of<chosen_at_run_time>{"run-time table", {}, {}};

struct which_mode {
  template <class Table, class... Args>
  static constexpr chosen_at_run_time open(Args&... /*args*/) {
    return {};
  }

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
