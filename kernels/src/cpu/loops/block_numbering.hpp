// From the number that a series gives a value (series.hpp) to its logical index.
#pragma once

#include <algorithm>
#include <sluice/cpu/block.hpp>

namespace sluice::detail {

class block_numbering {
 public:
  struct place {
    bool is_gap;
    index logical_index;
    /// The numbers of its row.
    index row_begin;
    index row_end;
  };

  explicit block_numbering(const block& values) noexcept
      : values_(values),
        pitch_(values.skips_row_gaps ? values.row_stride[0]
                                     : values.columns * values.column_stride) {}

  [[nodiscard]] bool goes_backwards() const noexcept { return values_.column_weight < 0; }

  /// Whether logical indices rise with the numbers.
  [[nodiscard]] bool is_in_order() const noexcept {
    const index row = values_.columns * values_.column_weight;
    return row > 0 && (values_.rows == 1 || values_.row_weight >= row) && values_.planes == 1;
  }

  /// No value with this number or a higher one has a lower logical index.
  [[nodiscard]] index lowest_index(index number) const noexcept {
    if (values_.rows == 1 && values_.column_stride == 1 && is_in_order())
      return values_.first_index + number * values_.column_weight;
    const auto least = [](index count, index weight) {
      return std::min<index>(0, (count - 1) * weight);
    };
    return values_.first_index + least(values_.planes, values_.plane_weight) +
           least(values_.rows, values_.row_weight) + least(values_.columns, values_.column_weight);
  }

  [[nodiscard]] place place_of(index number) const noexcept {
    const auto divided = [](index n, index by) { return n < by ? 0 : by == 1 ? n : n / by; };
    const index row = divided(number, pitch_);
    const index plane = divided(row, values_.rows);
    const index along = number - row * pitch_;
    const index column = divided(along, values_.column_stride);
    return {column >= values_.columns || column * values_.column_stride != along,
            values_.first_index + plane * values_.plane_weight +
                (row - plane * values_.rows) * values_.row_weight + column * values_.column_weight,
            row * pitch_, (row + 1) * pitch_};
  }

 private:
  const block& values_;
  index pitch_;
};

}  // namespace sluice::detail
