// Stands in for libFuzzer where there is none: seeded random inputs, with no guidance.
#include "fuzz/fuzz.hpp"

int main() {
  test::generator random(1);
  std::array<std::uint8_t, 256> input{};
  for (int run = 0; run != 50000; ++run) {
    for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random.between(0, 255));
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
