#pragma once

#include <sluice/cuda/device/loaders.hpp>

#include "cuda/precompiled.hpp"

namespace sluice::detail::gpu {

/// Calls `use` with the loader that widens such elements to floating point.
template <class Use>
int with_loader(element_kind kind, Use use) {
  if (kind.is_integer) return use(integer_loader<double>{kind.bytes, kind.is_signed, kind.is_bool});
  if (kind.half == narrowing::to_float16) return use(half_loader<false>{});
  if (kind.half == narrowing::to_bfloat16) return use(half_loader<true>{});
  if (kind.is_complex) {
    return kind.bytes == 8 ? use(plain_loader<complex_pair<float>>{})
                           : use(plain_loader<complex_pair<double>>{});
  }
  return kind.bytes == 4 ? use(plain_loader<float>{}) : use(plain_loader<double>{});
}

}  // namespace sluice::detail::gpu
