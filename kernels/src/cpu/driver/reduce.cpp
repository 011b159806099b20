// Shares out a reduction's tasks, and merges the chunks of each tile in order.
#include <boost/container/static_vector.hpp>

#include "cpu/driver/in_place.hpp"
#include "cpu/driver/scratch.hpp"
#include "cpu/driver/small.hpp"
#include "cpu/driver/threads.hpp"
#include "cpu/driver/tile_reducer.hpp"
#include "same_order.hpp"

namespace sluice::detail {
namespace {

/// Makes the states of every chunk of every tile, one after another.
void accumulate_chunks(const cpu_reduction& job, std::byte* buffers, std::byte* states,
                       index state_bytes) {
  const schedule& work = job.work;
  // A search is quicker for knowing the best so far, and merging that twice changes nothing. That
  // cannot be said of a user's reducer, which folds no repeats.
  const reducer_facts facts = job.reducers.facts();
  const bool searches = job.reducers.size() == 1 && facts.needs_index && facts.folds_repeats &&
                        work.way == reduce_way::rows;
  // What a thread knows holds only while it goes forwards in one tile.
  const auto accumulate = [&, last = index{-1}](index task, int worker) mutable {
    const index chunk = task % work.chunks;
    const bool follows = searches && last >= task - chunk && last < task;
    const std::byte* earlier = follows ? states + last * state_bytes : nullptr;
    last = task;
    tile_reducer(job, task / work.chunks, buffers + worker * job.buffer_bytes())
        .accumulate(chunk, states + task * state_bytes, earlier);
  };
  for_each_chunk(work.tiles * work.chunks, work.threads, accumulate);
}

/// Of the states of one tile, or of one chunk of a tile.
index state_bytes_of(const cpu_reduction& job) {
  const index bytes = job.reducers.offset_of(job.reducers.size(), job.work.width);
  return job.work.chunks == 1 ? scratch::whole_lines(bytes) : bytes;
}

/// `buffers` has each worker's, and then room for the states.
[[gnu::noinline]] void run_tasks(const cpu& space, const cpu_reduction& job, std::byte* buffers) {
  const schedule& work = job.work;
  const index buffer_bytes = job.buffer_bytes();
  const index state_bytes = state_bytes_of(job);
  std::byte* states = buffers + work.threads * buffer_bytes;
  for (int worker = 0; job.program != nullptr && worker != work.threads; ++worker)
    job.program->prepare(buffers + worker * buffer_bytes + job.packed_bytes());

  if (work.chunks == 1) {
    for_each_chunk(work.tiles, work.threads, [&](index tile, int worker) {
      tile_reducer(job, tile, buffers + worker * buffer_bytes)
          .reduce(states + worker * state_bytes);
    });
    return;
  }
  accumulate_chunks(job, buffers, states, state_bytes);
  const int mergers = threads_for(space, work.tiles, work.tiles * work.chunks * state_bytes, 1);
  for_each_chunk(work.tiles, mergers, [&](index tile, int /*worker*/) {
    const tile_reducer results(job, tile, buffers);
    std::byte* first = states + tile * work.chunks * state_bytes;
    for (index chunk = 1; chunk != work.chunks; ++chunk)
      results.merge(first, first + chunk * state_bytes);
    results.finish(first);
  });
}

[[gnu::noinline]] result<void> reduce_in_tasks(const cpu& space, const reduce_problem<cpu>& problem,
                                               const reducer_set& reducers) {
  reduce_plan plan = plan_reduction(problem, reducers.facts());
  if (plan.results() == 0) return {};
  const schedule work = schedule_for(space, problem, plan, reducers);
  cpu_reduction job{problem, plan, work, reducers, nullptr, {}};
  // An empty std::optional would have its bytes cleared, which slows a short call.
  boost::container::static_vector<evaluation, 1> program;
  if (!work.in_place && problem.inputs.expression != nullptr) {
    std::array<dtype, most_formula_results> wanted{};
    std::ranges::transform(problem.inputs.expression->results, wanted.begin(),
                           [&](const auto& each) { return reducers[each.part].traits.reads; });
    job.program = &program.emplace_back(problem.inputs, plan, wanted.data());
  }
  for (std::size_t i = 0; !work.in_place && program.empty() && i != plan.inputs; ++i) {
    job.packers[i] = packer_for(problem.inputs[i].type, reducers[0].traits.reads);
  }

  const index states = work.chunks == 1 ? work.threads : work.tiles * work.chunks;
  return scratch::lend(problem.operation,
                       work.threads * job.buffer_bytes() + states * state_bytes_of(job),
                       [&](std::byte* buffers) { run_tasks(space, job, buffers); });
}

result<void> run(const cpu& space, const reduce_problem<cpu>& problem,
                 const reducer_set& reducers) {
  if (auto valid = check_threads(problem.operation, space); !valid) return valid;
  if (reducers.size() == 1 && reduce_small(problem, reducers[0])) return {};
  return reduce_in_same_order(problem, reducers.facts(), [&](const reduce_problem<cpu>& ordered) {
    return reduce_in_tasks(space, ordered, reducers);
  });
}

result<std::vector<fact>> describe(const cpu& space, const reduce_problem<cpu>& problem,
                                   const reducer_set& reducers) {
  if (const auto valid = check_threads(problem.operation, space); !valid) return pass_on(valid);
  reduce_plan plan = plan_reduction(problem, reducers.facts());
  std::string names;
  for (std::size_t k = 0; k != reducers.size(); ++k)
    describe_reducer(names, reducers[k].traits.facts.name, problem.inputs.type(k));
  if (plan.results() == 0) return explain_plan(plan, problem.inputs, names, "none", "none");
  const schedule work = schedule_for(space, problem, plan, reducers);
  const char* way = work.way == reduce_way::columns  ? "columns"
                    : work.way == reduce_way::narrow ? "narrow"
                    : work.way == reduce_way::folded ? "folded rows"
                    : work.is_interleaved            ? "interleaved rows"
                    : work.crosses                   ? "squares"
                                                     : "runs";
  const char* reading = work.skips_row_gaps || work.column_stride != 1 ? " read in steps, "
                        : work.in_place                                ? " read in place, "
                        : problem.inputs.expression != nullptr         ? " computed in tiles, "
                        : problem.inputs[0].source != nullptr ? " in tiles filled by get(), "
                                                              : " in packed tiles, ";
  return explain_plan(plan, problem.inputs, names, concat({way, reading, instruction_set()}),
                      work.chunks == 1
                          ? "one"
                          : concat({"two: ", work.chunks, " chunks on ", work.threads,
                                    work.threads == 1 ? " thread" : " threads", ", then a merge"}));
}

/// Calls `use(problem, choices)`, with sum(a * b) as dot(a, b), and a sum of bools as their count.
/// Those fill no tile.
template <class Use>
auto with_simplest(const reduce_problem<cpu>& problem, choice_list choices, Use use) {
  if (choices.size() != 1 || !choices[0].is<sum_reduction>()) return use(problem, choices);
  static constexpr reducer_choice count = choice_of<count_reduction>();
  if (problem.inputs.type() == dtype::boolean) return use(problem, choice_list(&count, 1));
  if (!is_product_of_reals(problem.inputs)) return use(problem, choices);
  static constexpr reducer_choice dot = choice_of<dot_reduction>();
  reduce_problem<cpu> of_factors = problem;
  of_factors.inputs.expression = nullptr;
  return use(of_factors, choice_list(&dot, 1));
}

}  // namespace

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem,
                                  const cpu_reducer& reducer) const {
  return shielded(problem.operation, [&] { return run(space, problem, reducer_set(reducer)); });
}

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem, choice_list choices) const {
  if (auto valid = check_choices(problem.operation, choices); !valid) return valid;
  const auto reduce = [&](const auto& simple, choice_list chosen) {
    return run(space, simple, reducer_set(simple.inputs, chosen));
  };
  return shielded(problem.operation, [&] { return with_simplest(problem, choices, reduce); });
}

result<std::vector<fact>> backend<cpu>::explain(const reduce_problem<cpu>& problem,
                                                const cpu_reducer& reducer) const {
  return describe(space, problem, reducer_set(reducer));
}

result<std::vector<fact>> backend<cpu>::explain(const reduce_problem<cpu>& problem,
                                                choice_list choices) const {
  const quiet_arithmetic quietly;
  return with_simplest(problem, choices, [&](const auto& simple, choice_list chosen) {
    return describe(space, simple, reducer_set(simple.inputs, chosen));
  });
}

}  // namespace sluice::detail
