#pragma once

#include <sluice/dispatch/generic.hpp>
#include <variant>

namespace sluice {
namespace detail {

template <class... Alternatives>
struct erasure<std::variant<Alternatives...>> {
  using alternatives = mp::mp_list<std::remove_cv_t<Alternatives>...>;
  static constexpr std::size_t position(const std::variant<Alternatives...>& x) noexcept {
    return x.index();
  }
  static constexpr bool is_valueless(const std::variant<Alternatives...>& x) noexcept {
    return x.valueless_by_exception();
  }
  template <std::size_t Position, class Variant>
  static constexpr auto& open(Variant& x) {
    if (x.index() != Position) __builtin_unreachable();
    return std::get<Position>(x);
  }
};

template <class Function>
struct table_dispatcher {
  template <class... Args>
  auto operator()(Args&&... args) const {
    return run_time_table<Function, dispatcher<Function, run_mode>,
                          std::remove_reference_t<Args>...>::call(args...);
  }
};

}  // namespace detail

/// Calls the method for what each std::variant among the arguments holds, through a constant table.
/// It returns a result of the methods' common type. A combination with no method, or with no most
/// specific one, is errc::no_method or errc::ambiguous.
template <generic_function Function, detail::dispatchable... Args>
[[nodiscard]] auto visit(Function /*function*/, Args&&... args) {
  return Function::prepare(detail::table_dispatcher<Function>{}, std::forward<Args>(args)...);
}

}  // namespace sluice
