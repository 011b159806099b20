// norm on one CPU thread, in float, beside Eigen, OpenBLAS and a plain read.
#include <sluice/sluice.hpp>

#include "cpu_peers.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;
using bench::window;

bench::race race_of(const std::string& label, const float* data, const window& w, double p,
                    std::vector<bench::target> targets = {}) {
  const sl::cpu one_thread{.threads = 1};
  const auto norm_of = [p](auto x) { return [=] { return double{sl::norm(x, p).value_or(NAN)}; }; };
  const float* first = data + w.offset;
  bench::race event{sl::detail::concat({label, ", ", w.name, ", p = ", p}),
                    w.bytes(),
                    bench::plain_norm(data, w, p),
                    {},
                    std::move(targets)};
  if (w.is_vector() && w.column_stride == 1) {
    event.contenders.push_back(
        {"Sluice", norm_of(sl::view(first, {w.size()}, one_thread).value())});
  } else {
    const auto x =
        sl::view(first, {w.rows, w.columns}, {w.row_stride, w.column_stride}, one_thread);
    event.contenders.push_back({"Sluice", norm_of(x.value())});
  }
  event.contenders.push_back({"Eigen", [=] { return bench::eigen_norm(data, w, p); }});
  if (p == 2 && w.is_vector()) {
    event.contenders.push_back({"OpenBLAS", [=] { return bench::openblas_norm(data, w); }});
  }
  if (p == 2 && w.size() >= 1024) {
    event.contenders.push_back({"plain read", [=] { return bench::plain_read(data, w); }, false});
  }
  return event;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace bench;
  use_one_blas_thread();
  constexpr sl::index small = 256;
  constexpr sl::index large = 8192;
  auto random = sl::zeros<float>({buffer_length(large)}).value();
  auto zeros = sl::zeros<float>({small * small}).value();
  auto huge = sl::full({small * small}, 1e30F).value();
  fill_at_random(random.data(), random.size());
  const float* data = random.data();

  std::vector<race> races{
      race_of("256 KiB", data, dense(small), 2, {{1.4, {"Eigen", "OpenBLAS"}}}),
      race_of("256 KiB", data, interior(small), 2, {{2, {"Eigen"}}}),
      race_of("256 KiB", data, misaligned(small), 2),
      race_of("256 KiB", data, stepped(small), 2),
      race_of("256 KiB of zeros", zeros.data(), dense(small), 2),
      race_of("256 KiB of 1e30", huge.data(), dense(small), 2),
  };
  for (const double p : {1.0, sl::inf, 3.0, 2.5})
    races.push_back(race_of("256 KiB", data, dense(small), p));
  for (const window& w : {dense(large), interior(large), stepped(large)}) {
    races.push_back(race_of("256 MiB", data, w, 2));
  }
  races.push_back(race_of("16 elements", data, dense(4), 2));
  return run_races(argc, argv, races);
}
