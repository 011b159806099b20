// Norms, sums and iamax of so few floats or doubles that planning would be much of the cost.
#pragma once

#include <sluice/reduce_primitive.hpp>

namespace sluice::detail {

/// Nothing is found for another reduction, size or layout, or for data that needs rescaling.
template <class T>
struct small_result {
  T value;
  bool is_found;
};

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index count) noexcept;

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, index_span extents,
                             const operand_list<cpu>& inputs) noexcept;

small_result<index> find_in_small(const reducer_choice& choice, index_span extents,
                                  const operand_list<cpu>& inputs) noexcept;

}  // namespace sluice::detail
