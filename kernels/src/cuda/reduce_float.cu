#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_float(const reduce_launch& work, const reducer_request& request) {
  return launch_choice(work, request, plain_loader<float>{});
}

}  // namespace sluice::detail::gpu
