// The conformance suite is compiled once for each space, and linked to each backend that has it.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <optional>

#include "support/expect.hpp"
#include "support/layouts.hpp"
#include "support/reference.hpp"

namespace test {

using space = SLUICE_TEST_SPACE;

/// Calls `use.template operator()<T>()` with the element type of this code.
template <class Use>
void with_element_type(sl::dtype type, Use use) {
  using types = sl::detail::element_types;
  boost::mp11::mp_with_index<boost::mp11::mp_size<types>>(
      static_cast<std::size_t>(type), [&](auto position) {
        use.template operator()<boost::mp11::mp_at<types, decltype(position)>>();
      });
}

inline std::vector<sl::dtype> all_types() {
  std::vector<sl::dtype> types;
  for (std::size_t i = 0; i != boost::mp11::mp_size<sl::detail::element_types>::value; ++i) {
    types.push_back(static_cast<sl::dtype>(i));
  }
  return types;
}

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
