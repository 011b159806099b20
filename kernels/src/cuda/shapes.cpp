#include "cuda/shapes.hpp"

#include <algorithm>
#include <utility>

#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {
namespace {

u64 number_of(const char* address) { return static_cast<u64>(address_of(address).byte); }

teamwork row_teams(u32 lanes) {
  return {lanes, block_threads / lanes, 0, static_cast<u32>(std::countr_zero(lanes)), 1, 0};
}

teamwork column_teams(u32 teams) {
  return {block_threads / teams, teams, static_cast<u32>(std::countr_zero(teams)), 0, 1, 0};
}

/// The power of two that holds `count`, up to `most`.
u32 room_for(u64 count, u32 most) {
  return std::bit_ceil(static_cast<u32>(std::min<u64>(count, most)));
}

class shaper {
 public:
  shaper(reduce_shape& shape, const reduce_plan& plan, const operand_list<cuda>& operands)
      : shape_(shape),
        job_(shape.job),
        plan_(plan),
        operands_(operands),
        type_(operands[0].type),
        size_(size_of(type_)) {}

  void choose(const reducer_facts& reducer) {
    const bool tuned = !tuning.general_kernel_only && plan_.length() != 0;
    const bool wide = tuned && !reducer.is_heavy;
    const bool plain =
        wide && operands_.recipe == nullptr && plan_.inputs == 1 && !is_complex(type_);
    if (tuned && operands_.recipe != nullptr && fit_tiles(reducer.state_size)) return;
    const bool by_rows = plan_.reduces_fastest() && !has_interleaved_runs();
    if (tuned && fit_short(by_rows)) return;
    if (by_rows) {
      if (!(plain && fit_narrow_rows()) && !(wide && fit_runs())) fit_strided(false);
    } else if (!(plain && (fit_neighbours() || fit_long_columns()))) {
      fit_strided(true);
    }
  }

 private:
  /// Whether a result has many short runs, with those of its neighbours between them, as a
  /// channel's pixels have in a batch of images. A row kernel would use little of each line.
  [[nodiscard]] bool has_interleaved_runs() const {
    return plan_.reduced_rank() > 1 && plan_.results() > 1 &&
           static_cast<u64>(plan_.run_length()) * size_ < 32 &&
           plan_.stride(plan_.inner_kept()) < plan_.stride(plan_.inner() - 1);
  }

  bool fit_tiles(u32 state_size) {
    const auto axis_of = [&](std::size_t loop) {
      return static_cast<int>(plan_.loops.rank - 1 - loop);
    };
    const bool is_matrix = plan_.kept_rank == 1 && plan_.results() >= square_walk::side / 2;
    const auto within = plan_.crossing_loop(plan_.inner(), plan_.kept_rank);
    const bool to_results = !within && is_matrix && plan_.crossing_loop(plan_.inner(), 0) == 0;
    if (!within && !to_results) return false;
    const int x_axis = axis_of(within ? plan_.inner() : 0);
    const int y_axis = axis_of(within.value_or(plan_.inner()));
    const u64 room = shared_bytes - block_threads * state_size;
    shape_.variant.crossed =
        crossed_inputs(operands_.moving(), shape_.tracks.data(), x_axis, y_axis, room);
    if (shape_.variant.crossed == 0) return false;
    job_.sides = take_in_squares(job_.walk, x_axis, y_axis, in_flight_for(operands_.moving()));
    share(reduce_kernel::tiles, within ? row_teams(block_threads) : column_teams(square_walk::side),
          job_.walk.items);
    return true;
  }
  [[nodiscard]] std::span<track> inputs() const { return {shape_.tracks.data(), plan_.inputs}; }
  [[nodiscard]] u64 row_bytes() const { return static_cast<u64>(plan_.length()) * size_; }
  [[nodiscard]] u64 tiles_of(const teamwork& work) const {
    return divide_up(job_.walk.outputs, work.teams);
  }

  /// Sets the teams. `rounds` is how many times a lone team would have to load.
  void share(reduce_kernel kernel, teamwork work, u64 rounds) {
    work.tiles = tiles_of(work);
    shape_.variant.kernel = kernel;
    job_.team = work;
    const u64 tile_results =
        std::min<u64>(work.teams, job_.walk.outputs) * shape_.outputs_per_thread;
    // Strides of 0 can make a length that is beyond any memory.
    shape_.tile_bytes = std::min(row_bytes(), u64{1} << 40U) * tile_results;
    const bool two =
        std::cmp_less(work.tiles, tuning.enough_tiles)
            ? std::cmp_greater(shape_.tile_bytes, tuning.one_step_bytes)
            : std::cmp_less(work.tiles, 4 * tuning.enough_tiles) &&
                  std::cmp_greater_equal(shape_.tile_bytes, 2 * tuning.wave_block_bytes);
    shape_.useful_splits = tuning.steps == step_choice::two              ? std::max<u64>(rounds, 2)
                           : tuning.steps == step_choice::by_size && two ? std::max<u64>(rounds, 1)
                                                                         : 1;
  }

