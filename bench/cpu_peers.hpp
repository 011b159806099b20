// The CPU peers. They are compiled for this machine, apart from the code that calls Sluice.
#pragma once

#include "layouts.hpp"

namespace bench {

void use_one_blas_thread();
double openblas_iamax(const float* data, const window& w);
double eigen_iamax(const float* data, const window& w);
double eigen_sum(const float* data, const window& w);
double eigen_maximum(const float* data, const window& w);
double eigen_dot(const float* data, const float* other, const window& w);
double openblas_dot(const float* data, const float* other, const window& w);
/// The 2-norm of the difference of one window in two buffers.
double eigen_distance(const float* data, const float* other, const window& w);
double eigen_axpy(float* out, const float* data, const float* other, const window& w);
double eigen_sum_of_exp(const float* data, const window& w);
/// The 2-norms along an axis of a dense window. It returns the last.
double eigen_norms(const float* data, const window& w, int axis, float* out);
/// The maximum of each row of a dense window, with no watch for NaN, or its position. They return
/// the last.
double eigen_row_maxima(const float* data, const window& w, float* out);
double eigen_row_dots(const float* data, const float* other, const window& w, float* out);
double eigen_row_argmax(const float* data, const window& w, std::int64_t* out);
/// Scales each row of three to length 1. It returns the first element.
double eigen_unit_points(float* out, const float* data, std::int64_t count);
/// Of dense squares. The copy returns its second element.
double eigen_transposed_copy(float* out, const float* data, std::int64_t side);
double eigen_distance_to_transpose(const float* data, const float* other, std::int64_t side);
/// These take bfloat16 or float16 as they are named. Rounding returns its last result.
double eigen_bfloat16_argmax(const void* data, std::int64_t count);
double eigen_bfloat16_dot(const void* data, const void* other, std::int64_t count);
double eigen_round_to_float16(void* out, const float* data, std::int64_t count);
double eigen_mean(const std::uint8_t* data, std::int64_t count);
/// Only loads every line that the window spans, in order.
double plain_read(const float* data, const window& w);

}  // namespace bench
