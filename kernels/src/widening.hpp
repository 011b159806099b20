// Which value type each element type is widened to before it is reduced.
#pragma once

#include <sluice/arrays/elements.hpp>
#include <sluice/reducers/norm.hpp>

namespace sluice::detail {

/// Calls `use` with the reducer of the p-norm for elements of this type.
template <class Use>
auto with_norm_reducer(dtype type, double p, Use use) {
  if (type == dtype::float32 || type == dtype::float16 || type == dtype::bfloat16) {
    return with_norm_reducer<float>(p, use);
  }
  if (type == dtype::complex64) return with_norm_reducer<complex_pair<float>>(p, use);
  if (type == dtype::complex128) return with_norm_reducer<complex_pair<double>>(p, use);
  return with_norm_reducer<double>(p, use);
}

}  // namespace sluice::detail