  /// Few results get more lanes than their length suggests, as long as each lane has a load.
  [[nodiscard]] teamwork teams_for_rows(u64 loads, u32 least) const {
    u32 lanes =
        row_bytes() > static_cast<u64>(tuning.whole_block_bytes)
            ? block_threads
            : std::max(least, room_for(row_bytes() / static_cast<u64>(tuning.bytes_per_lane),
                                       warp_threads));
    while (lanes < block_threads && lanes < loads &&
           tiles_of(row_teams(lanes)) < static_cast<u64>(tuning.enough_tiles)) {
      lanes *= 2;
    }
    return row_teams(lanes);
  }

  /// A warp reads 32 neighbouring results, and a block at least a 128-byte line of them. Short
  /// columns leave more teams to a block, and few results make tiles narrower, down to that line,
  /// so that the last block has less to merge.
  [[nodiscard]] teamwork teams_for_columns() const {
    const auto per_line = static_cast<u32>(128 / (shape_.outputs_per_thread * size_));
    const u32 lanes =
        room_for(job_.walk.items / 2, block_threads / std::max<u32>(warp_threads, per_line));
    u32 teams = room_for(job_.walk.outputs, block_threads / lanes);
    while (teams * shape_.outputs_per_thread * size_ > 128 &&
           job_.walk.items > block_threads / teams && tiles_of(column_teams(teams)) < 16) {
      teams /= 2;
    }
    return column_teams(teams);
  }

  void cut_for(int in_flight) {
    const auto group = static_cast<u64>(in_flight);
    cut(job_.walk, {shape_.tracks.data(), plan_.inputs + 1},
        evenest_axis(job_.walk, 0, job_.walk.rank, group), group, false);
  }

  void fit_strided(bool by_columns) {
    cut_for(in_flight_for(operands_.moving()));
    const teamwork work = by_columns ? teams_for_columns() : teams_for_rows(job_.walk.items, 1);
    share(reduce_kernel::strided, work, divide_up(job_.walk.items, work.lanes));
  }

  bool fit_neighbours() {
    if (is_integer(type_) && size_ == 8) return false;
    const u32 group = size_ == 8 ? 2 : 4;
    const int across = job_.walk.rank;
    const track& input = shape_.tracks[0];
    const u64 width = job_.walk.extent[across].value;
    u64 offsets = number_of(input.first) | width * size_;
    for (int axis = 0; axis != job_.walk.full_rank; ++axis) {
      if (axis != across && job_.walk.extent[axis].value > 1)
        offsets |= static_cast<u64>(input.stride[axis]);
    }
    if (plan_.stride(plan_.inner_kept()) != 1 || offsets % (group * size_) != 0) return false;

    cut_for(groups_in_flight(is_half(type_)));
    shape_.outputs_per_thread = group;
    job_.walk.extent[across] = divisor_of<u64>(width / group);
    job_.walk.outputs /= group;
    for (std::size_t i = 0; i != shape_.tracks.size(); ++i) {
      track& each = shape_.tracks[i];
      if (i > plan_.inputs) each.step = each.stride[across];
      each.stride[across] *= group;
    }
    const teamwork work = teams_for_columns();
    share(reduce_kernel::neighbours, work, divide_up(job_.walk.items, work.lanes));
    return true;
  }

  bool fit_short(bool by_rows) {
    // A row of four packs is read better as those.
    const bool is_short = plan_.length() <= tuning.short_length &&
                          (!by_rows || row_bytes() < u64{packs_in_flight} * pack_bytes);
    if (!is_short || plan_.reduced_rank() != 1 || plan_.results() < block_threads ||
        tuning.steps == step_choice::two) {
      return false;
    }
    const auto group = static_cast<u64>(short_results(in_flight_for(operands_.moving())));
    cut(job_.walk, {shape_.tracks.data(), shape_.tracks.size()},
        evenest_axis(job_.walk, 1, job_.walk.full_rank, group), group, false);
    job_.team = row_teams(1);
    job_.team.tiles = tiles_of(job_.team);
    shape_.variant.kernel = reduce_kernel::short_results;
    shape_.useful_splits = 1;
    return true;
  }

