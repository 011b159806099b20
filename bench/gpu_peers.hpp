// The GPU peers, and device events. All use the default stream.
#pragma once

#include <functional>

#include "layouts.hpp"

namespace bench {

/// Between events before and after what `queue` puts on the stream.
double device_seconds(const std::function<void()>& queue);

/// cuBLAS is loaded when the program runs, from $SLUICE_CUBLAS if that is set, so any version will
/// do.
bool has_cublas();

// These only queue work, whose results go to device memory.

/// CUB's sums of squares, through a transform iterator: of all elements, or along axis 0 or 1 of a
/// matrix. They are not safe from overflow.
void queue_cub_squares(const float* data, const window& w, int axis, float* results);
/// CUB's plain sum of so many consecutive elements: the limit for a dense reduction.
void queue_cub_sum(const float* data, std::int64_t count, float* result);
/// For a window that is a vector.
void queue_cublas_norm(const float* data, const window& w, float* result);

// These return their answer to the host.

double cub_sum(const float* data, const window& w);
double cublas_norm(const float* data, const window& w);
double cublas_iamax(const float* data, const window& w);

}  // namespace bench
