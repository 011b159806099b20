// From the layouts of a write to its loops. Host code, shared by every backend.
#pragma once

#include <array>
#include <sluice/arrays/iteration_space.hpp>
#include <sluice/arrays/layout.hpp>

namespace sluice::detail {

/// a / b rounded up, for a >= 0.
template <class Integer>
constexpr Integer divide_up(Integer a, std::type_identity_t<Integer> b) noexcept {
  return a / b + (a % b != 0 ? 1 : 0);
}

/// The loops of a copy: at least one. They move words, the widest pieces that both sides allow.
struct copy_plan {
  static constexpr std::size_t destination = 0;
  static constexpr std::size_t source = 1;

  loop_nest loops;
  std::array<operand_walk, 2> walks;  ///< in bytes
  index word = 1;                     ///< 1, 2, 4, 8 or 16 bytes

  [[nodiscard]] bool is_one_run() const noexcept {
    return loops.rank == 1 && walks[destination].stride[0] == word &&
           walks[source].stride[0] == word;
  }
};

/// The layouts have the same extents, and the destination does not overlap itself.
[[nodiscard]] copy_plan plan_copy(const layout& destination, address destination_first,
                                  const layout& source, address source_first,
                                  std::size_t element_size) noexcept;

/// A copy from one element, which is aligned to its size.
[[nodiscard]] copy_plan plan_fill(const layout& destination, address destination_first,
                                  std::size_t element_size) noexcept;

}  // namespace sluice::detail
