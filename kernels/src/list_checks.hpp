// What a call on a list must satisfy before anything runs.
#pragma once

#include <sluice/ops/lists.hpp>

namespace sluice::detail {

/// The space that the call runs on.
[[nodiscard]] any_space space_of_list(const list_call& call);

/// The entries are valid and in that space, and the output fits and is clear of them.
result<void> check_list(const list_call& call, bool of_each);

/// The limit is valid, and every element can be scaled, and would be once.
result<void> check_clipping(const list_call& call, double limit);

}  // namespace sluice::detail
