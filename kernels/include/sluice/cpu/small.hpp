// Norms and sums of a few KiB of floats or doubles, for which planning would cost more than
// reading.
#pragma once

#include <sluice/arrays/layout.hpp>
#include <sluice/reducers/statistic.hpp>

namespace sluice::detail {

/// Nothing is found for another reduction, size or layout, or for data that needs rescaling.
template <class F>
struct small_result {
  F value;
  bool is_found;
};

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index count) noexcept;

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index_span extents,
                             const index* strides) noexcept;

}  // namespace sluice::detail
