#include "cuda/shapes.hpp"

namespace sluice::detail {
namespace {

std::string describe_kernel(const gpu::reduce_shape& shape) {
  using enum gpu::reduce_kernel;
  const gpu::teamwork& team = shape.job.team;
  const char* name = shape.kernel == runs         ? "reduce_runs, 16-byte loads"
                     : shape.kernel == strided    ? "reduce_strided, element loads"
                     : shape.kernel == neighbours ? "reduce_strided, wide loads"
                                                  : "reduce_narrow, 16-byte loads";
  if (shape.job.walk.outputs * shape.outputs_per_thread == 1) return name;
  return concat({name, team.team_shift == 0 && team.lane_shift != 0 ? "; columns, " : "; rows, ",
                 team.lanes, team.lanes == 1 ? " thread" : " threads",
                 " of a block to each result"});
}

std::vector<fact> explain_with(const reduce_problem<cuda>& problem, const reducer_facts& reducer) {
  const reduce_plan plan = plan_reduction(problem, reducer);
  const dtype type = problem.inputs[0].type;
  const std::size_t bytes = problem.inputs.size() * size_of(type);
  if (plan.results() == 0)
    return explain_reduction(plan, reducer.name, type, bytes, "none", "none");
  const gpu::reduce_shape shape = gpu::shape_of(problem, plan, reducer);
  return explain_reduction(
      plan, reducer.name, type, bytes, describe_kernel(shape),
      shape.useful_splits == 1 ? "one" : "two: a grid, whose last block merges the others");
}

}  // namespace

result<std::vector<fact>> backend<cuda>::explain(const reduce_problem<cuda>& problem,
                                                 const reducer_choice& choice) {
  return explain_with(problem, gpu::facts_for(choice, problem.inputs[0].type));
}

result<std::vector<fact>> backend<cuda>::explain(const reduce_problem<cuda>& problem,
                                                 const cuda_reducer& reducer) {
  return explain_with(problem, reducer.facts);
}

}  // namespace sluice::detail
