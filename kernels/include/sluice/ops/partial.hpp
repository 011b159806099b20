// partial, merge and finish: one reduction over several arrays, which may be in different spaces.
#pragma once

#include <sluice/ops/counts.hpp>
#include <sluice/ops/dot.hpp>
#include <sluice/partial_state.hpp>

namespace sluice {

/// The unfinished state of a reduction. It is trivially copyable, and by default is the state of no
/// elements. T is the result's element type, or for a position, the type that is compared.
template <generic_function Function, element T>
struct partial_result {
  /// How many elements it has seen.
  [[nodiscard]] index count() const noexcept { return state.count; }

  /// The same state, with its position replaced by `place(position)`. It merges only with others
  /// that are placed, and no merge moves it.
  template <std::invocable<index> Place>
    requires(Function::what >= detail::statistic::argmin)
  [[nodiscard]] partial_result placed(Place place) const {
    partial_result moved = *this;
    if (count() != 0) moved.state.position = place(state.position);
    moved.state.is_placed = true;
    return moved;
  }

  detail::partial_state state{.choice = {Function::what}, .type = dtype_of<T>};  ///< not public
};

namespace detail {

template <class Function>
concept has_partial = generic_function<Function> && requires { Function::what; };

/// Positions can be merged where their elements' keys compare.
template <class T>
using compared_t = std::conditional_t<is_integer(dtype_of<T>), sum_t<T>,
                                      std::conditional_t<half_precision<T>, float, T>>;

template <class Function, class T>
using partial_for =
    partial_result<Function,
                   std::conditional_t<(Function::what >= statistic::argmin), compared_t<T>,
                                      typename Function::template value<T>>>;

template <class T>
inline constexpr bool is_partial = false;
template <class Function, class T>
inline constexpr bool is_partial<partial_result<Function, T>> = true;

template <class T>
concept partial_argument = is_partial<value_of<T>>;

/// A request of reduce_primitive.
template <class Partial, class Space>
struct partial_request {
  using result_type = result<Partial>;
  using operands = operand_list<Space>;

  std::string_view operation;
  reducer_choice choice;

  result_type run(const backend<Space>& runner, index_span extents, operands inputs) const {
    Partial made;
    part_reader reader(made.state, choice, extents);
    if (made.count() == 0) return made;
    const auto done =
        runner.reduce({operation, extents, inputs, every_axis(extents.size()), {}, reader.places()},
                      reader.choice());
    if (!done) return pass_on(done);
    reader.read();
    return made;
  }
};

template <class Function, class Request, class X, class Options>
auto submit_partial(const Request& request, const X& x, const Options& given) {
  static_assert(reduces_whole_to_host<Options>,
                "sluice::partial is of a whole array, and takes no axes, keepdims or into");
  return detail::submit<(Function::what >= statistic::argmin)>(forwarder<run_mode>{}, request, x,
                                                               given);
}

template <class Function, class X, class Options>
auto partial_of(const X& x, double p, const Options& given) {
  using request = partial_request<partial_for<Function, element_t<X>>, space_t<X>>;
  return submit_partial<Function>(
      request{Function::name, {Function::what, p, has_one_based<Options> ? 1 : 0}}, x, given);
}

}  // namespace detail

/// The unfinished state of `function(x)`, on the host. For a norm, p is 2.
template <detail::has_partial Function, array_argument X, option... Options>
  requires applicable_to<Function, const X&>
[[nodiscard]] auto partial(Function /*function*/, const X& x, const Options&... given) {
  return detail::with_values(
      [&](const auto& held) {
        return detail::partial_of<Function>(held, 2, detail::bundle(given...));
      },
      x);
}

template <array_argument X, class P, option... Options>
  requires detail::real_number<detail::value_of<P>>
[[nodiscard]] auto partial(norm_fn /*function*/, const X& x, const P& p, const Options&... given) {
  return norm_fn::prepare(
      [](const auto& held, double order, const auto& all) {
        return detail::partial_of<norm_fn>(held, order, all);
      },
      x, p, given...);
}

/// That of a dot product is the state of a sum.
template <array_argument X, array_argument Y, option... Options>
[[nodiscard]] auto partial(dot_fn /*function*/, const X& x, const Y& y, const Options&... given) {
  using namespace detail;
  const auto of_values = [&]<class A, class B>(const A& a, const B& b) {
    if constexpr (dots_directly<A, B>) {
      using first = partial_request<partial_for<sum_fn, element_t<A>>, space_t<A>>;
      return submit_partial<sum_fn>(
          with_second_operand<first, B>{"dot", {"dot", {statistic::dot}}, b}, a, bundle(given...));
    } else {
      const auto products = products_of(a, b);
      using request =
          partial_request<partial_for<sum_fn, element_t<decltype(products)>>, space_t<A>>;
      return submit_partial<sum_fn>(request{"dot", {statistic::sum}}, products, bundle(given...));
    }
  };
  return with_values(of_values, x, y);
}

/// The state of all their elements, in this order: a position moves on by the counts before it.
template <detail::partial_argument First, detail::partial_argument... Others>
[[nodiscard]] result<detail::value_of<First>> merge(const First& first, const Others&... others) {
  static_assert((std::is_same_v<detail::value_of<First>, detail::value_of<Others>> && ...),
                "sluice::merge takes states of one reduction and one result type");
  if (const error* failure = detail::first_error(first, others...))
    return tl::unexpected<error>(*failure);
  detail::value_of<First> all = detail::unwrap(first);
  result<void> merged;
  static_cast<void>(
      ((merged = detail::merge_into(all.state, detail::unwrap(others).state)) && ...));
  return merged.map([&] { return all; });
}

/// What the reduction of all of a state's elements gives.
template <class Function, class T>
[[nodiscard]] auto finish(const result<partial_result<Function, T>>& unfinished) {
  using value = std::conditional_t<(Function::what >= detail::statistic::argmin), index, T>;
  std::array<value, 2> values{};
  const result<void> done = unfinished.and_then([&](const auto& held) {
    return detail::finish_into(Function::name, held.state, values.data());
  });
  if constexpr (Function::what == detail::statistic::extrema) {
    return done.map([&] { return std::pair(values[0], values[1]); });
  } else {
    constexpr bool asks =
        Function::what == detail::statistic::any || Function::what == detail::statistic::all;
    return std::conditional_t<asks, answer, result<value>>(done.map([&] { return values[0]; }));
  }
}

template <class Function, class T>
[[nodiscard]] auto finish(const partial_result<Function, T>& unfinished) {
  return sluice::finish(result<partial_result<Function, T>>(unfinished));
}

}  // namespace sluice
