// CUDA's __half and __nv_bfloat16 as element types, in any space.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <sluice/arrays/elements.hpp>

template <>
struct sluice::element_traits<__half> {
  static constexpr dtype code = dtype::float16;
};

template <>
struct sluice::element_traits<__nv_bfloat16> {
  static constexpr dtype code = dtype::bfloat16;
};