  /// Whether the input is short rows along one loop, which follow one another along the other.
  bool fit_slab(std::size_t along, std::size_t down) {
    const auto columns = static_cast<u64>(plan_.loops.extent[along]);
    if (plan_.loops.rank != 2 || plan_.stride(along) != 1 ||
        plan_.stride(down) != plan_.loops.extent[along] ||
        columns >= static_cast<u64>(tuning.narrow_bytes) / size_ ||
        plan_.loops.extent[down] < block_threads) {
      return false;
    }
    const auto rows_per_thread =
        static_cast<u32>(slab_walk::stage_bytes / block_threads / (columns * size_));
    job_.slab = {static_cast<u64>(plan_.loops.extent[down]), static_cast<u32>(columns),
                 rows_per_thread * block_threads, along == plan_.inner()};
    return true;
  }

  [[nodiscard]] u64 stages() const { return divide_up(job_.slab.rows, job_.slab.rows_per_stage); }

  bool fit_narrow_rows() {
    if (tuning.steps == step_choice::two || !fit_slab(plan_.inner(), plan_.inner_kept()))
      return false;
    share(reduce_kernel::narrow, row_teams(1), 1);
    job_.team.tiles = stages();
    return true;
  }

  bool fit_long_columns() {
    if (!fit_slab(plan_.inner_kept(), plan_.inner())) return false;
    share(reduce_kernel::narrow, column_teams(std::bit_ceil(job_.slab.columns)), stages());
    return true;
  }

  /// Whether the inputs are made of runs that reduce_runs can read.
  bool fit_runs() {
    const track& first = shape_.tracks[0];
    const auto follows_first = [&](const track& other) {
      return std::ranges::equal(other.stride, first.stride) &&
             (other.first - first.first) % pack_bytes == 0;
    };
    const auto is_alike = [&](const auto& input) {
      return input.type == type_ && !input.is_position;
    };
    if (plan_.inputs > most_packed_inputs || !std::ranges::all_of(operands_.moving(), is_alike) ||
        !plan_.all_step_by(1, plan_.inner()) || number_of(first.first) % size_ != 0 ||
        !std::ranges::all_of(inputs(), follows_first)) {
      return false;
    }
    run_walk& runs = job_.runs;
    runs.run_bytes = static_cast<u64>(plan_.run_length()) * size_;
    u64 offsets = number_of(first.first) | runs.run_bytes;
    for (int axis = 1; axis != job_.walk.full_rank; ++axis) {
      if (job_.walk.extent[axis].value > 1) offsets |= static_cast<u64>(first.stride[axis]);
    }
    runs.ragged = offsets % pack_bytes != 0;
    const u64 edge_slots = runs.ragged ? 2 * (pack_bytes / size_ - 1) : 0;
    const u64 slots_per_run = runs.run_bytes / pack_bytes;
    const auto count = static_cast<u64>(plan_.length() / plan_.run_length());
    if (count > 1) {
      if (slots_per_run < edge_slots || runs.run_bytes >= u64{1} << 31U ||
          count > static_cast<u64>(tuning.most_run_slots) / slots_per_run) {
        return false;
      }
      runs.slots_per_run = divisor_of<u32>(slots_per_run);
      for (int axis = 1; axis != job_.walk.rank; ++axis)
        runs.extent[axis] = divisor_of<u32>(job_.walk.extent[axis].value);
    }
    runs.slots = count * slots_per_run;
    // A single run's edges are all read in one round.
    const teamwork work =
        teams_for_rows(runs.slots, room_for(divide_up(edge_slots, packs_in_flight), warp_threads));
    share(reduce_kernel::runs, work, divide_up(runs.slots, work.lanes * packs_in_flight));
    return true;
  }

  reduce_shape& shape_;
  reduce_job& job_;
  const reduce_plan& plan_;
  const operand_list<cuda>& operands_;
  dtype type_;
  u64 size_;
};

}  // namespace

reduce_shape shape_of(const reduce_problem<cuda>& problem, const reduce_plan& plan,
                      const reducer_facts& reducer) {
  reduce_shape shape{};
  shape.outputs_per_thread = 1;
  reduce_job& job = shape.job;
  job.walk = walk_of(plan.loops, plan.kept_rank);
  job.repeats = plan.repeats;
  job.first_index = plan.walks[plan.inputs].offset;
  const auto follow = [&](const void* data, std::size_t size) {
    shape.tracks.push_back(
        track_of(plan.loops, plan.walks[shape.tracks.size()], data, static_cast<index>(size)));
  };
  shape.tracks = tracks_of(problem.inputs.moving(), plan);
  follow(nullptr, 1);
  element_format* format = job.format;
  for (const raw_view<cuda>& output : problem.outputs) {
    follow(output.data, output.element_size());
    *format++ = format_of(output.type);
  }
  for (const host_result& output : problem.to_host) {
    follow(nullptr, 0);
    *format++ = {output.alignment, output.size / output.alignment};
  }
  shaper(shape, plan, problem.inputs).choose(reducer);
  return shape;
}

}  // namespace sluice::detail::gpu
