// From a plan to a kernel and its walk. It needs no device, so `explain` can use it anywhere.
#pragma once

#include <sluice/cuda/backend.hpp>

#include "cuda/launch.hpp"

namespace sluice::detail::gpu {

struct reduce_shape {
  reduce_walk walk;
  u64 useful_blocks;  ///< more would find no work; 1 means one step
};

/// The plan must not be empty.
[[nodiscard]] reduce_shape shape_of(const reduce_input<cuda>& input);
[[nodiscard]] strided_walk<2> shape_of(const copy_plan& plan);

constexpr u64 divide_up(u64 a, u64 b) { return (a + b - 1) / b; }

}  // namespace sluice::detail::gpu
