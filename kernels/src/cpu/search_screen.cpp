#include "cpu/search_screen.hpp"

#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

/// Whether a walk goes forwards along each reduced loop, by no less than the whole of the next.
bool is_nested(const reduce_plan& plan, const operand_walk& walk) {
  for (std::size_t loop = plan.kept_rank; loop != plan.inner(); ++loop) {
    if (walk.stride[loop] < walk.stride[loop + 1] * plan.loops.extent[loop + 1]) return false;
  }
  return walk.stride[plan.inner()] > 0;
}

}  // namespace

bool search_screen::may_suit(const cpu_reduction& search) noexcept {
  const reducer_choice* choice = search.reducers.only_choice();
  const operand_list<cpu>& inputs = search.problem.inputs;
  // Of nested loops only neighbours can merge, so both plans take the elements in one order.
  return search.work.chunks >= cpu_tuning::fewest_screened_chunks && choice != nullptr &&
         choice->what == statistic::iamax && search.plan.results() == 1 &&
         inputs.recipe == nullptr && kind_of(inputs[0].type) == 2 && search.plan.repeats == 1 &&
         is_nested(search.plan, search.plan.walks[0]);
}

search_screen::search_screen(const cpu& space, const cpu_reduction& search)
    : reducers_(search.problem, {&inf_norm, 1}),
      plan_(plan_reduction(search.problem, reducers_.facts())),
      work_(schedule_for(space, search.problem, plan_, reducers_)),
      job_{search.problem, plan_, work_, reducers_, nullptr, search.packers},
      earlier_wins_ties_(is_nested(search.plan, search.plan.walks[1])) {
  const index period = work_.stepped.period;
  const bool saves_packing = work_.in_place || (period != 0 && period * reducers_.value_size() <=
                                                                   cpu_tuning::longest_step);
  const bool lengthens_runs =
      work_.in_place && plan_.run_length() > search.plan.run_length() &&
      search.plan.run_length() < cpu_tuning::shortest_stream / reducers_.value_size();
  is_quicker_ = work_.chunk_length == search.work.chunk_length &&
                (search.work.in_place ? lengthens_runs : saves_packing);
}

bool search_screen::rules_out(index chunk, progress& so_far, std::byte* buffer) const {
  // Values that rise, or tie everywhere, would all be read twice.
  if (so_far.searched > so_far.skipped + cpu_tuning::screen_patience) return false;
  alignas(u64) std::array<std::byte, cpu_tuning::largest_folded_state> state;
  tile_reducer(job_, 0, buffer).accumulate(chunk, state.data());
  outcome norm{};
  const std::size_t size = size_of(reducers_[0].reads);
  reducers_[0].finish(state.data(), 1,
                      {.lines = {{{reinterpret_cast<std::byte*>(&norm), 0, size}}}, .repeats = 1});
  const u64 infinite =
      size == sizeof(float) ? format<float>::infinity_bits : format<double>::infinity_bits;
  const u64 largest = std::min(norm.low, infinite + 1);  // NaNs tie
  const bool is_beaten = largest < so_far.largest ||
                         (largest == so_far.largest && earlier_wins_ties_ && so_far.searched != 0);
  so_far.largest = std::max(so_far.largest, largest);
  ++(is_beaten ? so_far.skipped : so_far.searched);
  return is_beaten;
}

}  // namespace sluice::detail
