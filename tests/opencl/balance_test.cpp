// How the entries of a list are shared among work-groups.
#include <gtest/gtest.h>

#include "opencl/shapes.hpp"

namespace {

namespace ocl = sluice::detail::ocl;
namespace detail = sluice::detail;

/// The groups of a vector of floats, in a launch of this many elements.
sluice::index groups_of(sluice::index length, sluice::index elements, bool in_groups) {
  const detail::formula expression{.steps = {}, .scalars = {}, .results = {}, .moving = 1};
  const std::array inputs{detail::reduce_operand<sluice::opencl>{.type = sluice::dtype::float32}};
  const std::array reducers{ocl::reducer_entry{}};
  const ocl::kernel_spec spec{{inputs, &expression}, reducers, sluice::dtype::float32, in_groups};
  const auto plan = detail::plan_entry(detail::layout::dense(std::array{length}), {});
  const ocl::launch_limits limits{.group_size = in_groups ? 256 : 1, .compute_units = 2};
  return ocl::job_of_entry(spec, plan, elements, limits).groups;
}

TEST(ListBalance, AHugeEntryHasGroupsInProportion) {
  constexpr sluice::index large = 1 << 20;
  for (const bool in_groups : {false, true}) {
    const sluice::index of_large = groups_of(large, 16 * large, in_groups);
    EXPECT_GT(of_large, 1);
    EXPECT_EQ(groups_of(15 * large, 16 * large, in_groups), 15 * of_large);
  }
}

TEST(ListBalance, ATinyOrEmptyEntryHasOneGroup) {
  for (const bool in_groups : {false, true}) {
    EXPECT_EQ(groups_of(0, 100, in_groups), 1);
    EXPECT_EQ(groups_of(100, 100, in_groups), 1);
  }
}

}  // namespace
