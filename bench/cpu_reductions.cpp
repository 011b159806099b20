// The other reductions, and those along axes, on one CPU thread in float.
#include <numeric>
#include <sluice/sluice.hpp>

#include "cpu_peers.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;
using namespace bench;

constexpr sl::cpu one_thread{.threads = 1};

template <class Function, class... Args>
contender sluice_with(Function function, Args... args) {
  return {"Sluice", [=] { return static_cast<double>(function(args...).value()); }};
}

double plain_dot(const float* x, const float* y, sl::index n) {
  return std::inner_product(x, x + n, y, 0.0, std::plus{}, std::multiplies<double>{});
}

race dot_race(const std::string& label, const float* data, const window& w) {
  const sl::index n = w.size();
  const float* other = data + n;
  return {
      label + " twice, dot",
      2 * w.bytes(),
      plain_dot(data, other, n),
      {sluice_with(sl::dot, sl::view(data, {n}, one_thread).value(), sl::view(other, {n}).value()),
       {"OpenBLAS", [=] { return openblas_dot(data, other, w); }},
       {"Eigen", [=] { return eigen_dot(data, other, w); }}},
      {}};
}

void add_whole_races(std::vector<race>& races, const std::string& label, const float* data,
                     const window& w, std::vector<target> for_iamax) {
  const sl::index n = w.size();
  const float* other = data + n;
  const auto x = sl::view(data, {n}, one_thread).value();
  const contender read{"plain read", [=] { return plain_read(data, w); }, false};
  races.push_back({label + ", iamax",
                   w.bytes(),
                   plain_iamax(data, n),
                   {sluice_with(sl::iamax, x),
                    {"OpenBLAS", [=] { return openblas_iamax(data, w); }},
                    {"Eigen", [=] { return eigen_iamax(data, w); }},
                    read},
                   std::move(for_iamax)});
  races.push_back({label + ", sum",
                   w.bytes(),
                   std::accumulate(data, other, 0.0),
                   {sluice_with(sl::sum, x), {"Eigen", [=] { return eigen_sum(data, w); }}, read},
                   {}});
  races.push_back(
      {label + ", maximum",
       w.bytes(),
       *std::max_element(data, other),
       {sluice_with(sl::maximum, x), {"Eigen", [=] { return eigen_maximum(data, w); }}, read},
       {}});
  races.push_back(dot_race(label, data, w));
}

race axis_race(const float* data, float* results, const window& w, int axis,
               double share_of_a_read) {
  const sl::index count = axis == 0 ? w.columns : w.rows;
  const auto x = sl::view(data, {w.rows, w.columns}).value();
  const auto out = sl::view(results, {count}, one_thread).value();
  const auto ours = [=] {
    return sl::norm(x, sl::axes{axis}, sl::into(out)) ? double{out(count - 1)} : NAN;
  };
  return {sl::detail::concat({w.name, ", 2-norms along axis ", axis}),
          w.bytes() + static_cast<double>(count) * sizeof(float),
          plain_norm(data, last_line(w, axis), 2),
          {{"Sluice", ours},
           {"Eigen", [=] { return eigen_norms(data, w, axis, results); }},
           {"plain read", [=] { return plain_read(data, w); }, false, w.bytes()}},
          {{share_of_a_read, {"plain read"}}}};
}

void add_row_races(std::vector<race>& races, const float* data, float* values, sl::index* positions,
                   const window& w) {
  const auto x = sl::view(data, {w.rows, w.columns}, one_thread).value();
  const auto ours = [=](auto function, auto* results) -> contender {
    const auto out = sl::view(results, {w.rows}, one_thread).value();
    return {"Sluice", [=] {
              return function(x, sl::axes{1}, sl::into(out)) ? static_cast<double>(out(w.rows - 1))
                                                             : NAN;
            }};
  };
  const float* last_row = data + w.size() - w.columns;
  const float* largest = std::max_element(last_row, last_row + w.columns);
  races.push_back(
      {w.name + ", maximum of each row",
       w.bytes(),
       *largest,
       {ours(sl::maximum, values), {"Eigen", [=] { return eigen_row_maxima(data, w, values); }}},
       {}});
  races.push_back({w.name + ", argmax of each row",
                   w.bytes(),
                   static_cast<double>(largest - last_row),
                   {ours(sl::argmax, positions),
                    {"Eigen", [=] { return eigen_row_argmax(data, w, positions); }}},
                   {}});
  const float* other = data + w.size();
  const auto y = sl::view(other, {w.rows, w.columns}).value();
  const auto dot_with_y = [=](const auto& first, const auto&... how) {
    return sl::dot(first, y, how...);
  };
  races.push_back({w.name + " twice, dot of each row",
                   2 * w.bytes(),
                   plain_dot(last_row, last_row + w.size(), w.columns),
                   {ours(dot_with_y, values),
                    {"Eigen", [=] { return eigen_row_dots(data, other, w, values); }}},
                   {}});
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  use_one_blas_thread();
  constexpr sl::index large = 8192;
  constexpr sl::index third = large * large / 3;
  auto random = sl::zeros<float>({2 * large * large}).value();
  auto results = sl::zeros<float>({third}).value();
  fill_at_random(random.data(), random.size());
  // A sum that cancels has no relative accuracy to check.
  for (float& x : std::span(random.data(), static_cast<std::size_t>(random.size()))) x += 0.5F;

  std::vector<race> races;
  races.push_back(dot_race("4 KiB", random.data(), dense(32)));
  add_whole_races(races, "256 KiB", random.data(), dense(256), {{1.2, {"OpenBLAS"}}});
  add_whole_races(races, "256 MiB", random.data(), dense(large), {});
  for (const int axis : {0, 1}) {
    races.push_back(axis_race(random.data(), results.data(), matrix(large, large), axis, 0.7));
    races.push_back(
        axis_race(random.data(), results.data(), matrix(large * large / 128, 128), axis, 0.7));
    races.push_back(axis_race(random.data(), results.data(), matrix(third, 3), axis, 0.5));
    races.push_back(axis_race(random.data(), results.data(), matrix(3, third), axis, 0.5));
  }
  auto positions = sl::zeros<sl::index>({large * large / 10}).value();
  for (const sl::index side : {sl::index{256}, large}) {
    for (const sl::index length : {10, 1000}) {
      add_row_races(races, random.data(), results.data(), positions.data(),
                    matrix(side * side / length, length));
    }
  }
  return run_races(argc, argv, races);
}
