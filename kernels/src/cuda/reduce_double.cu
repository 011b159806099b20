#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_double(const reduce_launch& work, const reducer_request& request) {
  return launch_choice(work, request, plain_loader<double>{});
}

}  // namespace sluice::detail::gpu
