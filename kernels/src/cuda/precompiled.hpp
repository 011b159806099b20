// The kernels that are compiled into the library. Each function returns a cudaError_t.
#pragma once

#include <sluice/cuda/launch.hpp>
#include <sluice/reducers/choose.hpp>

namespace sluice::detail::gpu {

int launch_float(const reduce_launch& work, const reducer_recipe& recipe);
int launch_double(const reduce_launch& work, const reducer_recipe& recipe);
int launch_float16(const reduce_launch& work, const reducer_recipe& recipe);
int launch_bfloat16(const reduce_launch& work, const reducer_recipe& recipe);
int launch_complex(const reduce_launch& work, const reducer_recipe& recipe, bool is_double);
int launch_integer(const reduce_launch& work, const reducer_recipe& recipe, u32 bytes);

int launch_copy(const map_launch& work, u32 word);
int launch_fill(const map_launch& work, u32 word, outcome element);

/// An element type, for the kernels, which know no dtype.
struct element_kind {
  u32 bytes;
  bool is_integer;
  bool is_signed;
  bool is_complex;
  narrowing half;
};
int launch_quotient(const map_launch& work, element_kind dividend, element_format quotient);

}  // namespace sluice::detail::gpu
