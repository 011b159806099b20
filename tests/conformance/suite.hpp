// The conformance suite is compiled once for each space, and linked to each backend that has it.
#pragma once

#include <optional>

#include "support/element_types.hpp"
#include "support/expect.hpp"
#include "support/layouts.hpp"
#include "support/reference.hpp"

namespace test {

using space = SLUICE_TEST_SPACE;

/// A rank-1 array in the space under test.
template <class T>
auto upload(const std::vector<T>& values) {
  return sl::to(space{}, sl::view(values.data(), {values.size()}));
}

/// Checks norms of a view of a buffer against `expected`, or else against the reference.
void check_norms(sl::dtype type, const std::vector<number>& buffer, const layout& view,
                 const std::vector<double>& orders, std::optional<wide> expected = {});

/// The same for the whole buffer.
inline void check_norms(sl::dtype type, const std::vector<number>& buffer,
                        const std::vector<double>& orders) {
  check_norms(type, buffer, make_layout({static_cast<index>(buffer.size())}, {1}), orders);
}

}  // namespace test
