#include "cpu/direct.hpp"

#include "cpu/lines.hpp"
#include "cpu/schedule.hpp"
#include "cpu/scratch.hpp"
#include "cpu/small_view.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

/// The walks of both inputs, which may be one, and of the logical index.
using direct_walks = std::array<operand_walk, 3>;

/// Any number of planes of contiguous rows.
bool reduce_planes(const loop_nest& loops, const direct_walks& walks, block plane,
                   const cpu_reducer& reducer, const result_sink& to) {
  const std::size_t inner = loops.rank - 1;
  alignas(scratch::line) std::array<std::byte, scratch::line> state;
  if (reducer.facts.state_size > state.size() || plane.columns < cpu_tuning::fewest_columns / 2)
    return false;
  plane.rows = loops.extent[inner - 1];
  plane.row_stride = {walks[0].stride[inner - 1], walks[1].stride[inner - 1]};
  plane.row_weight = walks[2].stride[inner - 1];
  const auto size = static_cast<index>(size_of(plane.type));
  reducer.reset(state.data(), 1);
  for (index left = loops.rank == 3 ? loops.extent[0] : 1;;) {
    reducer.add_all(plane, state.data());
    if (--left == 0) break;
    for (std::size_t i = 0; i != 2; ++i) plane.data[i] += walks[i].stride[0] * size;
    plane.first_index += walks[2].stride[0];
  }
  reducer.finish(state.data(), 1, to);
  return true;
}

/// `run` has the inputs' first elements.
[[gnu::noinline]] bool reduce_view(const reduce_problem<cpu>& problem, block run, bool in_place,
                                   const cpu_reducer& reducer, const result_sink& to) {
  loop_nest loops{.rank = problem.extents.size()};
  direct_walks walks;
  index weight = reducer.facts.needs_index ? 1 : 0;
  for (std::size_t axis = loops.rank; axis-- != 0; weight *= problem.extents[axis]) {
    loops.extent[axis] = problem.extents[axis];
    walks[0].stride[axis] = problem.inputs.front().strides[axis];
    walks[1].stride[axis] = problem.inputs.back().strides[axis];
    walks[2].stride[axis] = weight;
    if (walks[0].stride[axis] == 0 && loops.extent[axis] > 1) return false;
  }
  simplify(loops, walks);
  if (loops.rank == 0 || loops.rank > 3) return false;
  const std::size_t inner = loops.rank - 1;
  const std::array types{problem.inputs.front().type, problem.inputs.back().type};
  for (std::size_t i = 0; i != 2; ++i)
    run.data[i] += walks[i].offset * static_cast<index>(size_of(types[i]));
  run.columns = loops.extent[inner];
  run.first_index = walks[2].offset;
  run.column_weight = walks[2].stride[inner];
  in_place = in_place && walks[0].stride[inner] == 1 && walks[1].stride[inner] == 1;
  if (loops.rank > 1) return in_place && reduce_planes(loops, walks, run, reducer, to);

  alignas(scratch::line) std::array<std::array<std::byte, cpu_tuning::tile_bytes>, 2> tiles;
  if (!in_place) {
    if (run.columns * static_cast<index>(size_of(reducer.reads)) > cpu_tuning::tile_bytes)
      return false;
    for (std::size_t i = 0; i != problem.inputs.size(); ++i) {
      packer_for(types[i], reducer.reads)({run.data[i], 1, run.columns, 0, walks[i].stride[0]},
                                          tiles[i].data());
      run.data[i] = tiles[i].data();
    }
    run.type = reducer.reads;
  }
  reducer.finish_rows(run, to);
  return true;
}

}  // namespace

bool reduce_directly(const reduce_problem<cpu>& problem, const cpu_reducer& reducer) {
  if (problem.to_host.empty() || cpu_tuning::must_plan()) return false;
  index count = 1;
  for (const index extent : problem.extents) count *= extent;
  if (count == 0 || count > cpu_tuning::smallest_chunk) return false;
  const reduce_operand<cpu>& x = problem.inputs.front();
  const reduce_operand<cpu>& y = problem.inputs.back();
  const bool subtracts = problem.inputs.recipe != nullptr;
  const bool in_place = can_read_rows(problem.inputs, reducer);
  if (!in_place && (subtracts || x.source != nullptr || y.source != nullptr)) return false;

  result_sink to{.lines = {}, .repeats = 1};
  for (std::size_t k = 0; k != problem.to_host.size(); ++k) {
    to.lines[k] = {static_cast<std::byte*>(problem.to_host[k].object), 0, problem.to_host[k].size};
  }
  block run{{x.data, y.data}, {}, x.type, 1, count, 0, 0, 1, subtracts};
  if (!in_place) return reduce_view(problem, run, false, reducer, to);
  if (!x.is_one_run || !y.is_one_run) {
    small_view view;
    if (reducer.facts.needs_index || !move_alike(problem.extents, x.strides, y.strides) ||
        !find_runs(problem.extents, x.strides, view) || view.rows != 1)
      return reduce_view(problem, run, true, reducer, to);
    for (const std::byte*& first : run.data)
      first += view.offset * static_cast<index>(size_of(run.type));
  }
  reducer.finish_rows(run, to);
  return true;
}

bool reduce_small_matrix(const reduce_problem<cpu>& problem, const reducer_choice& choice) {
  if (problem.extents.size() != 2 || problem.outputs.size() != 1 ||
      problem.reduces(0) == problem.reduces(1) || cpu_tuning::must_plan())
    return false;
  const std::size_t reduced = problem.reduces(0) ? 0 : 1;
  const std::size_t kept = 1 - reduced;
  const index count = problem.extents[kept];
  const index length = problem.extents[reduced];
  if (count < 2 || length < 1 || count * length > cpu_tuning::smallest_chunk) return false;
  const raw_view<cpu>& output = problem.outputs[0];
  const index stride = output.shape.stride[output.shape.rank == 2 ? kept : 0];
  const std::size_t size = output.element_size();
  const auto array_at = [&](std::size_t i) {
    return std::array{index{0}, problem.inputs[i].strides[kept],
                      problem.inputs[i].strides[reduced]};
  };
  return reduce_lines_of(problem.inputs, choice, count, length, array_at,
                         {output.data, stride * static_cast<index>(size), size});
}

}  // namespace sluice::detail
