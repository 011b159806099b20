// Whatever this backend runs is a formula. This makes one of what is not.
#pragma once

#include <sluice/expressions/builder.hpp>
#include <sluice/expressions/promotion.hpp>

namespace sluice::detail::ocl {

/// Rank 0 is loaded as one element of rank 1, which needs no kernel of its own.
inline formula_builder::value load(formula_builder& to, raw_view<opencl> x) {
  if (x.shape.rank == 0) x.shape.push_axis(1, 0);
  return to.load(x.shape, address_of(x.data), x.type, nullptr);
}

/// Returns `use(operands)` for the formula that `emit(builder)` gives the value of.
template <class Emit, class Use>
auto with_formula_of(std::string_view operation, index_span extents, Emit emit, Use use) {
  using outcome = std::invoke_result_t<Use, const operand_list<opencl>&>;
  formula_builder builder(operation);
  builder.add_result(emit(builder));
  constexpr std::array<index, 1> one{1};
  if (const auto valid = builder.finish(extents.empty() ? one : extents); !valid)
    return outcome(pass_on(valid));
  return with_operands_of<opencl>(builder, use);
}

}  // namespace sluice::detail::ocl
