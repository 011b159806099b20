// Small reductions, for which a plan and a schedule would cost more than the work does.
#pragma once

#include "cpu/reducer_set.hpp"

namespace sluice::detail {

/// A whole one, to the host. Returns false, having done nothing, for any other.
bool reduce_directly(const reduce_problem<cpu>& problem, const cpu_reducer& reducer);

/// One axis of a matrix, if reduce_lines can take it. If not, results are still to be replaced.
[[nodiscard]] bool reduce_small_matrix(const reduce_problem<cpu>& problem,
                                       const reducer_choice& choice);

}  // namespace sluice::detail
