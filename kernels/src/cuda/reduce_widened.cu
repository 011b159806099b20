#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_widened(const reduce_launch& work, const reducer_request& request, element_kind kind) {
  return launch_choice<true>(work, request,
                             integer_loader<double>{kind.bytes, kind.is_signed, kind.is_bool});
}

}  // namespace sluice::detail::gpu
