#pragma once

#include <sluice/expressions/operators.hpp>
#include <sluice/ops/create.hpp>
#include <sluice/ops/norm.hpp>

namespace sluice {

/// The type of such an element over its norm.
template <element T>
using normalized_t = std::conditional_t<detail::is_integer(dtype_of<T>), double, T>;

namespace detail {

/// A reduction to divisors, and a map that divides by them.
template <class T, std::size_t Rank, class Space, class Options>
struct normalize_request {
  using results = array_outputs<alone<normalized_t<T>>, Rank, Space, Options>;
  using result_type = typename results::result_type;
  using operands = operand_list<Space>;
  static constexpr std::string_view operation = "normalize";
  /// A divisor_of is laid out as this is.
  static constexpr dtype divisor_type = dtype_of<std::complex<norm_t<T>>>;

  reducer_choice choice;
  const Options& given;

  result_type run(const backend<Space>& runner, index_span extents, operands x) const {
    const auto reduced = reduced_axes(operation, Rank, given);
    if (!reduced) return pass_on(reduced);
    return results::deliver(
        {operation, extents, x}, runner.space, extents, given, [&](const auto& outputs) {
          const raw_view<Space>& out = outputs[0];
          if (x.recipe == nullptr) {
            const raw_view<Space> dividend{handle_cast<std::byte>(x[0].data),
                                           layout(extents, {x[0].strides, Rank}), x[0].type,
                                           runner.space};
            return divide(runner, out, dividend, *reduced);
          }
          // An expression is computed once, into the output.
          return map_into(operation, out, x).and_then([&] {
            return divide(runner, out, out, *reduced);
          });
        });
  }

  result<void> divide(const backend<Space>& runner, const raw_view<Space>& out,
                      const raw_view<Space>& x, unsigned reduced) const {
    const index_span extents = x.shape.extents();
    const reduce_operand<Space> input{x.data, x.type, x.shape.stride.data()};
    const raw_view<Space> model{
        {}, shape_of_results(extents, reduced, true).results, divisor_type, runner.space};
    return with_temporary(operation, model, [&](raw_view<Space> divisors) {
      return runner
          .reduce({operation, extents, {{&input, 1}}, reduced, {&divisors, 1}, {}},
                  choice_list(&choice, 1))
          .and_then([&] { return broadcast(operation, divisors.shape, extents); })
          .and_then([&](const layout& spread) {
            divisors.shape = spread;
            return map_into(operation, out, raw_quotient<Space>{x, divisors});
          });
    });
  }

  result<std::vector<fact>> explain(const backend<Space>& runner, index_span extents,
                                    operands x) const {
    const auto reduced = reduced_axes(operation, Rank, given);
    const auto outputs = results::imagine({operation, extents, x}, extents, given);
    if (const error* failure = first_error(reduced, outputs))
      return tl::unexpected<error>(*failure);
    const raw_view<Space> divisors{
        {}, shape_of_results(extents, *reduced, true).results, divisor_type, {}};
    auto facts = runner.explain({operation, extents, x, *reduced, {&divisors, 1}, {}},
                                choice_list(&choice, 1));
    if (facts) facts->push_back({"then", "a second pass, which divides"});
    return facts;
  }
};

}  // namespace detail

/// normalize(x [, p = 2] [, options...]): x over its p-norm, or over its norms along `axes`. Where
/// the norm is zero, x stays as it is.
struct normalize_fn : detail::function_of_order<normalize_fn> {
  static constexpr std::string_view name = "normalize";

  static constexpr auto methods() {
    constexpr auto submit = []<class X, class Options>(auto call, const X& x, auto p,
                                                       const Options& given) {
      using request = detail::normalize_request<element_t<X>, rank_v<X>, space_t<X>, Options>;
      return detail::submit(
          call, request{{detail::statistic::divisor, static_cast<double>(p)}, given}, x, given);
    };
    return method_table(
        forwarding_method<is::array<>, is::real, is::any>(name, submit),
        forwarding_method<is::expression<>, is::real, is::any>(
            name,
            [submit]<class X>(auto call, const X& x, auto p, const auto& given) {
              return submit(call, sluice::cast<normalized_t<element_t<X>>>(x), p, given);
            }),
        // Two passes need memory to read twice.
        method<is::indexed<is::any, cpu>, is::real, is::any>(
            "normalize.indexed", [submit](const auto& x, auto p, const auto& given) {
              return detail::create_copy(name, detail::space_of(x), x)
                  .and_then([&](const auto& held) {
                    return submit(detail::forwarder<detail::run_mode>{}, held, p, given);
                  });
            }));
  }
};
inline constexpr normalize_fn normalize;

}  // namespace sluice
