// Solves -laplacian(u) = f on the unit square, with u = 0 on its edge, by Jacobi's method. The grid
// has a halo, so the stencil is an expression over four shifted views.
#include <cmath>
#include <iostream>
#include <numbers>
#include <sluice/sluice.hpp>

namespace sl = sluice;

constexpr sl::index n = 15;
constexpr double h = 1.0 / (n + 1);
constexpr double pi = std::numbers::pi;

/// The largest error against the analytic solution, u = sin(pi x) sin(pi y).
template <class Space>
sl::result<double> solve(const Space& space) {
  std::array<double, n> points{};
  for (std::size_t i = 0; i != n; ++i) points[i] = static_cast<double>(i + 1) * h;
  const auto x = sl::to(space, points);
  const auto exact = sl::eval(sl::sin(pi * sl::reshape(x, {n, 1})) * sl::sin(pi * x));
  const auto f = sl::eval(2 * pi * pi * exact);

  auto grid = sl::zeros<double>({n + 2, n + 2}, space);
  auto next = sl::zeros<double>({n + 2, n + 2}, space);
  const auto shifted = [](auto& whole, sl::index down, sl::index right) {
    return sl::slice(whole, sl::range_slice{1 + down, n + 1 + down},
                     sl::range_slice{1 + right, n + 1 + right});
  };
  for (int sweep = 0;; ++sweep) {
    const auto u = shifted(grid, 0, 0);
    const auto neighbours =
        shifted(grid, -1, 0) + shifted(grid, 1, 0) + shifted(grid, 0, -1) + shifted(grid, 0, 1);
    if (sweep % 20 == 0) {  // only this waits for the device
      auto residual = sl::norm(f + (neighbours - 4 * u) / (h * h)) / sl::norm(f);
      if (!residual) return residual;
      if (*residual < 1e-5 || sweep == 10000) return sl::norm(u - exact, sl::inf);
    }
    const auto stepped = sl::assign(shifted(next, 0, 0), (neighbours + h * h * f) / 4);
    if (!stepped) return tl::unexpected(stepped.error());
    std::swap(grid, next);
  }
}

template <class Space>
bool solves() {
  if (!sl::available<Space>()) return true;
  const auto error = solve(Space{});
  // The five-point stencil is off by (pi h)^2 / 12 on this problem.
  const bool right = error && std::abs(*error - pi * pi * h * h / 12) < 1e-4;
  std::cout << Space::name << (right ? ": solved, to within " : ": wrong: ") << error << '\n';
  return right;
}

int main() { return solves<sl::cpu>() && solves<sl::cuda>() && solves<sl::opencl>() ? 0 : 1; }
