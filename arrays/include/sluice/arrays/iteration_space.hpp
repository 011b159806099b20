// Turns the axes that some operands share into the fewest, best-ordered loops.
#pragma once

#include <array>
#include <sluice/arrays/indices.hpp>
#include <span>
#include <string>

namespace sluice::detail {

/// One more than a view's axes, so that the parts of an element can be a loop too.
inline constexpr std::size_t max_loops = max_rank + 1;
using loop_values = std::array<index, max_loops>;

/// How one operand moves through its memory.
struct operand_walk {
  index offset = 0;
  loop_values stride{};
};

/// Loops, outermost first.
struct loop_nest {
  std::size_t rank = 0;
  loop_values extent{};

  [[nodiscard]] index size() const noexcept {
    index count = 1;
    for (std::size_t loop = 0; loop != rank; ++loop) count *= extent[loop];
    return count;
  }
};

/// Rewrites the loops so that they visit the same tuples of offsets, in another order:
///   - no loop has extent 1, and nothing to visit becomes one loop of extent 0;
///   - in each loop, the first operand that moves does so forwards;
///   - loops are sorted by the operands' absolute strides, the first operand's deciding first;
///   - no two loops could be one for every operand.
/// It allocates nothing. To keep track of logical indices, pass their weights as the last operand.
void simplify(loop_nest& loops, std::span<operand_walk> operands) noexcept;

/// Such as "62 (stride 64) x 62 (stride 1)".
[[nodiscard]] std::string describe(const loop_nest& loops, std::span<const operand_walk> operands);

}  // namespace sluice::detail
