// Writing an expression: to a new array with `eval`, and for `assign`, to an existing one.
#pragma once

#include <sluice/expressions/operators.hpp>
#include <sluice/ops/create.hpp>
#include <sluice/ops/outputs.hpp>

namespace sluice {
namespace detail {

/// Whether an operand shares memory with the destination other than element for element.
[[nodiscard]] bool needs_temporary(const formula_builder& source,
                                   const placed_layout& destination) noexcept;

/// Returns `use(destination, formula, needs_temporary)`.
template <class Outcome, class Space, class Node, class Use>
Outcome with_formula(std::string_view operation, const raw_view<Space>& destination,
                     const Node& source, Use use) {
  formula_builder builder(operation);
  builder.add_result(builder.cast(source.emit(builder), destination.type, false));
  if (const auto valid = builder.finish(destination.shape.extents()); !valid) return pass_on(valid);
  const bool indirect = needs_temporary(
      builder, {destination.shape, address_of(destination.data), destination.element_size()});
  return with_operands_of<Space>(builder, [&](const operand_list<Space>& operands) -> Outcome {
    return use(operands, indirect);
  });
}

template <class Space>
result<void> write_formula(std::string_view operation, const raw_view<Space>& destination,
                           const operand_list<Space>& source, bool through_temporary) {
  if (!through_temporary) return map_into(operation, destination, source);
  return with_temporary(operation, destination, [&](const raw_view<Space>& held) {
    return map_into(operation, held, source).and_then([&] {
      return map_into(operation, destination, held);
    });
  });
}

template <class Space>
result<std::vector<fact>> explain_formula(std::string_view operation,
                                          const raw_view<Space>& destination,
                                          const operand_list<Space>& source,
                                          bool through_temporary) {
  raw_view<Space> target = destination;
  if (through_temporary) target.shape = layout::dense(destination.shape.extents());
  auto facts = backend<Space>{destination.space}.explain(operation, target, source);
  const auto bytes =
      static_cast<std::size_t>(destination.shape.size()) * destination.element_size();
  if (facts) {
    facts->push_back(
        {"temporary",
         through_temporary
             ? concat({bytes, " bytes, because an operand may overlap the destination"})
             : "none"});
  }
  return facts;
}

/// The body of `assign` from an expression, or with Explains its explainer.
template <bool Explains>
struct assign_expression {
  using outcome = std::conditional_t<Explains, result<std::vector<fact>>, result<void>>;

  template <class Destination, class Source, class Options>
  outcome operator()(Destination& destination, const Source& source, const Options& given) const {
    using space = space_t<Destination>;
    static_assert(std::is_same_v<space, space_t<Source>>,
                  "sluice::assign works within one space; use sluice::to or sluice::copy");
    static_assert(kind_of(dtype_of<element_t<Source>>) <= kind_of(dtype_of<element_t<Destination>>),
                  "the source's elements are of a higher kind than the destination's; convert them "
                  "with sluice::cast");
    static_assert(runs_on<Options, space>, "sluice::on must name the destination's space");
    const auto to = raw_destination("assign", destination, given);
    if (!to) return pass_on(to);
    return with_formula<outcome>("assign", *to, node_of(source),
                                 [&](const operand_list<space>& operands, bool indirect) {
                                   if constexpr (Explains) {
                                     return explain_formula("assign", *to, operands, indirect);
                                   } else {
                                     return write_formula("assign", *to, operands, indirect);
                                   }
                                 });
  }
};

template <class X, class Options>
auto evaluate(const X& x, const Options& given) {
  using space = space_t<X>;
  using outputs = array_outputs<alone<element_t<X>>, rank_v<X>, space, options<>>;
  static_assert(runs_on<Options, space>,
                "sluice::eval takes only sluice::on, with the expression's own space; to write to "
                "a view, use sluice::assign");
  return traits<X>::template open<typename outputs::result_type>(
      "eval", x, [&](index_span extents, const auto& operands) {
        return outputs::deliver(
            {"eval", extents, operands}, given.space_or(space_of(x)), extents, {},
            [&](const auto& made) { return map_into("eval", made[0], operands); });
      });
}

}  // namespace detail

/// eval(e [, on(space)]): a new array with an expression's elements, or a dense copy of an array.
struct eval_fn : generic<eval_fn> {
  static constexpr std::size_t arity = 2;

  template <class Dispatch, class X, option... Options>
  static auto prepare(Dispatch dispatch, X&& x, const Options&... given) {
    return detail::with_values([&](auto& held) { return dispatch(held, detail::bundle(given...)); },
                               x);
  }

  static constexpr auto methods() {
    constexpr auto describe = []<class X>(const X& x, const auto& given) {
      return detail::traits<X>::template open<result<std::vector<fact>>>(
          "eval", x, [&](detail::index_span extents, const auto& operands) {
            const detail::raw_view<space_t<X>> made{{},
                                                    detail::layout::dense(extents),
                                                    dtype_of<element_t<X>>,
                                                    given.space_or(detail::space_of(x))};
            return detail::explain_formula("eval", made, operands, false);
          });
    };
    return method_table(
        method<is::expression<>, is::any>(
            "eval.expression",
            [](const auto& x, const auto& given) { return detail::evaluate(x, given); })
            .explained_by(describe),
        method<is::array<>, is::any>("eval.array", [](const auto& x, const auto& given) {
          return detail::create_copy("eval", given.space_or(detail::space_of(x)), x);
        }));
  }
};
inline constexpr eval_fn eval;

}  // namespace sluice
