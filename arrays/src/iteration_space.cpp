#include <cstdint>
#include <cstdlib>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/find_if.hpp>
#include <sluice/arrays/iteration_space.hpp>
#include <sluice/error.hpp>

namespace sluice::detail {
namespace {

/// Simplifies in terms of a list of axis numbers, and moves the operands' strides once at the end.
class simplifier {
 public:
  simplifier(loop_nest& loops, std::span<operand_walk> operands) noexcept
      : loops_(loops), operands_(operands) {}

  void run() noexcept {
    for (std::size_t axis = 0; axis != loops_.rank; ++axis) {
      if (loops_.extent[axis] == 1) continue;
      face_forwards(axis);
      insert_sorted(axis);
    }
    while (merge_one_pair()) {
    }
    gather(loops_.extent);
    for (operand_walk& operand : operands_) gather(operand.stride);
    loops_.rank = count_;
  }

 private:
  [[nodiscard]] bool goes_further(std::size_t axis, std::size_t other) const noexcept {
    for (const operand_walk& operand : operands_) {
      const index lead = std::abs(operand.stride[axis]) - std::abs(operand.stride[other]);
      if (lead != 0) return lead > 0;
    }
    return false;
  }

  void face_forwards(std::size_t axis) noexcept {
    const auto mover = ranges::find_if(
        operands_, [axis](const operand_walk& operand) { return operand.stride[axis] != 0; });
    if (mover == operands_.end() || mover->stride[axis] > 0) return;
    for (operand_walk& operand : operands_) {
      operand.offset += (loops_.extent[axis] - 1) * operand.stride[axis];
      operand.stride[axis] = -operand.stride[axis];
    }
  }

  void insert_sorted(std::size_t axis) noexcept {
    std::size_t place = count_++;
    for (; place != 0 && goes_further(axis, order_[place - 1]); --place)
      order_[place] = order_[place - 1];
    order_[place] = static_cast<std::uint8_t>(axis);
  }

  [[nodiscard]] bool continues(std::size_t outer, std::size_t inner) const noexcept {
    return ranges::all_of(operands_, [&](const operand_walk& operand) {
      index next = 0;
      return !__builtin_mul_overflow(operand.stride[inner], loops_.extent[inner], &next) &&
             next == operand.stride[outer];
    });
  }

  /// The two need not be neighbours: with strides (4, 3, 2) and extents of 2, 4 continues 2.
  bool merge_one_pair() noexcept {
    for (std::size_t inner = count_; inner-- > 1;) {
      for (std::size_t outer = inner; outer-- != 0;) {
        if (!continues(order_[outer], order_[inner])) continue;
        loops_.extent[order_[inner]] *= loops_.extent[order_[outer]];
        for (--count_; outer != count_; ++outer) std::swap(order_[outer], order_[outer + 1]);
        return true;
      }
    }
    return false;
  }

  void gather(loop_values& values) const noexcept {
    const loop_values before = values;
    for (std::size_t loop = 0; loop != loops_.rank; ++loop)
      values[loop] = loop < count_ ? before[order_[loop]] : 0;
  }

  loop_nest& loops_;
  std::span<operand_walk> operands_;
  std::array<std::uint8_t, max_loops> order_{};
  std::size_t count_ = 0;
};

}  // namespace

void simplify(loop_nest& loops, std::span<operand_walk> operands) noexcept {
  if (loops.size() == 0) {
    loops = {.rank = 1, .extent = {0}};
    for (operand_walk& operand : operands) operand.stride = {1};
    return;
  }
  simplifier(loops, operands).run();
}

std::string describe(const loop_nest& loops, std::span<const operand_walk> operands) {
  if (loops.rank == 0) return "one element";
  std::string text;
  for (std::size_t loop = 0; loop != loops.rank; ++loop) {
    text += concat({loop == 0 ? "" : " x ", loops.extent[loop], " (stride"});
    for (const operand_walk& operand : operands) {
      text += concat({&operand == operands.data() ? " " : ", ", operand.stride[loop]});
    }
    text += ')';
  }
  return text;
}

}  // namespace sluice::detail
