// The built-in reducers of a call, as the host needs to know them.
#pragma once

#include <boost/container/static_vector.hpp>

#include "reducer_params.hpp"

namespace sluice::detail::gpu {

struct reducer_entry {
  reducer_facts facts;
  std::string_view type;  ///< its name in C++
  int results;
  std::array<outcome, 3> object;  ///< its bytes
};

using reducer_list = boost::container::static_vector<reducer_entry, most_parts>;

[[nodiscard]] reducer_list reducers_for(const reduce_problem<cuda>& problem, choice_list choices);

}  // namespace sluice::detail::gpu
