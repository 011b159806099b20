// A reduction to the host: one launch, one wait, and the reducer's finish.
#include <cstring>

#include "cuda/shapes.hpp"
#include "cuda/workspace.hpp"
#include "widening.hpp"

namespace sluice::detail {
namespace {

int launch_norm(dtype type, const gpu::norm_launch& job) {
  const auto bytes = static_cast<u32>(size_of(type));
  switch (type) {
    case dtype::float32: return gpu::launch_norm_float(job);
    case dtype::float64: return gpu::launch_norm_double(job);
    case dtype::float16:
    case dtype::bfloat16: return gpu::launch_norm_half(job, type == dtype::bfloat16);
    case dtype::complex64:
    case dtype::complex128: return gpu::launch_norm_complex(job, type == dtype::complex128);
    case dtype::int8:
    case dtype::int16:
    case dtype::int32:
    case dtype::int64: return gpu::launch_norm_integer(job, bytes, true);
    default: return gpu::launch_norm_integer(job, bytes, false);
  }
}

}  // namespace

result<double> backend<cuda>::reduce(const norm_request& request,
                                     const reduce_input<cuda>& input) const {
  return gpu::call::on(request.operation, space, [&](const gpu::call& current) -> result<double> {
    if (input.plan.loops.size() == 0) return 0.0;
    const gpu::reduce_shape shape = gpu::shape_of(input);
    const auto site = current.check_not_capturing("returns a value to the host")
                          .and_then([&] { return current.check_reachable(input.data); })
                          .and_then([&] { return current.site_for(shape.useful_blocks); });
    if (!site) return pass_on(site);
    auto borrowed = gpu::borrow_workspace(current);
    if (!borrowed) return pass_on(borrowed);

    const gpu::workspace& memory = **borrowed;
    const int launched = launch_norm(input.type, {shape.walk, request.p, memory.place, *site});
    const auto done =
        current.check(launched, "launching a kernel").and_then([&] { return current.wait(); });
    if (!done) return pass_on(done);

    const double value =
        with_norm_reducer(input.type, request.p, [&](const auto& reducer) -> double {
          auto state = reducer.identity();
          std::memcpy(&state, memory.host_result, sizeof state);
          return reducer.finish(state, input.plan.repeats);
        });
    gpu::return_workspace(std::move(*borrowed));
    return value;
  });
}

}  // namespace sluice::detail
