#pragma once

#include <boost/mp11/algorithm.hpp>
#include <sluice/arrays/elements.hpp>
#include <vector>

namespace test {

/// Calls `use.template operator()<T>()` with the element type of this code.
template <class Use>
void with_element_type(sluice::dtype type, Use use) {
  using types = sluice::detail::element_types;
  boost::mp11::mp_with_index<boost::mp11::mp_size<types>>(
      static_cast<std::size_t>(type), [&](auto position) {
        use.template operator()<boost::mp11::mp_at<types, decltype(position)>>();
      });
}

inline std::vector<sluice::dtype> all_types() {
  std::vector<sluice::dtype> types;
  for (std::size_t i = 0; i != boost::mp11::mp_size<sluice::detail::element_types>::value; ++i) {
    types.push_back(static_cast<sluice::dtype>(i));
  }
  return types;
}

}  // namespace test
