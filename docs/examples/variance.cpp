// A reducer with its own state: the variance of each column, in one pass.
#include <iostream>
#include <sluice/sluice.hpp>

namespace sl = sluice;

struct variance {
  struct state {
    double count, mean, squares;
  };
  static state identity() { return {}; }
  static void accumulate(state& s, double x) { s = merge(s, {1, x, 0}); }
  static state merge(const state& a, const state& b);
  static double finish(const state& s) { return s.squares / s.count; }
};

variance::state variance::merge(const state& a, const state& b) {
  const double count = a.count + b.count;
  if (count == 0) return a;
  const double gap = b.mean - a.mean;
  return {count, a.mean + gap * b.count / count,
          a.squares + b.squares + gap * gap * a.count * b.count / count};
}

int main() {
  const std::array cells{1.0F, 10.0F, 3.0F, 16.0F};
  const auto x = sl::reshape(cells, {2, 2});
  auto of_each_column = sl::reduce(variance{}, x, sl::axes{0});
  std::cout << sl::get(of_each_column, 0) << ' ' << sl::get(of_each_column, 1) << '\n';
  return sl::to_vector(of_each_column) == std::vector{1.0, 9.0} ? 0 : 1;
}
