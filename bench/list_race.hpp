// total_norm of a model's gradients, beside one array of as many elements.
#pragma once

#include <memory>
#include <numeric>
#include <sluice/sluice.hpp>

#include "layouts.hpp"
#include "race.hpp"

namespace bench {

/// The 1,000 parameter arrays of a transformer of this width: two embeddings, 83 layers and a last
/// normalisation. Two thirds of them are biases and gains. torch_lists.py has the same.
inline std::vector<sluice::index> transformer_sizes(sluice::index width) {
  const sluice::index square = width * width;
  std::vector<sluice::index> sizes{50257 * width, 1024 * width, width, width};
  for (int layer = 0; layer != 83; ++layer) {
    sizes.insert(sizes.end(), {width, width, 3 * square, 3 * width, square, width, width, width,
                               4 * square, 4 * width, 4 * square, width});
  }
  return sizes;
}

template <class Space>
race list_race(const std::string& label, const Space& space, sluice::index width,
               std::vector<target> targets = {{0.85, {"one array"}}}) {
  namespace sl = sluice;
  using vector = sl::array<float, 1, Space>;
  const std::vector<sl::index> sizes = transformer_sizes(width);
  const sl::index total = std::reduce(sizes.begin(), sizes.end());
  auto host = sl::zeros<float>({total}).value();
  fill_at_random(host.data(), total);
  const auto whole = std::make_shared<vector>(sl::to(space, host).value());
  const auto list = std::make_shared<std::vector<vector>>();
  for (sl::index first = 0; const sl::index size : sizes) {
    list->push_back(sl::to(space, sl::view(host.data() + first, {size})).value());
    first += size;
  }
  race event{sl::detail::concat({label, ", total_norm of 1,000 arrays, width ", width}),
             static_cast<double>(total) * sizeof(float),
             plain_norm(host.data(), matrix(1, total), 2),
             {{"Sluice", [=] { return double{sl::total_norm(*list).value_or(NAN)}; }},
              {"one array", [=] { return double{sl::norm(*whole).value_or(NAN)}; }}},
             std::move(targets)};
  for (const contender& runner : event.contenders) runner.run();  // which builds any kernel
  return event;
}

}  // namespace bench
