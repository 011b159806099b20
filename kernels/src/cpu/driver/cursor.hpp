// Walks part of a loop nest in rectangles of its two innermost loops.
#pragma once

#include <algorithm>
#include <sluice/arrays/iteration_space.hpp>

namespace sluice::detail {

inline constexpr std::size_t max_walks = 48;
using walk_offsets = std::array<index, max_walks>;

/// A rectangle of two loops, with each walk's offset at its first element.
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

class cursor {
 public:
  struct rectangle {
    index rows;
    index columns;
  };

  /// Visits `count` iterations, from number `first`, of the loops from `outermost` inwards. They
  /// start at the offsets `start`, or else at the walks' own.
  cursor(const loop_nest& loops, std::span<const operand_walk> walks, index first, index count,
         std::size_t outermost = 0, const index* start = nullptr) noexcept
      : loops_(loops), walks_(walks), outermost_(outermost), inner_(loops.rank - 1), left_(count) {
    for (std::size_t i = 0; i != walks.size(); ++i)
      offset_[i] = start != nullptr ? start[i] : walks[i].offset;
    for (std::size_t loop = inner_; first != 0; first /= loops.extent[loop--]) {
      move(loop, first % loops.extent[loop]);
    }
  }

  [[nodiscard]] bool done() const noexcept { return left_ == 0; }

  /// With a single loop there is never a second row.
  [[nodiscard]] std::size_t row_loop() const noexcept {
    return inner_ == outermost_ ? inner_ : inner_ - 1;
  }
  [[nodiscard]] index column_stride(std::size_t operand) const noexcept {
    return walks_[operand].stride[inner_];
  }
  [[nodiscard]] index row_stride(std::size_t operand) const noexcept {
    return walks_[operand].stride[row_loop()];
  }

  /// Of the first element of the last rectangle.
  [[nodiscard]] const index* offsets() const noexcept { return offset_.data(); }

  /// Whole rows if one fits within `most_items`, else part of a row.
  rectangle next(index most_items, index most_rows) noexcept {
    if (taken_ != 0) advance(taken_from_, taken_);
    const index room = std::min(most_items, left_);
    const index row_length = loops_.extent[inner_];
    rectangle piece{1, std::min(room, row_length - position_[inner_])};
    taken_from_ = inner_;
    taken_ = piece.columns;
    if (inner_ > outermost_ && piece.columns == row_length) {
      const index rows_in_plane = loops_.extent[inner_ - 1] - position_[inner_ - 1];
      taken_ = piece.rows = std::min({most_rows, rows_in_plane, room / row_length});
      --taken_from_;
    }
    left_ -= piece.rows * piece.columns;
    return piece;
  }

  region next_region(index most_items, index most_rows) noexcept {
    const auto [rows, columns] = next(most_items, most_rows);
    return {offsets(), row_loop(), inner_, rows, columns};
  }

 private:
  void move(std::size_t loop, index steps) noexcept {
    position_[loop] += steps;
    for (std::size_t i = 0; i != walks_.size(); ++i) offset_[i] += steps * walks_[i].stride[loop];
  }

  void advance(std::size_t loop, index steps) noexcept {
    for (; position_[loop] + steps == loops_.extent[loop]; --loop, steps = 1)
      move(loop, -position_[loop]);
    move(loop, steps);
  }

  const loop_nest& loops_;
  std::span<const operand_walk> walks_;
  std::size_t outermost_;
  std::size_t inner_;
  index left_;
  std::size_t taken_from_ = 0;
  index taken_ = 0;
  loop_values position_{};
  walk_offsets offset_;
};

}  // namespace sluice::detail
