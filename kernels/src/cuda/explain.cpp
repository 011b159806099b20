#include "cuda/shapes.hpp"

namespace sluice::detail {

result<std::vector<fact>> backend<cuda>::explain(const norm_request& request,
                                                 const reduce_input<cuda>& input) {
  if (input.plan.loops.size() == 0) {
    return explain_reduction(request, input.type, input.plan, "none", "none");
  }
  const gpu::reduce_shape shape = gpu::shape_of(input);
  return explain_reduction(
      request, input.type, input.plan,
      shape.walk.by_runs ? "reduce_runs, 16-byte loads" : "reduce_strided, element loads",
      shape.useful_blocks == 1 ? "one" : "two: a grid, whose last block merges the others");
}

}  // namespace sluice::detail
