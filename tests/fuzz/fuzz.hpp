// What the fuzzer's parts share. A call may return an error; otherwise it must give the answer
// that a model, in arithmetic that cannot overflow, says it has.
#pragma once

#include <algorithm>
#include <optional>
#include <sluice/sluice.hpp>
#include <source_location>

#include "support/layouts.hpp"
#include "support/statistics.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace test {

namespace sl = sluice;
using big = __int128_t;

/// The fuzzer's bytes, and zeros after them.
class input {
 public:
  explicit input(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  unsigned below(unsigned limit);
  /// Mostly small, and sometimes negative or near a power of two.
  index integer();
  double order();

  template <std::size_t Count>
  std::array<index, Count> integers() {
    std::array<index, Count> all{};
    for (index& each : all) each = integer();
    return all;
  }

 private:
  std::span<const std::uint8_t> bytes_;
};

/// Every view is of a buffer with this many elements.
inline constexpr index buffer_elements = 4096;

/// The buffer's values, as this type holds them.
const std::vector<number>& values_of(sl::dtype type);

struct model {
  std::vector<big> extents;
  std::vector<big> strides;
  big offset = 0;

  /// No more than 2^64.
  [[nodiscard]] big size() const;
  [[nodiscard]] bool is_inside_buffer() const;
  /// In logical order, if there are few enough to list.
  [[nodiscard]] std::optional<std::vector<index>> offsets() const;
};

/// Ends the program, which is how a fuzzer hears of a fault.
void require(bool holds, std::source_location where = std::source_location::current());

/// Checks the norm of a view that is inside the buffer, unless it would take too long.
void check_norm(const sl::any_view& x, const model& shape, double p);

void fuzz_descriptor(input& in);
void fuzz_typed_view(input& in);

}  // namespace test
