// count, any and all, for which an element is true unless it is zero. Each is called as
// f(x [, options...]).
#pragma once

#include <sluice/ops/reduction.hpp>

namespace sluice {
namespace detail {

/// Base of the reductions whose value on the host is an `answer`.
template <class Function, class Reduction>
struct asking_function : reducing_function<Function, Reduction> {
  template <element T>
  using value = bool;

  template <class Dispatch, class X, option... Options>
  static auto prepare(Dispatch dispatch, X&& x, const Options&... given) {
    using outcome =
        decltype(reducing_function<Function, Reduction>::prepare(dispatch, x, given...));
    using asked = std::conditional_t<std::is_same_v<outcome, result<bool>>, answer, outcome>;
    return asked(reducing_function<Function, Reduction>::prepare(dispatch, x, given...));
  }
};

}  // namespace detail

/// How many elements are true.
struct count_fn : detail::reducing_function<count_fn, detail::count_reduction> {
  static constexpr std::string_view name = "count";
  template <element T>
  using value = index;
};
inline constexpr count_fn count;

/// False if there are no elements.
struct any_fn : detail::asking_function<any_fn, detail::any_reduction> {
  static constexpr std::string_view name = "any";
};
inline constexpr any_fn any;

/// True if there are no elements.
struct all_fn : detail::asking_function<all_fn, detail::all_reduction> {
  static constexpr std::string_view name = "all";
};
inline constexpr all_fn all;

}  // namespace sluice
