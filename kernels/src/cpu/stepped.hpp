// Norms and sums of views with short gaps, such as every second element or three channels of four.
// Whole vectors are read where they lie, and the lanes of the gaps are zeroed.
#pragma once

#include "cpu/cursor.hpp"
#include "reduce_plan.hpp"

namespace sluice::detail {

/// Of every `period` elements, the first `kept` are the view's.
struct step_pattern {
  index period = 0;  ///< 0 if the reduction cannot be done this way
  index kept = 0;
};

[[nodiscard]] step_pattern find_steps(const reducer_choice& choice, const operand_list<cpu>& inputs,
                                      const reduce_plan& plan);

/// Makes `state` that of all that the cursor visits. Returns false, and leaves it as it was, if the
/// values need a scale.
[[nodiscard]] bool reduce_stepped(const reducer_choice& choice, const operand_list<cpu>& inputs,
                                  step_pattern pattern, cursor next, void* state);

}  // namespace sluice::detail
