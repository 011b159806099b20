// A small whole reduction, for which a plan and a schedule would cost more than the work does.
#pragma once

#include "cpu/reducer_set.hpp"

namespace sluice::detail {

/// Returns false, having done nothing, if the problem is not one of those.
bool reduce_directly(const reduce_problem<cpu>& problem, const cpu_reducer& reducer);

}  // namespace sluice::detail
