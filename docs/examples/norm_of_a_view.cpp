// The README's example.
#include <iostream>
#include <sluice/sluice.hpp>
namespace sl = sluice;

int main() {
  const sl::index n = 1002;
  auto grid = sl::full({n, n}, 3e30F);  // add sl::cuda{} for a GPU
  auto inner = sl::slice(grid, sl::range_slice{1, n - 1}, sl::range_slice{1, n - 1});
  sl::result<float> r = sl::norm(inner, 2);  // one pass, no copy, no overflow
  std::cout << r << '\n';                    // 3e+33, or the first error of the three lines
  return r && std::abs(*r / 3e33F - 1) < 1e-6F ? 0 : 1;
}
