#include <sluice/cuda/launch_kernels.hpp>

// The kernels need the runtime's declarations first.
#include "cuda/list_kernels.hpp"
#include "cuda/precompiled.hpp"
#include "cuda/with_loader.hpp"

namespace sluice::detail::gpu {

int launch_list(const list_job& job, launch_site site, element_kind kind,
                const reducer_choice& choice) {
  return with_loader(kind, [&]<class Loader>(Loader loader) {
    return with_norm_reducer<typename Loader::value>(choice, [&]<class Reducer>(Reducer reducer) {
      return launch(reduce_list<Loader, Reducer>, site, job, loader, reducer);
    });
  });
}

int launch_clip(const clip_job& job, launch_site site, element_kind kind) {
  const auto kernel =
      kind.half == narrowing::to_float16    ? clip_list<unsigned short, half_loader<false>>
      : kind.half == narrowing::to_bfloat16 ? clip_list<unsigned short, half_loader<true>>
      : kind.bytes == 4                     ? clip_list<float, plain_loader<float>>
                                            : clip_list<double, plain_loader<double>>;
  return launch(kernel, site, job, kind.half);
}

int launch_table_piece(const table_piece& piece, CUstream_st* stream) {
  return launch(write_table<table_piece>, {1, stream}, piece);
}

}  // namespace sluice::detail::gpu
