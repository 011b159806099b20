#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_integer(const reduce_launch& work, const reducer_recipe& recipe, u32 bytes) {
  if (is_widening(recipe, true, false)) {
    return with_widening_reducer<double>(
        recipe,
        launcher_with(work, integer_loader<double>{bytes, recipe.is_signed, recipe.is_bool}));
  }
  if (bytes == 1 && work.kernel == reduce_kernel::runs && recipe.what != statistic::prod) {
    return with_exact_reducer<unsigned char>(recipe, [&]<class Reducer>(const Reducer& reducer) {
      using each = byte_loader<!is_same<Reducer, count_nonzero<unsigned char>>>;
      using loader = if_else<takes_pairs<Reducer>, pair_loader<each>, each>;
      const each of_bytes{static_cast<unsigned char>(recipe.is_bool ? 1 : 255)};
      return launch(reduce_runs<loader, Reducer>, work.site, work.job,
                    tracks_from<reduce_tracks<loader, Reducer>>(work.on, work.track_count),
                    loader{of_bytes}, reducer);
    });
  }
  return with_exact_reducer<u64>(
      recipe, launcher_with(work, integer_loader<u64>{bytes, recipe.is_signed, recipe.is_bool}));
}

}  // namespace sluice::detail::gpu
