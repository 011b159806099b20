#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_float(const reduce_launch& work, const reducer_recipe& recipe) {
  return launch_choice(work, recipe, plain_loader<float>{});
}

}  // namespace sluice::detail::gpu
