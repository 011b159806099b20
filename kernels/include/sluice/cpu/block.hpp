// The values that the CPU backend hands to a reducer, and the ways in which they may be stored.
#pragma once

#include <array>
#include <sluice/arrays/elements.hpp>
#include <sluice/arrays/spaces.hpp>
#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

/// It is one byte, since loading two that were just stored apart would stall a short call.
struct storage_kind {
  narrowing half : 2;  ///< floats may be stored as halves
  bool subtracts : 1;  ///< whether a value is the first array's less the second's
};

/// Code depends on the order: the first three are read along lines, and the others across them.
enum class series_shape : std::uint8_t { lines, gapped_lines, streams, columns, interleaved };

/// A loop and a reader.
struct reading {
  series_shape shape;
  storage_kind stored;

  /// Three ways to store a value, each with or without a subtraction.
  static constexpr std::size_t kinds = 6;

  [[nodiscard]] constexpr std::size_t number() const noexcept {
    return kinds * static_cast<std::size_t>(shape) + 2 * static_cast<std::size_t>(stored.half) +
           (stored.subtracts ? 1 : 0);
  }
  static constexpr reading numbered(std::size_t number) noexcept {
    return {static_cast<series_shape>(number / kinds),
            storage_kind{static_cast<narrowing>(number % kinds / 2), number % 2 != 0}};
  }
};

inline constexpr std::size_t reading_count =
    reading{series_shape::interleaved, {}}.number() + reading::kinds;

struct reading_set {
  std::uint32_t bits = 0;

  [[nodiscard]] constexpr bool has(reading way) const noexcept {
    return (bits >> way.number() & 1U) != 0;
  }
  constexpr void add(reading way) noexcept { bits |= 1U << way.number(); }

  /// Those of these shapes, and of the shapes between them.
  [[nodiscard]] constexpr reading_set of_shapes(series_shape first,
                                                series_shape last) const noexcept {
    return {bits & ((1U << (reading{last, {}}.number() + reading::kinds)) -
                    (1U << reading{first, {}}.number()))};
  }
};

/// What every reducer can read: lines and columns of its own values.
inline constexpr reading_set plain_readings = [] {
  reading_set plain;
  for (const auto shape : {series_shape::lines, series_shape::streams, series_shape::columns})
    plain.add({shape, {}});
  return plain;
}();

using operand_data = std::array<const std::byte*, 2>;

/// Planes of rows of values, of one array or of two. Strides count values.
struct block {
  operand_data data;
  std::array<index, 2> row_stride;
  dtype type;
  index rows;
  index columns;
  /// The logical index of the first value, and how it changes.
  index first_index = 0;
  index row_weight = 0;
  index column_weight = 0;
  storage_kind stored{};
  bool from_memory = false;  ///< whether it is part of an input too large for the cache

  // A reducer gets these only if it has such readings, and never for columns.
  bool is_interleaved = false;  ///< rows of two to four values follow one another
  bool skips_row_gaps = false;  ///< the rows are so near that they are read as one line
  index column_stride = 1;

  // Only `add_all` gets several planes.
  index planes = 1;
  std::array<index, 2> plane_stride{};
  index plane_weight = 0;

  [[nodiscard]] bool has_second() const noexcept { return data[1] != nullptr; }

  [[nodiscard]] block row(index r) const noexcept {
    block one = moved(row_stride, row_weight, r);
    one.rows = 1;
    return one;
  }
  [[nodiscard]] block plane(index p) const noexcept {
    block one = moved(plane_stride, plane_weight, p);
    one.planes = 1;
    return one;
  }
  [[nodiscard]] block some_columns(index first, index count) const noexcept {
    block some = moved({1, 1}, column_weight, first);
    some.columns = count;
    return some;
  }

 private:
  [[nodiscard]] block moved(const std::array<index, 2>& by, index weight, index times) const {
    block one = *this;
    one.first_index += times * weight;
    for (std::size_t i = 0; i != 2; ++i)
      one.data[i] += data[i] != nullptr ? times * by[i] * static_cast<index>(size_of(type)) : 0;
    return one;
  }
};

}  // namespace sluice::detail
