#pragma once

#include <sluice/ops/eval.hpp>
#include <sluice/ops/norm.hpp>

namespace sluice {

/// The type of such an element over its norm.
template <element T>
using normalized_t = std::conditional_t<detail::is_integer(dtype_of<T>), double, T>;

namespace detail {

/// A reduction to divisors, and a map that divides by them.
template <class X, class Options, class T = element_t<X>, class Space = space_t<X>>
struct normalize_request {
  static constexpr std::size_t rank = rank_v<X>;
  using results = array_outputs<alone<normalized_t<T>>, rank, Space, Options>;
  using result_type = typename results::result_type;
  using operands = operand_list<Space>;
  static constexpr std::string_view operation = "normalize";
  /// A norm_divisor is laid out as this is.
  using divisor = std::complex<norm_t<T>>;

  const X& source;
  reducer_choice choice;
  const Options& given;

  result_type run(const backend<Space>& runner, index_span extents, operands x) const {
    const auto reduced = reduced_axes(operation, rank, given);
    if (!reduced) return pass_on(reduced);
    const raw_view<Space> model{
        {}, shape_of_results(extents, *reduced, true), dtype_of<divisor>, runner.space};
    return results::deliver(
        {operation, extents, x}, runner.space, extents, given,
        [&](const auto& outputs) -> result<void> {
          if (outputs[0].shape.size() == 0) return {};
          return with_temporary(operation, model, [&](raw_view<Space> divisors) {
            return runner
                .reduce({operation, extents, x, *reduced, {&divisors, 1}, {}},
                        choice_list(&choice, 1))
                .and_then([&] { return broadcast(operation, divisors.shape, extents); })
                .and_then([&](const layout& spread) {
                  divisors.shape = spread;
                  return divide(outputs[0], x, divisors);
                });
          });
        });
  }

  result<void> divide(const raw_view<Space>& out, operands x,
                      const raw_view<Space>& divisors) const {
    if constexpr (lazy<X>) {
      std::array<index, rank> strides{};
      for (std::size_t axis = 0; axis != rank; ++axis) strides[axis] = divisors.shape.stride[axis];
      const strided<divisor, rank, Space> by(trusted{}, handle_cast<divisor>(divisors.data),
                                             extents_of(source), strides, out.space);
      return with_formula<result<void>>(
          operation, out, (source * sluice::real(by) / sluice::imag(by)).root,
          [&](const operands& all, bool /*overlaps*/) { return map_into(operation, out, all); });
    } else {
      const raw_view<Space> dividend{handle_cast<std::byte>(x[0].data),
                                     layout(out.shape.extents(), {x[0].strides, rank}), x[0].type,
                                     out.space};
      return map_into(operation, out, raw_quotient<Space>{dividend, divisors});
    }
  }

  result<std::vector<fact>> explain(const backend<Space>& runner, index_span extents,
                                    operands x) const {
    const auto reduced = reduced_axes(operation, rank, given);
    const auto outputs = results::output_layouts({operation, extents, x}, extents, given);
    if (const error* failure = first_error(reduced, outputs))
      return tl::unexpected<error>(*failure);
    const raw_view<Space> divisors{
        {}, shape_of_results(extents, *reduced, true), dtype_of<divisor>, {}};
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
      using request = detail::normalize_request<X, Options>;
      return detail::submit(
          call,
          request{x, detail::choice_of<detail::divisor_reduction>(static_cast<double>(p)), given},
          x, given);
    };
    return method_table(
        forwarding_method<is::array<>, is::real, is::any>(name, submit),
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
