// How a list of arrays reaches a backend. docs/architecture.md has the contract.
#pragma once

#include <sluice/backend.hpp>
#include <span>

namespace sluice::detail {

/// A backend works on the entries that have this element type, of which there is at least one.
template <memory_space Space>
struct array_list {
  std::string_view operation;
  std::span<const raw_view<Space>> entries;
  dtype type;
  bool are_owned;  ///< by Sluice's own arrays, so that each is in the memory that its space names
};

/// Scales by limit / total if the total is finite and above the limit.
template <memory_space Space>
struct clip_rule {
  double limit;
  double total;
  /// In place of `total`, on a device: a float or a double that earlier work will have written.
  const raw_view<Space>* pending_total = nullptr;
};

}  // namespace sluice::detail
