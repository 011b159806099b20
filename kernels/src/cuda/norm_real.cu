#include "cuda/launch_norm.hpp"

namespace sluice::detail::gpu {

int launch_norm_float(const norm_launch& job) { return launch_norm(job, plain_loader<float>{}); }

int launch_norm_double(const norm_launch& job) { return launch_norm(job, plain_loader<double>{}); }

}  // namespace sluice::detail::gpu
