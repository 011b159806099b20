// Expressions over interior views, on one CPU thread in float, beside Eigen's.
#include <sluice/sluice.hpp>

#include "cpu_peers.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;
using namespace bench;

void add_races(std::vector<race>& races, const std::string& label, const float* data,
               float* results, sl::index n) {
  const window w = interior(n);
  const float* other = data + (n + 2) * (n + 2);
  const auto view_in = [&](const float* buffer) {
    return sl::view(buffer + w.offset, {n, n}, {w.row_stride, 1}, sl::cpu{1}).value();
  };
  const auto a = view_in(data);
  const auto b = view_in(other);
  const auto out = sl::view(results, {n, n}, sl::cpu{1}).value();
  double squares = 0;
  double exponentials = 0;
  for (sl::index i = 0; i != n; ++i) {
    for (sl::index j = 0; j != n; ++j) {
      squares += std::pow(double{a(i, j)} - b(i, j), 2);
      exponentials += std::exp(double{a(i, j)});
    }
  }
  races.push_back({label + ", interior, norm(a - b)",
                   2 * w.bytes(),
                   std::sqrt(squares),
                   {{"Sluice", [=] { return double{sl::norm(a - b).value()}; }},
                    {"Eigen", [=] { return eigen_distance(data, other, w); }}},
                   {{0.95, {"Eigen"}}}});
  races.push_back(
      {label + ", interior, out = 2 * a + b",
       3 * w.bytes(),
       2 * a(0, 0) + b(0, 0),
       {{"Sluice", [=] { return sl::assign(out, 2 * a + b) ? double{out(0, 0)} : NAN; }},
        {"Eigen", [=] { return eigen_axpy(results, data, other, w); }}},
       {}});
  races.push_back({label + ", interior, sum(exp(a))",
                   w.bytes(),
                   exponentials,
                   {{"Sluice", [=] { return double{sl::sum(sl::exp(a)).value()}; }},
                    {"Eigen", [=] { return eigen_sum_of_exp(data, w); }}},
                   {}});
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  constexpr sl::index large = 8192;
  auto random = sl::zeros<float>({buffer_length(large)}).value();
  auto results = sl::zeros<float>({large * large}).value();
  fill_at_random(random.data(), random.size());
  std::vector<race> races;
  add_races(races, "256 KiB each", random.data(), results.data(), 256);
  add_races(races, "256 MiB each", random.data(), results.data(), large);
  return run_races(argc, argv, races);
}
