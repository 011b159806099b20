#include "cuda/launch_norm.hpp"

namespace sluice::detail::gpu {

int launch_norm_complex(const norm_launch& job, bool is_double) {
  return is_double ? launch_norm(job, plain_loader<complex_pair<double>>{})
                   : launch_norm(job, plain_loader<complex_pair<float>>{});
}

}  // namespace sluice::detail::gpu
