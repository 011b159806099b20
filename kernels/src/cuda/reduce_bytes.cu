#include "cuda/launch_choice.hpp"

namespace sluice::detail::gpu {

int launch_bytes(const reduce_launch& work, const reducer_request& request, element_kind kind) {
  using byte = unsigned char;
  return with_reducer<byte>(
      request.choice, request.params, [&]<class Reducer>(const Reducer& reducer) {
        if constexpr (is_same<real_of<typename Reducer::value_type>, byte>) {
          using each = byte_loader<!is_same<Reducer, count_nonzero<byte>>>;
          using loader = if_else<takes_pairs<Reducer>, pair_loader<each>, each>;
          const each of_bytes{static_cast<byte>(kind.is_bool ? 1 : 255)};
          return launch(reduce_runs<loader, Reducer>, work.site, work.job,
                        tracks_from<reduce_tracks<loader, Reducer>>(work.on, work.track_count),
                        loader{of_bytes}, reducer);
        } else {
          return launch_words(work, request, kind);
        }
      });
}

}  // namespace sluice::detail::gpu
