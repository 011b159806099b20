// The data and views that the CPU and GPU benchmarks share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace bench {

/// A matrix view, or a stack of them, within a buffer, in elements. The column stride is the
/// smaller.
struct window {
  std::string name;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t offset;
  std::int64_t planes = 1;
  std::int64_t plane_stride = 0;

  [[nodiscard]] std::int64_t size() const { return planes * rows * columns; }
  [[nodiscard]] double bytes() const { return static_cast<double>(size()) * sizeof(float); }
  /// Whether one stride describes it, as BLAS needs.
  [[nodiscard]] bool is_vector() const {
    return planes == 1 && row_stride == columns * column_stride;
  }

  /// Calls `use(offset)` for each element, in the order of memory.
  template <class Use>
  void for_each(Use use) const {
    for (std::int64_t i = 0; i != planes * rows; ++i) {
      const std::int64_t first = offset + i / rows * plane_stride + i % rows * row_stride;
      for (std::int64_t j = 0; j != columns; ++j) use(first + j * column_stride);
    }
  }
};

/// Each has n x n elements, within a buffer of buffer_length(n).
inline window dense(std::int64_t n) { return {"dense", n, n, n, 1, 0}; }
inline window misaligned(std::int64_t n) { return {"misaligned", n, n, n, 1, 1}; }
inline window interior(std::int64_t n) { return {"interior", n, n, n + 2, 1, n + 3}; }
inline window stepped(std::int64_t n) { return {"stride 2", n, n, 2 * n, 2, 0}; }
inline std::int64_t buffer_length(std::int64_t n) { return 2 * (n + 2) * (n + 2); }

inline void fill_at_random(float* data, std::int64_t length) {
  std::minstd_rand engine(1);
  for (std::int64_t i = 0; i != length; ++i) data[i] = static_cast<float>(engine()) * 0x1p-30F - 1;
}

inline double plain_norm(const float* data, const window& w, double p) {
  double total = 0;
  w.for_each([&](std::int64_t at) {
    const double x = std::abs(data[at]);
    total = std::isinf(p) ? std::max(total, x) : total + (p == 2 ? x * x : std::pow(x, p));
  });
  return std::isinf(p) ? total : std::pow(total, 1 / p);
}

inline window matrix(std::int64_t rows, std::int64_t columns) {
  return {std::to_string(rows).append(" x ").append(std::to_string(columns)),
          rows,
          columns,
          columns,
          1,
          0};
}

/// The elements of the last result along an axis.
inline window last_line(const window& w, int axis) {
  if (axis == 0)
    return {"", w.rows, 1, w.row_stride, 1, w.offset + (w.columns - 1) * w.column_stride};
  return {"", 1, w.columns, 0, w.column_stride, w.offset + (w.rows - 1) * w.row_stride};
}

inline double plain_iamax(const float* data, std::int64_t length) {
  const auto smaller = [](float a, float b) { return std::abs(a) < std::abs(b); };
  return static_cast<double>(std::max_element(data, data + length, smaller) - data);
}

}  // namespace bench
