// The boundary between host code and the files that nvcc compiles. It needs no CUDA header.
#pragma once

#include <sluice/cuda/device/walks.hpp>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name

namespace sluice::detail::gpu {

struct reduce_walk {
  const char* first;
  bool by_runs;
  run_walk runs;
  strided_walk<1> strided;
};

struct launch_site {
  u32 blocks;
  CUstream_st* stream;
};

struct norm_launch {
  const reduce_walk& walk;
  double p;
  meeting_place place;
  launch_site site;
};

// Each returns a cudaError_t.
int launch_norm_float(const norm_launch& job);
int launch_norm_double(const norm_launch& job);
int launch_norm_half(const norm_launch& job, bool is_bfloat16);
int launch_norm_complex(const norm_launch& job, bool is_double);
int launch_norm_integer(const norm_launch& job, u32 bytes, bool is_signed);

int launch_copy(char* destination, const char* source, const strided_walk<2>& walk, u32 word,
                launch_site site);
int launch_fill(char* destination, const u64 (&element)[2], const strided_walk<2>& walk, u32 word,
                launch_site site);

}  // namespace sluice::detail::gpu
