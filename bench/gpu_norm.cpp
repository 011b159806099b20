// Reductions on a GPU, in float, beside CUB and cuBLAS, with a sweep of the tuning values. Every
// time is from the call to the value on the host.
#include <iostream>
#include <sluice/sluice.hpp>

#include "cuda/tuning.hpp"
#include "gpu_peers.hpp"
#include "list_race.hpp"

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

/// The time includes fetching the last result, which is how the call is waited for.
bench::race axis_race(buffers data, float* results, const window& w, int axis) {
  const sl::index count = axis == 0 ? w.columns : w.rows;
  const auto x = sl::view(data.device, {w.rows, w.columns}, sl::cuda{});
  const auto out = sl::view(results, {count}, sl::cuda{});
  const auto with = [=](const tuning_values& values) {
    return [=] {
      tuning = values;
      const sl::allow_scalar scope;
      return double{sl::norm(x, sl::axes{axis}, sl::into(out))
                        .and_then([&] { return sl::get(out, count - 1); })
                        .value_or(NAN)};
    };
  };
  return {concat({w.name, ", 2-norms along axis ", axis}),
          w.bytes() + static_cast<double>(count) * sizeof(float),
          bench::plain_norm(data.host, bench::last_line(w, axis), 2),
          {{"Sluice", with({})},
           {"CUB plain sum", [=] { return bench::cub_sum(data.device, w); }, false, w.bytes()},
           {"Sluice, general kernel", with({.general_kernel_only = true})},
           {"Sluice, 3 blocks/SM", with({.blocks_per_multiprocessor = 3})},
           {"Sluice, 1056 tiles", with({.enough_tiles = 1056})},
           {"Sluice, 256 B a lane", with({.bytes_per_lane = 256})},
           {"Sluice, warps to 1 MiB", with({.whole_block_bytes = 1 << 20})}},
          {{0.85, {"CUB plain sum"}}}};
}

/// The second operand is the same window in the buffer's other half.
bench::race distance_race(buffers data, const window& w, bool transposed) {
  const sl::index n = w.rows;
  const sl::index apart = w.row_stride * (n + 2);
  const std::array<sl::index, 2> steps{transposed ? 1 : w.row_stride,
                                       transposed ? w.row_stride : 1};
  const auto a = sl::view(data.device + w.offset, {n, n}, {w.row_stride, 1}, sl::cuda{});
  const auto b = sl::view(data.device + w.offset + apart, {n, n}, steps, sl::cuda{});
  const auto on_host = sl::view(data.host + w.offset, {n, n}, {w.row_stride, 1}) -
                       sl::view(data.host + w.offset + apart, {n, n}, steps);
  const auto ours = [=] {
    tuning = {};
    return double{sl::norm(a - b).value_or(NAN)};
  };
  return {
      concat({"1 GiB twice, ", w.name, transposed ? ", norm(a - transpose(b))" : ", norm(a - b)"}),
      2 * w.bytes(),
      sl::norm(sl::cast<double>(on_host)).value(),
      {{"Sluice", ours},
       {"CUB plain sum", [=] { return bench::cub_sum(data.device, w); }, false, w.bytes()}},
      {{0.85, {"CUB plain sum"}}}};
}

bench::race iamax_race(const std::string& label, buffers data, const window& w) {
  const auto ours = [=] {
    tuning = {};
    return static_cast<double>(sl::blas::iamax(w.size(), data.device, 1, sl::cuda{}).value_or(-1));
  };
  return {label + ", iamax",
          w.bytes(),
          bench::plain_iamax(data.host, w.size()),
          {{"Sluice", ours},
           {"cuBLAS", [=] { return bench::cublas_iamax(data.device, w); }},
           {"CUB plain sum", [=] { return bench::cub_sum(data.device, w); }, false}},
          {{0.95, {"cuBLAS"}}}};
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
  races.push_back(iamax_race("1 GiB", data, dense(large)));
  races.push_back(iamax_race("4 KiB", data, dense(32)));
  races.push_back(distance_race(data, dense(large), false));
  races.push_back(distance_race(data, interior(large), false));
  races.push_back(distance_race(data, dense(large), true));
  constexpr sl::index third = large * large / 12 * 4;
  auto results = sl::zeros<float>({third}, sl::cuda{}).value();
  for (const window& w : {matrix(large, large), matrix(third, 3), matrix(3, third),
                          matrix(large * large / 128, 128)}) {
    for (const int axis : {0, 1}) races.push_back(axis_race(data, results.data(), w, axis));
  }
  // The other races leave the tuning changed.
  for (contender& runner : races.emplace_back(list_race("CUDA", sl::cuda{}, 512)).contenders) {
    runner.run = [plain = runner.run] {
      tuning = {};
      return plain();
    };
  }
  return run_races(argc, argv, races);
}
