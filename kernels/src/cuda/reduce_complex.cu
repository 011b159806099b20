#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_complex(const reduce_launch& work, const reducer_recipe& recipe, bool is_double) {
  return is_double ? launch_choice(work, recipe, plain_loader<complex_pair<double>>{})
                   : launch_choice(work, recipe, plain_loader<complex_pair<float>>{});
}

}  // namespace sluice::detail::gpu
