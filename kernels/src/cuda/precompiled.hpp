// The kernels that are compiled into the library. Each function returns a cudaError_t.
#pragma once

#include <sluice/cuda/launch.hpp>
#include <sluice/reducers/choose.hpp>

#include "cuda/list_walk.hpp"

namespace sluice::detail::gpu {

int launch_float(const reduce_launch& work, const reducer_recipe& recipe);
int launch_double(const reduce_launch& work, const reducer_recipe& recipe);
int launch_float16(const reduce_launch& work, const reducer_recipe& recipe);
int launch_bfloat16(const reduce_launch& work, const reducer_recipe& recipe);
int launch_complex(const reduce_launch& work, const reducer_recipe& recipe, bool is_double);
int launch_integer(const reduce_launch& work, const reducer_recipe& recipe, u32 bytes);

int launch_copy(const map_launch& work, u32 word);
int launch_transpose(const map_launch& work, u32 word);
int launch_fill(const map_launch& work, u32 word, outcome element);
int launch_copy_runs(const map_launch& work);
/// `pattern` is what every aligned pack is to hold.
int launch_fill_runs(const map_launch& work, outcome pattern);

/// An element type, for the kernels, which know no dtype.
struct element_kind {
  u32 bytes;
  bool is_integer;
  bool is_signed;
  bool is_bool;
  bool is_complex;
  narrowing half;
};
int launch_quotient(const map_launch& work, element_kind dividend, element_format quotient);

/// For a norm or a divisor.
int launch_list(const list_job& job, launch_site site, element_kind kind,
                const reducer_choice& choice);
/// For a real element.
int launch_clip(const clip_job& job, launch_site site, element_kind kind);
int launch_table_piece(const table_piece& piece, CUstream_st* stream);

}  // namespace sluice::detail::gpu
