// The one collective of a sharded reduction, and the arithmetic of a block's place.
#pragma once

#include <mpi.h>

#include <array>
#include <sluice/arrays/elements.hpp>
#include <sluice/arrays/layout.hpp>
#include <vector>

namespace sluice::mpi::detail {

using sluice::detail::index_span;

struct placement {
  MPI_Comm communicator;
  index_span origin;
  index_span extents;  ///< of the global array

  /// A block with these extents lies within the global array.
  [[nodiscard]] result<void> check_block(std::string_view operation, index_span block) const;
  [[nodiscard]] result<void> check_same(std::string_view operation, const placement& other) const;

  /// Of a row-major index within such a block.
  [[nodiscard]] index global_index(index_span block, index local) const noexcept;
};

using state_bytes = std::array<std::byte, 144>;

/// What a rank takes itself to be doing. All but the block and its origin must agree between them.
struct contribution {
  std::string_view operation;
  dtype type;
  const placement& where;
  index_span block;  ///< its extents
};

/// Every rank's state; or on every rank, the error of the first that has one.
[[nodiscard]] result<std::vector<state_bytes>> exchange(const contribution& own,
                                                        const result<state_bytes>& state);

}  // namespace sluice::mpi::detail
