// Clips a model's gradients to a total norm, on each space that this machine has.
#include <cmath>
#include <iostream>
#include <sluice/sluice.hpp>
#include <vector>

namespace sl = sluice;

template <class Space>
bool clips() {
  if (!sl::available<Space>()) return true;
  const Space space{};
  auto weights = sl::full({30, 30}, 0.1F, space);
  auto bias = sl::full({400}, -0.2F, space);
  if (!weights || !bias) return false;

  // Arrays of one type can be listed as they are. any_view lists those that differ in rank.
  const std::vector<sl::any_view> gradients{*weights, *bias};
  const sl::result<double> before = sl::clip_norm(gradients, 1.0);

  // With `into` nothing waits for the device, so a training step can go on to the optimiser.
  auto after = sl::zeros<double>({}, space);
  const sl::result<void> queued = sl::clip_norm(gradients, 1.0, sl::into(after));

  const auto logged = queued.and_then([&] { return sl::sum(after); });
  std::cout << Space::name << ": total norm " << before << ", and after clipping " << logged
            << '\n';
  return std::abs(before.value_or(0) - 5) < 1e-5 && std::abs(logged.value_or(0) - 1) < 1e-6;
}

int main() { return clips<sl::cpu>() && clips<sl::cuda>() && clips<sl::opencl>() ? 0 : 1; }
