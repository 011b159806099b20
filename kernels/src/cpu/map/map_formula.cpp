// Writes a formula's values to a view.
#include "cpu/driver/scratch.hpp"
#include "cpu/driver/threads.hpp"
#include "cpu/map/evaluator.hpp"

namespace sluice::detail {
namespace {

struct write_schedule {
  reduce_plan plan;
  bool crosses;
  index chunk_length;
  index chunks;
  int threads;

  write_schedule(const cpu& space, const raw_view<cpu>& destination,
                 const operand_list<cpu>& source)
      : plan(plan_write(destination, source)),
        crosses(plan.pair_crossing_loops()),
        chunk_length(crosses ? chunk_of_squares(plan.run_length()) : cpu_tuning::smallest_chunk),
        chunks(divide_up(plan.length(), chunk_length)),
        threads(calls_get(source) ? 1
                                  : threads_for(space, chunks, plan.length(),
                                                static_cast<index>(destination.element_size()))) {}
};

[[gnu::noinline]] void write_chunks(const write_schedule& work, const evaluation& program,
                                    const raw_view<cpu>& destination, std::byte* buffers) {
  for (int worker = 0; worker != work.threads; ++worker)
    program.prepare(buffers + worker * program.buffer_bytes());

  const reduce_plan& plan = work.plan;
  const std::size_t out = plan.inputs + 1;
  const loop_values& stride = plan.walks[out].stride;
  for_each_chunk(work.chunks, work.threads, [&](index chunk, int worker) {
    const index first = chunk * work.chunk_length;
    for (cursor next(plan.loops, {plan.walks.data(), plan.walks.size()}, first,
                     std::min(work.chunk_length, plan.length() - first));
         !next.done();) {
      const region part = with_long_rows(next.next_region(everything, everything));
      const evaluation::target to{
          destination.data + part.offsets[out] * static_cast<index>(destination.element_size()),
          stride[part.row_loop], stride[part.column_loop]};
      program.write(part, &to, buffers + worker * program.buffer_bytes());
    }
  });
}

}  // namespace

result<void> backend<cpu>::map(std::string_view operation, const raw_view<cpu>& destination,
                               const operand_list<cpu>& source) const {
  if (auto valid = check_threads(operation, space); !valid) return valid;
  const quiet_arithmetic quietly;
  const write_schedule work(space, destination, source);
  if (work.chunks == 0) return {};
  const evaluation program(source, work.plan, &destination.type);
  return scratch::lend(operation, work.threads * program.buffer_bytes(), [&](std::byte* buffers) {
    write_chunks(work, program, destination, buffers);
  });
}

result<std::vector<fact>> backend<cpu>::explain(std::string_view operation,
                                                const raw_view<cpu>& destination,
                                                const operand_list<cpu>& source) const {
  if (const auto valid = check_threads(operation, space); !valid) return pass_on(valid);
  const write_schedule work(space, destination, source);
  return explain_plan(
      work.plan, source, "",
      concat({work.crosses ? "squares" : "runs", " computed in tiles, ", instruction_set(), ", on ",
              work.threads, work.threads == 1 ? " thread" : " threads"}),
      "");
}

}  // namespace sluice::detail
