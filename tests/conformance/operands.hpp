// Random operands of three axes, for property tests that go through the public functions.
#pragma once

#include "conformance/suite.hpp"

namespace test {

/// An operand with rank 6, whose first three axes have extent 1.
template <class T>
struct operand {
  operand(generator& random, const layout& where)
      : view(where), host(static_cast<std::size_t>(buffer_length(view)), 99) {
    for (const index offset : offsets_of(view))
      host[static_cast<std::size_t>(offset)] = static_cast<T>(random.between(-9, 9));
    placed = upload(host).value();
  }

  [[nodiscard]] auto get() { return view_with<6>(placed, view); }
  [[nodiscard]] std::vector<double> values(const std::vector<index>& extents) const {
    layout spread = sl::detail::broadcast("test", view, extents).value();
    spread.offset = view.offset;
    std::vector<double> all;
    for (const index offset : offsets_of(spread))
      all.push_back(host[static_cast<std::size_t>(offset)]);
    return all;
  }

  layout view;
  std::vector<T> host;
  sl::array<T, 1, space> placed;
};

/// The elements of each result.
inline std::vector<std::vector<number>> group(const std::vector<double>& values,
                                              const std::vector<index>& extents, unsigned reduced) {
  layout owners(extents, extents);
  index count = 1;
  for (std::size_t axis = 3; axis-- != 0;) {
    const bool is_kept = (reduced >> axis & 1U) == 0;
    owners.stride[axis] = is_kept ? count : 0;
    count *= is_kept ? extents[axis] : 1;
  }
  std::vector<std::vector<number>> groups(static_cast<std::size_t>(count));
  for (std::size_t i = 0; const index owner : offsets_of(owners))
    groups[static_cast<std::size_t>(owner)].emplace_back(values[i++]);
  return groups;
}

/// Three axes are always named. Those of extent 1 make up the number.
inline sl::axes<3> axes_for(unsigned reduced) {
  const auto axis = [&](unsigned k) { return (reduced >> k & 1U) != 0 ? 3 + k : k; };
  return sl::axes{axis(0), axis(1), axis(2)};
}

}  // namespace test
