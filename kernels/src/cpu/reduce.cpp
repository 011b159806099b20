// Shares out a reduction's tasks, and merges the chunks of each tile in order.
#include "cpu/scratch.hpp"
#include "cpu/threads.hpp"
#include "cpu/tile_reducer.hpp"

namespace sluice::detail {
namespace {

/// Reduces a small dense array to the host without a plan, if that is what the problem is.
bool reduce_one_run(const reduce_problem<cpu>& problem, const cpu_reducer& reducer, index count) {
  if (problem.to_host.empty() || count == 0 || count > cpu_tuning::smallest_chunk ||
      cpu_tuning::steps == step_choice::two) {
    return false;
  }
  block run{{}, {}, problem.inputs[0].type, 1, count, 0, 0, 1};
  if (!same_bits(run.type, reducer.reads) && !(reducer.reads_half_rows && is_half(run.type)))
    return false;
  for (std::size_t i = 0; i != problem.inputs.size(); ++i) {
    if (!problem.inputs[i].is_one_run) return false;
    run.data[i] = problem.inputs[i].data;
  }
  result_sink to{.lines = {}, .repeats = 1};
  for (std::size_t k = 0; k != problem.to_host.size(); ++k) {
    to.lines[k] = {static_cast<std::byte*>(problem.to_host[k].object), 0, problem.to_host[k].size};
  }
  reducer.finish_rows(run, to);
  return true;
}

[[gnu::noinline]] result<void> reduce_in_tasks(const cpu& space, const reduce_problem<cpu>& problem,
                                               const cpu_reducer& reducer) {
  const reduce_plan plan = plan_reduction(problem, reducer.facts);
  if (plan.results() == 0) return {};
  const schedule work = schedule_for(space, problem, plan, reducer);
  cpu_reduction job{problem, plan, work, reducer, {}};
  for (std::size_t i = 0; !work.in_place && i != plan.inputs; ++i) {
    job.packers[i] = packer_for(problem.inputs[i].type, reducer.reads);
  }

  const index buffer_bytes =
      work.in_place ? 0
                    : scratch::whole_lines(
                          work.capacity * static_cast<index>(plan.inputs * size_of(reducer.reads)));
  const index tile_bytes = work.width * reducer.facts.state_size;
  const index state_bytes = work.chunks == 1 ? scratch::whole_lines(tile_bytes) : tile_bytes;
  const index bytes = work.threads * buffer_bytes +
                      (work.chunks == 1 ? work.threads : work.tiles * work.chunks) * state_bytes;
  scratch memory;
  std::byte* buffers = memory.reserve(bytes);
  if (buffers == nullptr) return no_host_memory(problem.operation, static_cast<std::size_t>(bytes));
  std::byte* states = buffers + work.threads * buffer_bytes;

  if (work.chunks == 1) {
    for_each_chunk(work.tiles, work.threads, [&](index tile, int worker) {
      tile_reducer(job, tile, buffers + worker * buffer_bytes)
          .reduce(states + worker * state_bytes);
    });
    return {};
  }
  for_each_chunk(work.tiles * work.chunks, work.threads, [&](index task, int worker) {
    tile_reducer(job, task / work.chunks, buffers + worker * buffer_bytes)
        .accumulate(task % work.chunks, states + task * state_bytes);
  });
  const int mergers = threads_for(space, work.tiles, work.tiles * work.chunks * state_bytes, 1);
  for_each_chunk(work.tiles, mergers, [&](index tile, int /*worker*/) {
    const tile_reducer results(job, tile, nullptr);
    std::byte* first = states + tile * work.chunks * state_bytes;
    for (index chunk = 1; chunk != work.chunks; ++chunk)
      reducer.merge(first, first + chunk * state_bytes, results.width());
    results.finish(first);
  });
  return {};
}

std::string describe_kernel(const reduce_problem<cpu>& problem, const schedule& work) {
  const char* way = work.way == reduce_way::columns  ? "columns"
                    : work.way == reduce_way::narrow ? "narrow"
                                                     : "runs";
  const char* reading = problem.inputs[0].source != nullptr ? " in tiles filled by get(), "
                        : work.in_place                     ? " read in place, "
                                                            : " in packed tiles, ";
  return concat({way, reading, instruction_set()});
}

}  // namespace

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem,
                                  const cpu_reducer& reducer) const {
  if (auto valid = check_threads(problem.operation, space); !valid) return valid;
  if (reduce_one_run(problem, reducer, problem.count())) return {};
  return reduce_in_tasks(space, problem, reducer);
}

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem,
                                  const reducer_choice& choice) const {
  reducer_room room;
  const dtype type = problem.inputs[0].type;
  return reduce(problem, make_reducer(room, recipe_for(choice, type, problem.count()), type));
}

result<std::vector<fact>> backend<cpu>::explain(const reduce_problem<cpu>& problem,
                                                const cpu_reducer& reducer) const {
  if (const auto valid = check_threads(problem.operation, space); !valid) return pass_on(valid);
  const reduce_plan plan = plan_reduction(problem, reducer.facts);
  const dtype type = problem.inputs[0].type;
  const std::size_t bytes = plan.inputs * size_of(type);
  if (plan.results() == 0)
    return explain_reduction(plan, reducer.facts.name, type, bytes, "none", "none");
  const schedule work = schedule_for(space, problem, plan, reducer);
  return explain_reduction(
      plan, reducer.facts.name, type, bytes, describe_kernel(problem, work),
      work.chunks == 1 ? "one"
                       : concat({"two: ", work.chunks, " chunks on ", work.threads,
                                 work.threads == 1 ? " thread" : " threads", ", then a merge"}));
}

result<std::vector<fact>> backend<cpu>::explain(const reduce_problem<cpu>& problem,
                                                const reducer_choice& choice) const {
  reducer_room room;
  const dtype type = problem.inputs[0].type;
  return explain(problem, make_reducer(room, recipe_for(choice, type, problem.count()), type));
}

}  // namespace sluice::detail
