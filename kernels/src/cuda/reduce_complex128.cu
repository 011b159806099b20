#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_complex128(const reduce_launch& work, const reducer_request& request) {
  return launch_choice(work, request, plain_loader<complex_pair<double>>{});
}

}  // namespace sluice::detail::gpu
