// Runs the tasks of a schedule on one thread: walks the loops, packs what cannot be read in place,
// and hands blocks to the reducer.
#pragma once

#include "cpu/cursor.hpp"
#include "cpu/kernels.hpp"
#include "cpu/schedule.hpp"

namespace sluice::detail {

struct cpu_reduction {
  const reduce_problem<cpu>& problem;
  const reduce_plan& plan;
  const schedule& work;
  const cpu_reducer& reducer;
  std::array<packer, 2> packers;
};

class tile_reducer {
 public:
  /// `buffer` has room for the schedule's capacity of each input, unless they are read in place.
  tile_reducer(const cpu_reduction& job, index tile, std::byte* buffer) noexcept;

  /// Reduces everything in one step. `states` is room for the tile's.
  void reduce(void* states) const;

  /// Makes `states` those of one chunk.
  void accumulate(index chunk, void* states) const;

  void finish(const void* states) const { job_.reducer.finish(states, width_, sink()); }
  [[nodiscard]] index width() const noexcept { return width_; }

 private:
  /// A rectangle of the loops.
  struct region {
    const index* offsets;
    std::size_t row_loop;
    std::size_t column_loop;
    index rows;
    index columns;

    [[nodiscard]] region transposed() const noexcept {
      return {offsets, column_loop, row_loop, columns, rows};
    }
  };

  [[nodiscard]] result_sink sink() const noexcept;
  [[nodiscard]] cursor walk(const index* start, index first, index count) const noexcept;

  [[nodiscard]] block read(const region& part) const;
  void pack(const region& part, index filled) const;
  [[nodiscard]] block packed(index rows, index columns) const noexcept;

  template <class Use>
  void for_each_line(index first, index count, index longest, Use use) const;
  template <class Use>
  void for_each_column_block(index first, index count, Use use) const;

  void add_row(const index* start, index first, index count, void* state) const;

  const cpu_reduction& job_;
  const reduce_plan& plan_;
  std::byte* buffer_;
  index width_;
  walk_offsets start_;
};

}  // namespace sluice::detail
