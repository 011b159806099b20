#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_words(const reduce_launch& work, const reducer_request& request, element_kind kind) {
  return launch_choice<true>(work, request,
                             integer_loader<u64>{kind.bytes, kind.is_signed, kind.is_bool});
}

}  // namespace sluice::detail::gpu
