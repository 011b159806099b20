// norm on a GPU, in float, beside CUB and cuBLAS, with a sweep of the tuning values. Every time is
// from the call to the value on the host.
#include <iostream>
#include <sluice/sluice.hpp>

#include "cuda/tuning.hpp"
#include "gpu_peers.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;
using bench::window;
using sl::detail::concat;
using sl::detail::gpu::tuning;
using sl::detail::gpu::tuning_values;

struct buffers {
  const float* host;
  const float* device;
};

bench::contender sluice_with(const std::string& name, const tuning_values& values,
                             const float* data, const window& w, double p) {
  const auto x =
      sl::view(data + w.offset, {w.rows, w.columns}, {w.row_stride, w.column_stride}, sl::cuda{});
  return {name, [=] {
            tuning = values;
            return double{sl::norm(x, p).value_or(NAN)};
          }};
}

bench::race race_of(const std::string& label, buffers data, const window& w, double p) {
  bench::race event{concat({label, ", ", w.name, ", p = ", p}),
                    w.bytes(),
                    bench::plain_norm(data.host, w, p),
                    {sluice_with("Sluice", {}, data.device, w, p)},
                    {}};
  const float* device = data.device;
  event.contenders.push_back({"CUB plain sum", [=] { return bench::cub_sum(device, w); }, false});
  if (p != 2) return event;
  event.contenders.push_back({"CUB", [=] { return bench::cub_norm(device, w); }});
  if (w.is_vector())
    event.contenders.push_back({"cuBLAS", [=] { return bench::cublas_norm(device, w); }});
  return event;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace bench;
  constexpr sl::index large = 16384;
  if (const auto ready = sl::synchronize(sl::cuda{}); !ready) {
    std::cout << "SKIPPED: " << ready.error() << '\n';
    return 77;
  }
  auto host = sl::zeros<float>({buffer_length(large)}).value();
  fill_at_random(host.data(), host.size());
  const auto device = sl::to(sl::cuda{}, host).value();
  const buffers data{host.data(), device.data()};

  std::vector<race> races;
  for (const window& w : {dense(large), misaligned(large), interior(large), stepped(large)}) {
    race& event = races.emplace_back(race_of("1 GiB", data, w, 2));
    for (const int blocks : {2, 3, 6, 8, 16}) {
      event.contenders.push_back(sluice_with(concat({"Sluice, ", blocks, " blocks/SM"}),
                                             {.blocks_per_multiprocessor = blocks}, data.device, w,
                                             2));
    }
  }
  races.front().targets = {{0.98, {"CUB plain sum"}}};
  for (const double p : {1.0, sl::inf, 3.0, 2.5})
    races.push_back(race_of("1 GiB", data, dense(large), p));
  for (const sl::index n : {32, 64, 128, 256, 512}) {
    race& event =
        races.emplace_back(race_of(concat({n * n * 4 / 1024, " KiB"}), data, dense(n), 2));
    event.contenders.push_back(
        sluice_with("Sluice, one step", {.one_step_bytes = n * n * 4}, data.device, dense(n), 2));
    event.contenders.push_back(
        sluice_with("Sluice, two steps", {.one_step_bytes = 0}, data.device, dense(n), 2));
  }
  return run_races(argc, argv, races);
}
