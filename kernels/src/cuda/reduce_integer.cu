#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_integer(const reduce_launch& work, const reducer_recipe& recipe, u32 bytes) {
  if (is_widening(recipe, true, false)) {
    return with_widening_reducer<double>(
        recipe, launcher_with(work, integer_loader<double>{bytes, recipe.is_signed}));
  }
  return with_exact_reducer<u64>(recipe,
                                 launcher_with(work, integer_loader<u64>{bytes, recipe.is_signed}));
}

}  // namespace sluice::detail::gpu
