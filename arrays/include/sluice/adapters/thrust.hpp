// thrust::device_vector, on the current CUDA device and its default stream. Thrust needs nvcc.
#pragma once

#include <thrust/device_vector.h>

#include <array>
#include <sluice/arrays/traits.hpp>

static_assert(THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA,
              "sluice/adapters/thrust.hpp is for Thrust's CUDA device system");

template <sluice::element T, class Allocator>
struct sluice::array_traits<thrust::device_vector<T, Allocator>> {
  using element_type = T;
  using space = sluice::cuda;
  static constexpr std::size_t rank = 1;
  static auto* data(auto& x) { return thrust::raw_pointer_cast(x.data()); }
  static auto extents(const auto& x) { return std::array{x.size()}; }
};
