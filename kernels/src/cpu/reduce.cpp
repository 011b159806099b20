// Shares out a reduction's tasks, and merges the chunks of each tile in order.
#include <boost/container/static_vector.hpp>
#include <optional>

#include "cpu/direct.hpp"
#include "cpu/plain_inputs.hpp"
#include "cpu/scratch.hpp"
#include "cpu/search_screen.hpp"
#include "cpu/threads.hpp"
#include "cpu/tile_reducer.hpp"

namespace sluice::detail {
namespace {

/// Makes the states of every chunk of every tile, one after another.
void accumulate_chunks(const cpu& space, const cpu_reduction& job, std::byte* buffers,
                       std::byte* states, index state_bytes) {
  const schedule& work = job.work;
  // A search is quicker for knowing the best so far, and merging that twice changes nothing.
  const bool searches = job.reducers.only_choice() != nullptr &&
                        job.reducers[0].facts.needs_index && work.way == reduce_way::rows;
  std::optional<search_screen> screen;
  if (search_screen::may_suit(job) && !screen.emplace(space, job).is_quicker()) screen.reset();
  // What a thread knows holds only while it goes forwards in one tile.
  const auto accumulate = [&, last = index{-1}, so_far = search_screen::progress{}](
                              index task, int worker) mutable {
    std::byte* buffer = buffers + worker * job.buffer_bytes();
    const index chunk = task % work.chunks;
    const bool follows = searches && last >= task - chunk && last < task;
    const std::byte* earlier = follows ? states + last * state_bytes : nullptr;
    std::byte* own = states + task * state_bytes;
    if (!follows) so_far = {};
    last = task;
    if (screen && screen->rules_out(chunk, so_far, buffer)) {
      std::copy_n(earlier, state_bytes, own);
    } else {
      tile_reducer(job, task / work.chunks, buffer).accumulate(chunk, own, earlier);
    }
  };
  for_each_chunk(work.tiles * work.chunks, work.threads, accumulate);
}

[[gnu::noinline]] result<void> reduce_in_tasks(const cpu& space, const reduce_problem<cpu>& problem,
                                               const reducer_set& reducers) {
  reduce_plan plan = plan_reduction(problem, reducers.facts());
  if (plan.results() == 0) return {};
  const schedule work = schedule_for(space, problem, plan, reducers);
  cpu_reduction job{problem, plan, work, reducers, nullptr, {}};
  // An empty std::optional would have its 8 KB cleared, which takes as long as planning does.
  boost::container::static_vector<evaluation, 1> program;
  if (!work.in_place && problem.inputs.recipe != nullptr) {
    std::array<dtype, most_parts> wanted{};
    for (std::size_t k = 0; k != reducers.size(); ++k) wanted[k] = reducers[k].reads;
    job.program = &program.emplace_back(problem.inputs, plan, wanted.data());
  }
  for (std::size_t i = 0; !work.in_place && program.empty() && i != plan.inputs; ++i) {
    job.packers[i] = packer_for(problem.inputs[i].type, reducers[0].reads);
  }

  const index buffer_bytes = job.buffer_bytes();
  const index tile_bytes = reducers.offset_of(reducers.size(), work.width);
  const index state_bytes = work.chunks == 1 ? scratch::whole_lines(tile_bytes) : tile_bytes;
  const index bytes = work.threads * buffer_bytes +
                      (work.chunks == 1 ? work.threads : work.tiles * work.chunks) * state_bytes;
  scratch memory;
  std::byte* buffers = memory.reserve(bytes);
  if (buffers == nullptr) return no_host_memory(problem.operation, static_cast<std::size_t>(bytes));
  std::byte* states = buffers + work.threads * buffer_bytes;
  for (int worker = 0; !program.empty() && worker != work.threads; ++worker)
    program[0].prepare(buffers + worker * buffer_bytes + job.packed_bytes());

  if (work.chunks == 1) {
    for_each_chunk(work.tiles, work.threads, [&](index tile, int worker) {
      tile_reducer(job, tile, buffers + worker * buffer_bytes)
          .reduce(states + worker * state_bytes);
    });
    return {};
  }
  accumulate_chunks(space, job, buffers, states, state_bytes);
  const int mergers = threads_for(space, work.tiles, work.tiles * work.chunks * state_bytes, 1);
  for_each_chunk(work.tiles, mergers, [&](index tile, int /*worker*/) {
    const tile_reducer results(job, tile, buffers);
    std::byte* first = states + tile * work.chunks * state_bytes;
    for (index chunk = 1; chunk != work.chunks; ++chunk)
      results.merge(first, first + chunk * state_bytes);
    results.finish(first);
  });
  return {};
}

result<void> run(const cpu& space, const reduce_problem<cpu>& problem,
                 const reducer_set& reducers) {
  if (auto valid = check_threads(problem.operation, space); !valid) return valid;
  if (reducers.size() == 1 && reduce_directly(problem, reducers[0])) return {};
  return reduce_in_tasks(space, problem, reducers);
}

result<std::vector<fact>> describe(const cpu& space, const reduce_problem<cpu>& problem,
                                   const reducer_set& reducers) {
  if (const auto valid = check_threads(problem.operation, space); !valid) return pass_on(valid);
  reduce_plan plan = plan_reduction(problem, reducers.facts());
  std::string names;
  for (std::size_t k = 0; k != reducers.size(); ++k)
    describe_reducer(names, reducers[k].facts.name, problem.inputs.type(k));
  if (plan.results() == 0) return explain_plan(plan, problem.inputs, names, "none", "none");
  const schedule work = schedule_for(space, problem, plan, reducers);
  const char* way = work.way == reduce_way::columns  ? "columns"
                    : work.way == reduce_way::narrow ? "narrow"
                    : work.way == reduce_way::folded ? "folded rows"
                    : work.crosses                   ? "squares"
                                                     : "runs";
  const char* reading = work.in_place                         ? " read in place, "
                        : work.stepped.period != 0            ? " read in steps, "
                        : problem.inputs.recipe != nullptr    ? " computed in tiles, "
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
  if (choices.size() != 1 || choices[0].what != statistic::sum) return use(problem, choices);
  static constexpr reducer_choice count{statistic::count};
  if (problem.inputs.type() == dtype::boolean) return use(problem, choice_list(&count, 1));
  if (!is_product_of_reals(problem.inputs)) return use(problem, choices);
  static constexpr reducer_choice dot{statistic::dot};
  reduce_problem<cpu> of_factors = problem;
  of_factors.inputs.recipe = nullptr;
  return use(of_factors, choice_list(&dot, 1));
}

}  // namespace

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem,
                                  const cpu_reducer& reducer) const {
  return shielded(problem.operation, [&] { return run(space, problem, reducer_set(reducer)); });
}

result<void> backend<cpu>::reduce(const reduce_problem<cpu>& problem, choice_list choices) const {
  const auto reduce = [&](const auto& simple, choice_list chosen) -> result<void> {
    if (chosen.size() == 1 && space.threads >= 0 && reduce_small_matrix(simple, chosen[0]))
      return {};
    return run(space, simple, reducer_set(simple, chosen));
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
    return describe(space, simple, reducer_set(simple, chosen));
  });
}

}  // namespace sluice::detail
