// A solver's own grid type, whose interior becomes an array with every operation.
#include <iostream>
#include <sluice/sluice.hpp>
#include <vector>

namespace sl = sluice;

/// n x n cells inside a halo that is one cell wide.
struct halo_grid {
  sl::index n;
  std::vector<double> cells;
};

template <>
struct sluice::array_traits<halo_grid> {
  using element_type = double;
  using space = sl::cpu;
  static constexpr std::size_t rank = 2;
  static auto* data(auto& g) { return g.cells.data() + g.n + 3; }
  static std::array<sl::index, 2> extents(const halo_grid& g) { return {g.n, g.n}; }
  static std::array<sl::index, 2> strides(const halo_grid& g) { return {g.n + 2, 1}; }
};

int main() {
  halo_grid grid{10, std::vector<double>(144, 99.0)};
  if (!sl::fill(grid, 0.5)) return 1;
  std::cout << sl::norm(grid) << '\n' << sl::explain(sl::norm, grid) << '\n';
  return sl::norm(grid) == 5.0 && grid.cells.front() == 99 ? 0 : 1;
}
