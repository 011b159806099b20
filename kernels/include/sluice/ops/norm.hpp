#pragma once

#include <limits>
#include <sluice/backend.hpp>
#include <sluice/ops/options.hpp>

namespace sluice {

inline constexpr double inf = std::numeric_limits<double>::infinity();

/// The type of a norm of such elements.
template <element T>
using norm_t = std::conditional_t<detail::half_precision<T> || dtype_of<T> == dtype::float32 ||
                                      dtype_of<T> == dtype::complex64,
                                  float, double>;

namespace detail {

template <class T>
inline constexpr bool is_constant = false;
template <auto Value>
inline constexpr bool is_constant<val_t<Value>> = true;

template <class T>
concept real_number = accepts<signature<is::real>, mp::mp_list<T>>::value;

/// Rounds a primitive's result to T. What `which` and `explain` return passes through.
template <class T, class Outcome>
auto narrow_to(Outcome outcome) {
  if constexpr (std::is_same_v<Outcome, result<double>>) {
    return outcome ? result<T>(static_cast<T>(*outcome)) : result<T>(pass_on(outcome));
  } else {
    return outcome;
  }
}

result<double> norm_of_erased(const any_view& x, double p);
result<std::vector<fact>> explain_norm_of_erased(const any_view& x, double p);

/// A method body that applies the options to an any_view, and then calls Use.
template <auto Use>
struct with_erased {
  auto operator()(const any_view& x, double p, options<> /*none*/) const { return Use(x, p); }

  template <class Space>
  auto operator()(const any_view& x, double p, const options<on_t<Space>>& given) const {
    return x.on(given.space).and_then([p](const any_view& moved) { return Use(moved, p); });
  }
};

}  // namespace detail

/// norm(x [, p = 2] [, options...]): the entry-wise p-norm. docs/numerics.md defines it.
/// Every method receives (x, p, options), where p is a double that is not NaN, or a val_t.
struct norm_fn : generic<norm_fn> {
  static constexpr std::size_t arity = 3;
  template <class Dispatch, class X, class P, option... Options>
    requires detail::real_number<detail::value_of<P>>
  static auto prepare(Dispatch dispatch, X&& x, const P& p, const Options&... given) {
    using order =
        std::conditional_t<detail::is_constant<detail::value_of<P>>, detail::value_of<P>, double>;
    using outcome =
        detail::as_result<decltype(dispatch(detail::unwrap(x), order{}, detail::bundle(given...)))>;
    if (const error* failure = detail::first_error(x, p)) return outcome(tl::unexpect, *failure);
    const auto exponent = static_cast<order>(detail::unwrap(p));
    if (__builtin_isnan(static_cast<double>(exponent))) {
      return outcome(detail::fail(errc::invalid_argument, "norm",
                                  {"p is NaN; pass a real number, sluice::inf or -sluice::inf"}));
    }
    return outcome(dispatch(detail::unwrap(x), order{exponent}, detail::bundle(given...)));
  }

  template <class Dispatch, class X, option... Options>
  static auto prepare(Dispatch dispatch, X&& x, const Options&... given) {
    return prepare(dispatch, x, 2.0, given...);
  }

  static constexpr auto methods() {
    return method_table(
        forwarding_method<is::array<>, is::real, is::any>(
            "norm",
            []<class X, class Options>(auto call, const X& x, auto p, const Options& given) {
              static_assert(
                  detail::runs_on<Options, space_t<X>>,
                  "sluice::on must name the array's own space; move data with sluice::to");
              const detail::backend<space_t<X>> runner{given.space_or(detail::space_of(x))};
              const detail::norm_request request{"norm", static_cast<double>(p)};
              return detail::narrow_to<norm_t<element_t<X>>>(
                  call(detail::reduce_primitive, runner, request, x));
            }),
        method<any_view, is::real, is::any>("norm.any_view",
                                            detail::with_erased<detail::norm_of_erased>{})
            .explained_by(detail::with_erased<detail::explain_norm_of_erased>{}));
  }
};
inline constexpr norm_fn norm;

}  // namespace sluice
