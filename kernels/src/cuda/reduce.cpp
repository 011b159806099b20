// A reduction is one launch. Only one whose results go to the host waits for it.
#include <algorithm>
#include <cstring>

#include "cuda/precompiled.hpp"
#include "cuda/shapes.hpp"
#include "cuda/tuning.hpp"
#include "cuda/workspace.hpp"
#include "recipe.hpp"

namespace sluice::detail {
namespace {

using gpu::call;

struct built_in {
  reducer_recipe recipe;
  dtype type;

  static int launch(const gpu::reduce_launch& work, const void* self) {
    const auto& [recipe, type] = *static_cast<const built_in*>(self);
    switch (type) {
      case dtype::float32: return gpu::launch_float(work, recipe);
      case dtype::float64: return gpu::launch_double(work, recipe);
      case dtype::float16: return gpu::launch_float16(work, recipe);
      case dtype::bfloat16: return gpu::launch_bfloat16(work, recipe);
      case dtype::complex64:
      case dtype::complex128: return gpu::launch_complex(work, recipe, type == dtype::complex128);
      default: return gpu::launch_integer(work, recipe, static_cast<u32>(size_of(type)));
    }
  }
};

result<void> check_operands(const call& current, const reduce_problem<cuda>& problem) {
  if (!problem.to_host.empty()) {
    if (auto allowed = current.check_not_capturing("returns a value to the host"); !allowed)
      return allowed;
  }
  for (const auto& input : problem.inputs) {
    if (problem.count() == 0) break;
    if (auto reachable = current.check_reachable(input.data); !reachable) return reachable;
  }
  for (const auto& output : problem.outputs) {
    if (auto reachable = current.check_reachable(output.data); !reachable) return reachable;
  }
  return {};
}

/// Fits the launch to the device. Blocks that share tiles all start together, and the others may
/// come in a few waves, which evens out their ends.
result<gpu::launch_site> fit_to_device(const call& current, gpu::reduce_shape& shape) {
  gpu::teamwork& team = shape.job.team;
  if (shape.useful_splits == 1) return current.site_for(team.tiles, 4);
  return current.site_for(gpu::most_blocks).map([&](gpu::launch_site site) {
    team.splits =
        static_cast<u32>(std::clamp<u64>(site.blocks / team.tiles, 2, shape.useful_splits));
    site.blocks =
        team.splits * static_cast<u32>(std::min<u64>(team.tiles, gpu::most_blocks / team.splits));
    return site;
  });
}

result<void> run(const call& current, const reduce_problem<cuda>& problem,
                 const cuda_reducer& reducer) {
  const reduce_plan plan = plan_reduction(problem, reducer.facts);
  if (plan.results() == 0) return {};
  if (auto valid = check_operands(current, problem); !valid) return valid;
  gpu::reduce_shape shape = gpu::shape_of(problem, plan, reducer.facts);
  const auto site = fit_to_device(current, shape);
  if (!site) return pass_on(site);
  const auto launch = [&] {
    return current.check(
        reducer.launch({shape.kernel, shape.job, shape.tracks.data(), shape.tracks.size(), *site},
                       reducer.spec),
        "launching a kernel");
  };

  const gpu::teamwork& team = shape.job.team;
  const bool to_host = !problem.to_host.empty();
  if (team.splits == 1 && !to_host) return launch();
  const auto capturing = to_host ? result<bool>(false) : current.is_capturing();
  if (!capturing) return pass_on(capturing);
  const u64 partials = team.tiles * team.splits * team.teams * shape.outputs_per_thread;
  auto memory = gpu::lease::take(
      current, {team.tiles, partials * reducer.facts.state_size, to_host, *capturing});
  if (!memory) return pass_on(memory);
  shape.job.place = memory->place();
  for (std::size_t k = 0; k != problem.to_host.size(); ++k) {
    shape.tracks[plan.inputs + 1 + k].first =
        memory->results_on_device() + k * gpu::host_result_bytes;
  }

  if (auto launched = launch(); !launched) return launched;
  if (to_host) {
    if (auto finished = current.wait(); !finished) return finished;
  }
  for (std::size_t k = 0; k != problem.to_host.size(); ++k) {
    std::memcpy(problem.to_host[k].object, memory->results_on_host() + k * gpu::host_result_bytes,
                problem.to_host[k].size);
  }
  memory->give_back();
  return {};
}

}  // namespace

result<void> backend<cuda>::reduce(const reduce_problem<cuda>& problem,
                                   const cuda_reducer& reducer) const {
  return call::on(problem.operation, space,
                  [&](const call& current) { return run(current, problem, reducer); });
}

result<void> backend<cuda>::reduce(const reduce_problem<cuda>& problem,
                                   const reducer_choice& choice) const {
  const dtype type = problem.inputs[0].type;
  const built_in chosen{recipe_for(choice, type, problem.count()), type};
  return reduce(problem, cuda_reducer{&chosen, built_in::launch, gpu::facts_for(choice, type)});
}

}  // namespace sluice::detail
