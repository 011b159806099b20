#include "cuda/launch_norm.hpp"

namespace sluice::detail::gpu {

int launch_norm_half(const norm_launch& job, bool is_bfloat16) {
  return is_bfloat16 ? launch_norm(job, half_loader<true>{})
                     : launch_norm(job, half_loader<false>{});
}

}  // namespace sluice::detail::gpu
