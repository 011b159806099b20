#pragma once

#include <sluice/cpu/small.hpp>

namespace sluice::detail {

/// The reduce_small of sluice/cpu/small.hpp, for a call that was not of a kind to try those. It
/// takes the same inputs in the same way, so the bits do not depend on where results go.
[[nodiscard]] bool reduce_small(const reduce_problem<cpu>& problem, const cpu_reducer& reducer);

}  // namespace sluice::detail
