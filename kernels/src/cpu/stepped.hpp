// Norms and sums of views with regular gaps, such as every second element or three channels of
// four. They are read where they lie: as whole vectors with the lanes of the gaps zeroed, or, if
// elements are far apart, without the gaps.
#pragma once

#include "cpu/cursor.hpp"
#include "cpu/tuning.hpp"
#include "reduce_plan.hpp"

namespace sluice::detail {

/// Of every `period` elements, the first `kept` are the view's.
struct step_pattern {
  index period = 0;  ///< 0 if the reduction cannot be done this way
  index kept = 0;

  // These are for real values of `size` bytes.
  [[nodiscard]] bool is_far_apart(index size) const noexcept {
    return kept <= 2 && period * size >= cpu_tuning::longest_step;
  }
  [[nodiscard]] bool has_loop(index size) const noexcept {
    return may_read_gaps && period >= kept &&
           (kept <= 2 || period * size <= cpu_tuning::longest_step);
  }
};

[[nodiscard]] step_pattern find_steps(const reducer_choice& choice, const operand_list<cpu>& inputs,
                                      const reduce_plan& plan);

/// Makes `state` that of all that the cursor visits. Returns false, and leaves it as it was, if the
/// values need a scale.
[[nodiscard]] bool reduce_stepped(const reducer_choice& choice, const operand_list<cpu>& inputs,
                                  step_pattern pattern, cursor next, void* state);

}  // namespace sluice::detail
