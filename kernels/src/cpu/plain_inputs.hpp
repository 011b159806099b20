// Recognises the inputs that the quickest loops read where they lie.
#pragma once

#include <sluice/expressions/functions.hpp>
#include <sluice/reduce_primitive.hpp>

namespace sluice::detail {

/// Whether a formula is just this function of two arrays of this type.
inline bool is_one_call(const formula& recipe, function_id function, dtype type) noexcept {
  const auto loads = [&](std::size_t i) {
    return recipe.steps[i].kind == step_kind::load && recipe.steps[i].from[0] == i;
  };
  return recipe.steps.size() == 3 && recipe.results.size() == 1 && loads(0) && loads(1) &&
         recipe.steps[2].kind == step_kind::call && recipe.steps[2].function == function &&
         recipe.steps[2].type == type;
}

/// In memory, and of one type.
inline bool are_two_arrays(const operand_list<cpu>& inputs) noexcept {
  return inputs.size() == 2 && inputs[0].type == inputs[1].type && inputs[0].source == nullptr &&
         inputs[1].source == nullptr;
}

/// One array in memory, or the difference of two of one type.
inline bool is_array_or_difference(const operand_list<cpu>& inputs) noexcept {
  if (inputs.recipe == nullptr) return inputs.size() == 1 && inputs[0].source == nullptr;
  return are_two_arrays(inputs) &&
         is_one_call(*inputs.recipe, function_id::subtract, inputs[0].type);
}

/// A dot product of floats or doubles rounds each term as their product does.
inline bool is_product_of_reals(const operand_list<cpu>& inputs) noexcept {
  const dtype type = inputs.front().type;
  return inputs.recipe != nullptr && (type == dtype::float32 || type == dtype::float64) &&
         are_two_arrays(inputs) && is_one_call(*inputs.recipe, function_id::multiply, type);
}

}  // namespace sluice::detail
