// The GPU peers. Like sluice::norm, each returns its answer to the host. All use the default
// stream.
#pragma once

#include "layouts.hpp"

namespace bench {

/// CUB's sum of squares, through a transform iterator. It is not safe from overflow.
double cub_norm(const float* data, const window& w);
/// CUB's plain sum of as many consecutive elements: the limit for a dense reduction.
double cub_sum(const float* data, const window& w);
/// For a window that is a vector.
double cublas_norm(const float* data, const window& w);

double cublas_iamax(const float* data, const window& w);

}  // namespace bench
