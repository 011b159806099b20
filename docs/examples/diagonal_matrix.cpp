// A type that knows a faster way to its norm, and tells the registry.
#include <iostream>
#include <sluice/sluice.hpp>
#include <vector>

namespace sl = sluice;
namespace is = sluice::is;

struct diagonal_matrix {
  std::vector<float> diagonal;

  static constexpr auto methods_for(sl::norm_fn /*function*/) {
    return sl::method_table(sl::method<diagonal_matrix, is::real, is::any>(
        "diagonal_matrix", [](const auto& m, double p, const auto& options) {
          const auto of_diagonal = sl::norm(m.diagonal, p, options);
          // The zeros off the diagonal add nothing, unless p is negative: then they decide.
          const bool zeros_decide = p < 0 && m.diagonal.size() > 1;
          return of_diagonal.map([&](float x) { return zeros_decide && x >= 0 ? 0 : x; });
        }));
  }
};

int main() {
  const diagonal_matrix m{{3, 4}};
  std::cout << sl::norm(m) << " by " << sl::which(sl::norm, m) << '\n';
  return sl::norm(m) == 5.0F && sl::norm(m, sl::inf) == 4.0F && sl::norm(m, -1) == 0.0F ? 0 : 1;
}
