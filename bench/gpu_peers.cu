#include <cublas_v2.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>

#include "gpu_peers.hpp"

namespace bench {
namespace {

struct square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

struct square_in_window {
  const float* first;
  unsigned columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  __host__ __device__ float operator()(unsigned i) const {
    return square{}(first[i / columns * row_stride + i % columns * column_stride]);
  }
};

/// CUB gets what Sluice has: a workspace that is allocated once, and a result in mapped memory.
template <class Iterator>
double sum(Iterator first, std::int64_t count) {
  static void* workspace = nullptr;
  static float* total = nullptr;
  std::size_t bytes = std::size_t{1} << 24U;
  if (workspace == nullptr && (cudaMalloc(&workspace, bytes) != cudaSuccess ||
                               cudaMallocHost(&total, sizeof(float)) != cudaSuccess)) {
    return NAN;
  }
  const cudaError_t queued =
      cub::DeviceReduce::Sum(workspace, bytes, first, total, static_cast<int>(count));
  return queued == cudaSuccess && cudaStreamSynchronize(nullptr) == cudaSuccess ? *total : NAN;
}

cublasHandle_t cublas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) cublasCreate(&handle);  // if that fails, so does every call
  return handle;
}

}  // namespace

double cub_norm(const float* data, const window& w) {
  if (w.is_vector() && w.column_stride == 1) {
    return std::sqrt(sum(thrust::make_transform_iterator(data + w.offset, square{}), w.size()));
  }
  const square_in_window term{data + w.offset, static_cast<unsigned>(w.columns), w.row_stride,
                              w.column_stride};
  return std::sqrt(
      sum(thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0), term), w.size()));
}

double cub_sum(const float* data, const window& w) { return sum(data, w.size()); }

double cublas_norm(const float* data, const window& w) {
  float norm = NAN;
  cublasSnrm2(cublas(), static_cast<int>(w.size()), data + w.offset,
              static_cast<int>(w.column_stride), &norm);
  return norm;
}

double cublas_iamax(const float* data, const window& w) {
  int found = 0;
  cublasIsamax(cublas(), static_cast<int>(w.size()), data, 1, &found);
  return found - 1;
}

}  // namespace bench
