#pragma once

#include <string_view>

namespace sluice::detail {

template <class T>
constexpr const char* decorated_name() noexcept {
  return __PRETTY_FUNCTION__;
}

/// The compiler's spelling of T, for messages.
template <class T>
constexpr std::string_view type_name() noexcept {
  const std::string_view whole = decorated_name<T>();  // "... [with T = name]"
  const std::size_t first = whole.find("T = ") + 4;
  return whole.substr(first, whole.size() - first - 1);
}

}  // namespace sluice::detail
