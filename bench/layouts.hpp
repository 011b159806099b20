// The data and views that the CPU and GPU benchmarks share.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace bench {

/// A matrix view within a buffer, in elements. The column stride is the smaller.
struct window {
  std::string name;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t offset;

  [[nodiscard]] std::int64_t size() const { return rows * columns; }
  [[nodiscard]] double bytes() const { return static_cast<double>(size()) * sizeof(float); }
  /// Whether one stride describes it, as BLAS needs.
  [[nodiscard]] bool is_vector() const { return row_stride == columns * column_stride; }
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
  for (std::int64_t i = 0; i != w.rows; ++i) {
    for (std::int64_t j = 0; j != w.columns; ++j) {
      const double x = std::abs(data[w.offset + i * w.row_stride + j * w.column_stride]);
      total = std::isinf(p) ? std::max(total, x) : total + (p == 2 ? x * x : std::pow(x, p));
    }
  }
  return std::isinf(p) ? total : std::pow(total, 1 / p);
}

}  // namespace bench
