#include "cpu_peers.hpp"

#include <cblas.h>

#include <Eigen/Core>
#include <cstring>

namespace bench {
namespace {

using vector = Eigen::Map<const Eigen::VectorXf>;

auto block_of(const float* data, const window& w) {
  using block = Eigen::Map<const Eigen::MatrixXf, Eigen::Unaligned, Eigen::OuterStride<>>;
  return block(data + w.offset, w.columns, w.rows, Eigen::OuterStride<>(w.row_stride));
}

auto square_of(const float* data, std::int64_t side) {
  return Eigen::Map<const Eigen::MatrixXf>(data, side, side);
}

template <class T>
auto array_of(const void* data, std::int64_t count) {
  return Eigen::Map<const Eigen::ArrayX<T>>(static_cast<const T*>(data), count);
}

}  // namespace

void use_one_blas_thread() { openblas_set_num_threads(1); }

double openblas_iamax(const float* data, const window& w) {
  return static_cast<double>(cblas_isamax(static_cast<int>(w.size()), data, 1));
}

double eigen_iamax(const float* data, const window& w) {
  Eigen::Index found = 0;
  vector(data, w.size()).cwiseAbs().maxCoeff(&found);
  return static_cast<double>(found);
}

double eigen_sum(const float* data, const window& w) { return vector(data, w.size()).sum(); }
double eigen_maximum(const float* data, const window& w) {
  return vector(data, w.size()).maxCoeff<Eigen::PropagateNaN>();
}

double eigen_dot(const float* data, const float* other, const window& w) {
  return vector(data, w.size()).dot(vector(other, w.size()));
}

double openblas_dot(const float* data, const float* other, const window& w) {
  return cblas_sdot(static_cast<int>(w.size()), data, 1, other, 1);
}

double eigen_distance(const float* data, const float* other, const window& w) {
  return (block_of(data, w) - block_of(other, w)).norm();
}

double eigen_axpy(float* out, const float* data, const float* other, const window& w) {
  Eigen::Map<Eigen::MatrixXf>(out, w.columns, w.rows) =
      2.0F * block_of(data, w) + block_of(other, w);
  return out[0];
}

double eigen_sum_of_exp(const float* data, const window& w) {
  return block_of(data, w).array().exp().sum();
}

double eigen_norms(const float* data, const window& w, int axis, float* out) {
  const Eigen::Map<const Eigen::MatrixXf> transposed(data, w.columns, w.rows);
  const Eigen::Index count = axis == 0 ? w.columns : w.rows;
  if (axis == 0) {
    Eigen::Map<Eigen::VectorXf>(out, count) = transposed.rowwise().norm();
  } else {
    Eigen::Map<Eigen::RowVectorXf>(out, count) = transposed.colwise().norm();
  }
  return out[count - 1];
}

double eigen_row_maxima(const float* data, const window& w, float* out) {
  Eigen::Map<Eigen::RowVectorXf>(out, w.rows) = block_of(data, w).colwise().maxCoeff();
  return out[w.rows - 1];
}

double eigen_row_dots(const float* data, const float* other, const window& w, float* out) {
  Eigen::Map<Eigen::RowVectorXf>(out, w.rows) =
      block_of(data, w).cwiseProduct(block_of(other, w)).colwise().sum();
  return out[w.rows - 1];
}

double eigen_row_argmax(const float* data, const window& w, std::int64_t* out) {
  const auto transposed = block_of(data, w);
  for (Eigen::Index r = 0; r != w.rows; ++r) transposed.col(r).maxCoeff(out + r);
  return static_cast<double>(out[w.rows - 1]);
}

double eigen_unit_points(float* out, const float* data, std::int64_t count) {
  for (std::int64_t i = 0; i != count; ++i)
    Eigen::Map<Eigen::Vector3f>(out + 3 * i) =
        Eigen::Map<const Eigen::Vector3f>(data + 3 * i).normalized();
  return out[0];
}

double eigen_transposed_copy(float* out, const float* data, std::int64_t side) {
  Eigen::Map<Eigen::MatrixXf>(out, side, side) = square_of(data, side).transpose();
  return out[1];
}

double eigen_distance_to_transpose(const float* data, const float* other, std::int64_t side) {
  return (square_of(data, side) - square_of(other, side).transpose()).norm();
}

double eigen_bfloat16_argmax(const void* data, std::int64_t count) {
  Eigen::Index found = 0;
  array_of<Eigen::bfloat16>(data, count).maxCoeff(&found);
  return static_cast<double>(found);
}

double eigen_bfloat16_dot(const void* data, const void* other, std::int64_t count) {
  return (array_of<Eigen::bfloat16>(data, count).cast<float>() *
          array_of<Eigen::bfloat16>(other, count).cast<float>())
      .sum();
}

double eigen_round_to_float16(void* out, const float* data, std::int64_t count) {
  Eigen::Map<Eigen::ArrayX<Eigen::half>> halves(static_cast<Eigen::half*>(out), count);
  halves = array_of<float>(data, count).cast<Eigen::half>();
  return static_cast<float>(halves(count - 1));
}

double eigen_mean(const std::uint8_t* data, std::int64_t count) {
  const std::int64_t sum = array_of<std::uint8_t>(data, count).cast<std::int64_t>().sum();
  return static_cast<double>(sum) / static_cast<double>(count);
}

double plain_read(const float* data, const window& w) {
  using pack [[gnu::vector_size(32)]] = unsigned;
  constexpr std::int64_t width = sizeof(pack) / sizeof(float);
  pack seen[4] = {};
  const float* end = data + w.rows * w.row_stride;
  for (const float* next = data; next + 4 * width <= end;) {
    for (pack& way : seen) {
      pack loaded;
      std::memcpy(&loaded, next, sizeof loaded);
      way |= loaded;
      next += width;
    }
  }
  const pack all = seen[0] | seen[1] | seen[2] | seen[3];
  unsigned bits = 0;
  for (int lane = 0; lane != width; ++lane) bits |= all[lane];
  return bits;
}

}  // namespace bench
