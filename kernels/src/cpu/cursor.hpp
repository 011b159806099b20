// Walks part of a loop nest in rectangles of its two innermost loops.
#pragma once

#include <algorithm>
#include <sluice/arrays/iteration_space.hpp>

namespace sluice::detail {

template <std::size_t Operands>
class cursor {
 public:
  struct rectangle {
    std::array<index, Operands> offset;
    index rows;
    index columns;
  };

  /// Visits `count` iterations, from number `first`. There is at least one loop.
  cursor(const loop_nest& loops, const operand_walk* walks, index first, index count) noexcept
      : loops_(loops), walks_(walks), inner_(loops.rank - 1), left_(count) {
    for (std::size_t i = 0; i != Operands; ++i) offset_[i] = walks[i].offset;
    for (std::size_t loop = inner_; first != 0; first /= loops.extent[loop--]) {
      move(loop, first % loops.extent[loop]);
    }
  }

  [[nodiscard]] bool done() const noexcept { return left_ == 0; }
  [[nodiscard]] index column_stride(std::size_t operand = 0) const noexcept {
    return walks_[operand].stride[inner_];
  }
  [[nodiscard]] index row_stride(std::size_t operand = 0) const noexcept {
    return inner_ == 0 ? 0 : walks_[operand].stride[inner_ - 1];
  }

  /// Whole rows if one fits within `most_items`, else part of a row.
  rectangle next(index most_items, index most_rows) noexcept {
    const index room = std::min(most_items, left_);
    const index row_length = loops_.extent[inner_];
    rectangle piece{offset_, 1, std::min(room, row_length - position_[inner_])};
    if (inner_ > 0 && piece.columns == row_length) {
      const index rows_in_plane = loops_.extent[inner_ - 1] - position_[inner_ - 1];
      piece.rows = std::min({most_rows, rows_in_plane, room / row_length});
      advance(inner_ - 1, piece.rows);
    } else {
      advance(inner_, piece.columns);
    }
    left_ -= piece.rows * piece.columns;
    return piece;
  }

 private:
  void move(std::size_t loop, index steps) noexcept {
    position_[loop] += steps;
    for (std::size_t i = 0; i != Operands; ++i) offset_[i] += steps * walks_[i].stride[loop];
  }

  void advance(std::size_t loop, index steps) noexcept {
    for (; position_[loop] + steps == loops_.extent[loop]; --loop, steps = 1) {
      move(loop, -position_[loop]);
      if (loop == 0) return;
    }
    move(loop, steps);
  }

  const loop_nest& loops_;
  const operand_walk* walks_;
  std::size_t inner_;
  index left_;
  loop_values position_{};
  std::array<index, Operands> offset_{};
};

}  // namespace sluice::detail
