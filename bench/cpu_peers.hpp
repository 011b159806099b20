// The CPU peers. They are compiled for this machine, apart from the code that calls Sluice.
#pragma once

#include "layouts.hpp"

namespace bench {

void use_one_blas_thread();
double eigen_norm(const float* data, const window& w, double p);
/// For a window that is a vector, and p = 2.
double openblas_norm(const float* data, const window& w);
/// Only loads every line that the window spans: the limit for any reduction.
double plain_read(const float* data, const window& w);

}  // namespace bench
