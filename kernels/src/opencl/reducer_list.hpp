// The reducers that choose.hpp picks, as their versions in cl/reducers.
#pragma once

#include <boost/container/static_vector.hpp>

#include "recipe.hpp"

namespace sluice::detail::ocl {

static_assert(sizeof(long) == sizeof(index), "job.h needs the host's long to be OpenCL's");
#include "opencl/cl/job.h"

/// No reducer's state is larger.
inline constexpr std::size_t state_bytes = 32;

struct reducer_entry {
  reducer_facts facts;
  dtype reads;
  int results;
  const char* file;
  std::string_view macros;  ///< what the file needs beside its types, as "NAME value" lines
  job_reducer own;
};

using reducer_list = boost::container::static_vector<reducer_entry, most_parts>;

/// `count` elements make one result. A dot product must have become a sum.
[[nodiscard]] reducer_list reducers_for(const operand_list<opencl>& inputs, choice_list choices,
                                        index count);

}  // namespace sluice::detail::ocl
