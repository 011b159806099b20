// The state of a built-in reduction in the one form that parts from every backend can take. It is
// wider than any result, so that merging adds next to no error.
#pragma once

#include <sluice/reduce_primitive.hpp>

namespace sluice::detail {

struct partial_state {
  reducer_choice choice;
  dtype type;            ///< of the result, or of what a position compares
  bool is_blank = true;  ///< by default, and so with no p of its own
  bool is_placed = false;
  index count = 0;
  /// The parts of a sum or of a product's mantissa; the minimum and the maximum; or for a norm, a
  /// scale and the sum of (|x| / scale)^p.
  long double first = 0;
  long double second = 0;
  std::array<double, 2> lost{};  ///< by those, to rounding, if they are sums
  std::uint64_t word = 0;        ///< a count, an integer sum or product, or the key of a position
  index position = 0;            ///< or a product's exponent
};

/// `later` follows what `state` has seen.
result<void> merge_into(partial_state& state, const partial_state& later);

/// Writes one value of the result's type, or for extrema two.
result<void> finish_into(std::string_view operation, const partial_state& state, void* values);

/// Makes a norm's state from the norm_divisor of its elements.
void read_divisor(partial_state& state, std::complex<double> divisor) noexcept;

/// Fills a state from one reduction to the host.
class part_reader {
 public:
  part_reader(partial_state& state, const reducer_choice& wanted, index_span extents) noexcept;
  part_reader(const part_reader&) = delete;
  part_reader& operator=(const part_reader&) = delete;
  ~part_reader() = default;

  /// What the backend is to compute, and where to.
  [[nodiscard]] choice_list choice() const noexcept { return {&choice_, 1}; }
  [[nodiscard]] std::span<const host_result> places() const noexcept {
    return {places_.data(), choice_.what == statistic::extrema ? 2U : 1U};
  }

  void read() noexcept;

 private:
  partial_state& state_;
  reducer_choice choice_;
  dtype type_;
  std::array<raw_value, 2> values_;
  std::array<host_result, 2> places_{};
};

}  // namespace sluice::detail
