// Halves, bytes, points and transposes, on one CPU thread, beside Eigen's.
#include <numeric>
#include <sluice/sluice.hpp>

#include "cpu_peers.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;
using namespace bench;

constexpr sl::cpu one_thread{.threads = 1};
constexpr sl::index largest_side = 4096;
constexpr sl::index most = largest_side * largest_side;

/// Inputs are positive, as a sum that cancels has no relative accuracy to check.
struct buffers {
  std::vector<float> floats = std::vector<float>(2 * most);
  std::vector<sl::bfloat16> halves;
  std::vector<std::uint8_t> bytes;
  std::vector<float> results = std::vector<float>(most);
  std::vector<sl::float16> rounded = std::vector<sl::float16>(most);

  buffers() {
    fill_at_random(floats.data(), std::ssize(floats));
    for (float& x : floats) {
      x += 1;
      halves.emplace_back(x);
      bytes.push_back(static_cast<std::uint8_t>(100 * x));
    }
  }
};

template <class Ours, class Theirs>
race against_eigen(const std::string& name, sl::index bytes, double expected, Ours ours,
                   Theirs theirs) {
  return {name, static_cast<double>(bytes), expected, {{"Sluice", ours}, {"Eigen", theirs}}, {}};
}

void add_narrow_races(std::vector<race>& races, const std::string& label, buffers& all,
                      sl::index n) {
  const sl::bfloat16* x = all.halves.data();
  const sl::bfloat16* y = x + n;
  const auto view_of = [n](auto* first) { return sl::view(first, {n}, one_thread).value(); };
  races.push_back(against_eigen(
      label + ", argmax of bfloat16", 2 * n, static_cast<double>(std::max_element(x, y) - x),
      [=] { return static_cast<double>(sl::argmax(view_of(x)).value()); },
      [=] { return eigen_bfloat16_argmax(x, n); }));
  races.push_back(against_eigen(
      label + ", dot of bfloat16", 4 * n, std::inner_product(x, y, y, 0.0),
      [=] { return double{sl::dot(view_of(x), view_of(y)).value()}; },
      [=] { return eigen_bfloat16_dot(x, y, n); }));

  const float* floats = all.floats.data();
  sl::float16* rounded = all.rounded.data();
  races.push_back(against_eigen(
      label + ", float to float16", 6 * n, sl::float16(floats[n - 1]),
      [=] { return sl::assign(view_of(rounded), view_of(floats)) ? double{rounded[n - 1]} : NAN; },
      [=] { return eigen_round_to_float16(rounded, floats, n); }));

  const std::uint8_t* bytes = all.bytes.data();
  races.push_back(against_eigen(
      label + ", mean of bytes", n, std::accumulate(bytes, bytes + n, 0.0) / static_cast<double>(n),
      [=] { return sl::mean(view_of(bytes)).value(); }, [=] { return eigen_mean(bytes, n); }));
}

void add_layout_races(std::vector<race>& races, const std::string& label, buffers& all,
                      sl::index side) {
  const sl::index n = side * side;
  const float* x = all.floats.data();
  const float* y = x + n;
  float* out = all.results.data();
  const auto square = [=](auto* first) {
    return sl::view(first, {side, side}, one_thread).value();
  };
  races.push_back(against_eigen(
      label + ", copy of a transpose", 8 * n, x[side],
      [=] { return sl::copy(square(out), sl::transpose(square(x))) ? double{out[1]} : NAN; },
      [=] { return eigen_transposed_copy(out, x, side); }));

  double squares = 0;
  for (sl::index i = 0; i != n; ++i)
    squares += std::pow(double{x[i]} - y[i % side * side + i / side], 2);
  races.push_back(against_eigen(
      label + ", norm(a - transpose(b))", 8 * n, std::sqrt(squares),
      [=] { return double{sl::norm(square(x) - sl::transpose(square(y))).value()}; },
      [=] { return eigen_distance_to_transpose(x, y, side); }));

  const auto points = [=](auto* first) { return sl::view(first, {n / 3, 3}, one_thread).value(); };
  races.push_back(against_eigen(
      label + ", normalize rows of 3", 8 * n, x[0] / std::hypot(x[0], x[1], x[2]),
      [=] {
        return sl::normalize(points(x), sl::axes{1}, sl::into(points(out))) ? double{out[0]} : NAN;
      },
      [=] { return eigen_unit_points(out, x, n / 3); }));
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  buffers all;
  std::vector<race> races;
  for (const sl::index side : {sl::index{256}, largest_side}) {
    const std::string label = sl::detail::concat({side * side, " elements"});
    add_narrow_races(races, label, all, side * side);
    add_layout_races(races, label, all, side);
  }
  return run_races(argc, argv, races);
}
