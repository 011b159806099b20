#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <sluice/dispatch/generic.hpp>
#include <sluice/dispatch/type_name.hpp>
#include <string_view>

namespace sluice {

struct method_info {
  std::string_view name;
  std::string_view signature;  ///< the patterns, separated by commas
  std::string_view file;
  std::uint32_t line = 0;

  friend bool operator==(const method_info&, const method_info&) = default;
};

std::ostream& operator<<(std::ostream& out, const method_info& info);

namespace detail {

/// The template arguments of List, as text.
template <class List>
constexpr std::string_view arguments_text() noexcept {
  const std::string_view name = type_name<List>();
  const std::size_t first = name.find('<') + 1;
  const std::size_t last = name.find_last_not_of(' ', name.size() - 2);
  return name.substr(first, last + 1 - first);
}

template <class Entry>
inline constexpr method_info info_of{Entry::method.name, arguments_text<signature_of<Entry>>(),
                                     Entry::method.where.file_name(), Entry::method.where.line()};

template <class... Entries>
constexpr std::array<method_info, sizeof...(Entries)> infos_of(mp::mp_list<Entries...> /*list*/) {
  return {info_of<Entries>...};
}

struct which_mode {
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
  return detail::infos_of(detail::visible_methods<Function, Owners...>{});
}

}  // namespace sluice
