// Splits a reduction into chunks that depend on its shape alone, and merges them in order.
#include "kernels.hpp"
#include "threads.hpp"
#include "widening.hpp"

namespace sluice::detail {
namespace {

struct schedule {
  index count;
  index chunk_length;
  index chunks;
  int threads;
};

schedule schedule_for(const cpu& space, const reduce_input<cpu>& input) noexcept {
  using cpu_tuning::most_chunks;
  using cpu_tuning::smallest_chunk;
  const index count = input.plan.loops.size();
  if (count <= smallest_chunk) return {count, count, 1, 1};
  const index length = divide_up(count, smallest_chunk * most_chunks) * smallest_chunk;
  const index chunks = divide_up(count, length);
  return {count, length, chunks,
          threads_for(space, chunks, count, static_cast<index>(size_of(input.type)))};
}

template <class Reducer>
[[gnu::noinline]] auto reduce_chunks(const Reducer& reducer, double p,
                                     const reduce_input<cpu>& input, const schedule& work) {
  std::array<typename Reducer::state, cpu_tuning::most_chunks> partials;
  for_each_chunk(work.chunks, work.threads, [&](index chunk) {
    const index first = chunk * work.chunk_length;
    auto state = reducer.identity();
    reduce_chunk(input, p, first, std::min(work.chunk_length, work.count - first), &state);
    partials[static_cast<std::size_t>(chunk)] = state;
  });
  auto state = reducer.identity();
  for (const auto& partial : std::span(partials.data(), static_cast<std::size_t>(work.chunks))) {
    state = reducer.merge(state, partial);
  }
  return state;
}

}  // namespace

result<double> backend<cpu>::reduce(const norm_request& request,
                                    const reduce_input<cpu>& input) const {
  if (const auto valid = check_threads(request.operation, space); !valid) return pass_on(valid);
  const schedule work = schedule_for(space, input);
  if (work.count == 0) return 0.0;
  return with_norm_reducer(input.type, request.p, [&](const auto& reducer) -> double {
    auto state = reducer.identity();
    if (work.chunks == 1) {
      reduce_chunk(input, request.p, 0, work.count, &state);
    } else {
      state = reduce_chunks(reducer, request.p, input, work);
    }
    return reducer.finish(state, input.plan.repeats);
  });
}

double backend<cpu>::reduce(const norm_request& request, const element_source& source) {
  if (source.size == 0) return 0.0;
  alignas(64) std::array<std::byte, cpu_tuning::tile_bytes> tile;
  const index capacity = cpu_tuning::tile_bytes / static_cast<index>(size_of(source.type));
  return with_norm_reducer(source.type, request.p, [&](const auto& reducer) -> double {
    auto state = reducer.identity();
    for (index first = 0; first < source.size; first += capacity) {
      const index count = std::min(capacity, source.size - first);
      source.read(source.object, first, count, tile.data());
      reduce_chunk({tile.data(), source.type, plan_run(count)}, request.p, 0, count, &state);
    }
    return reducer.finish(state, 1);
  });
}

result<std::vector<fact>> backend<cpu>::explain(const norm_request& request,
                                                const reduce_input<cpu>& input) const {
  if (const auto valid = check_threads(request.operation, space); !valid) return pass_on(valid);
  const schedule work = schedule_for(space, input);
  return explain_reduction(
      request, input.type, input.plan,
      concat({reads_in_place(input, request.p) ? "runs read in place" : "packed tiles", ", ",
              instruction_set()}),
      work.chunks == 1 ? "one"
                       : concat({"two: ", work.chunks, " chunks on ", work.threads,
                                 work.threads == 1 ? " thread" : " threads", ", then a merge"}));
}

std::vector<fact> backend<cpu>::explain(const norm_request& request, const element_source& source) {
  return explain_reduction(request, source.type, plan_run(source.size),
                           concat({"tiles filled by get(), ", instruction_set()}), "one");
}

}  // namespace sluice::detail
