#pragma once

#include <sluice/ops/sums.hpp>

namespace sluice {
namespace detail {

result<void> check_operand_extents(std::string_view operation, index_span first, index_span second);

/// A reduction whose inputs are x and then y.
template <class Reduction, class Y>
struct with_second_operand {
  using result_type = typename Reduction::result_type;

  std::string_view operation;
  Reduction first;
  const Y& y;

  result_type run(const auto& runner, index_span extents, auto x) const {
    return with_both<result_type>(
        extents, x[0], [&](const auto& both) { return first.run(runner, extents, both); });
  }
  result<std::vector<fact>> explain(const auto& runner, index_span extents, auto x) const {
    return with_both<result<std::vector<fact>>>(
        extents, x[0], [&](const auto& both) { return first.explain(runner, extents, both); });
  }

 private:
  template <class Outcome, class Operand, class Use>
  Outcome with_both(index_span extents, const Operand& x, Use use) const {
    return with_operand<Outcome, is::subarray>(
        operation, y, [&](index_span own, auto second) -> Outcome {
          if (const auto same = check_operand_extents(operation, extents, own); !same)
            return pass_on(same);
          return use(std::array{x, second[0]});
        });
  }
};

}  // namespace detail

/// dot(x, y [, options...]): the sum of conj(x) * y over arrays of equal extents. Every method
/// receives (x, y, options).
struct dot_fn : generic<dot_fn> {
  static constexpr std::size_t arity = 3;

  template <class Dispatch, class X, class Y, option... Options>
  static auto prepare(Dispatch dispatch, X&& x, Y&& y, const Options&... given) {
    return detail::dispatch_with_options(dispatch, detail::bundle(given...), x, y);
  }

  static constexpr auto methods() {
    return method_table(forwarding_method<is::array<>, is::array<>, is::any>(
        "dot", []<class X, class Y, class Options>(auto call, const X& x, const Y& y,
                                                   const Options& given) {
          using namespace detail;
          static_assert(std::is_same_v<space_t<X>, space_t<Y>>,
                        "sluice::dot needs both arrays in one space; move one with sluice::to");
          static_assert(dtype_of<element_t<X>> == dtype_of<element_t<Y>>,
                        "sluice::dot needs the same element type on both sides");
          using first =
              reduction<sum_t<element_t<X>>, 1, rank_v<X>, space_t<X>, reducer_choice, Options>;
          return detail::submit(
              call, with_second_operand<first, Y>{"dot", {"dot", {statistic::dot}, given}, y}, x,
              given);
        }));
  }
};
inline constexpr dot_fn dot;

}  // namespace sluice
