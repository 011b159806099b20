#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_bfloat16(const reduce_launch& work, const reducer_request& request) {
  return launch_choice(work, request, half_loader<true>{});
}

}  // namespace sluice::detail::gpu
