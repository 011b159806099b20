#include "cuda/launch_norm.hpp"

namespace sluice::detail::gpu {

int launch_norm_integer(const norm_launch& job, u32 bytes, bool is_signed) {
  return launch_norm(job, integer_loader{bytes, is_signed});
}

}  // namespace sluice::detail::gpu
