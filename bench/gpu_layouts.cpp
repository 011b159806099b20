#include "gpu_layouts.hpp"

#include <sluice/sluice.hpp>

#include "gpu_peers.hpp"

namespace bench {
namespace {

namespace sl = sluice;
using sl::detail::concat;
using sl::detail::index_span;
using quad = std::array<sl::index, 4>;

/// Sluice is given the view as a user has it, and the compiled peers the same elements in the order
/// of memory.
struct layout_case {
  window in_memory;
  double share;  ///< of the line limit: the target
  int axis = -1;
  quad extents{1, in_memory.planes, in_memory.rows, in_memory.columns};
  quad strides{0, in_memory.plane_stride, in_memory.row_stride, in_memory.column_stride};
  sl::index offset = in_memory.offset;

  [[nodiscard]] sl::index results() const {
    return axis < 0 ? 1 : axis == 0 ? in_memory.columns : in_memory.rows;
  }
};

std::vector<layout_case> layouts() {
  constexpr sl::index n = large;
  const auto dense_as = [](const char* name) { return window{name, n, n, n, 1, 0}; };
  std::vector<layout_case> all{
      {dense(n), 0.98},
      {misaligned(n), 0.85},
      {interior(n), 0.85},
      {{"3-D block", 512, 1024, 1026, 1, 514 * 1026 + 1027, 512, 514 * 1026}, 0.85},
      {dense_as("transposed"), 0.85, -1, {1, 1, n, n}, {0, 0, 1, n}},
      {dense_as("reversed"), 0.85, -1, {1, 1, 1, n * n}, {0, 0, 0, -1}, n * n - 1},
      {dense_as("permuted"), 0.85, -1, {128, 128, 128, 128}, {128, 1 << 21, 1, 1 << 14}},
      {stepped(n), 0.7},
      {{"stride 3", n / 2, n, 3 * n, 3, 0}, 0.7},
      {{"stride 16", n / 8, n, 16 * n, 16, 0}, 0.7},
      {{"3 of 4", n * n / 4, 3, 4, 1, 0}, 0.7}};
  constexpr sl::index third = n * n / 12 * 4;
  for (const window& w : {matrix(n, n), matrix(third, 3), matrix(3, third), matrix(n * n / 50, 50),
                          matrix(n * n / 128, 128)}) {
    for (const int axis : {0, 1}) all.push_back({w, 0.85, axis});
  }
  return all;
}

/// Of the 64-byte lines that hold the elements and the results.
double line_bytes(const layout_case& each) {
  constexpr sl::index per_line = 64 / sizeof(float);
  sl::index lines = sl::detail::divide_up(each.results(), per_line);
  sl::index last = -1;
  each.in_memory.for_each(
      [&](sl::index at) { lines += std::exchange(last, at / per_line) != at / per_line ? 1 : 0; });
  return 64 * static_cast<double>(lines);
}

race race_of(const layout_case& each, buffers data, float* results) {
  const window& w = each.in_memory;
  const auto x = sl::view(data.device + each.offset, each.extents, each.strides, sl::cuda{});
  const auto out = sl::view(results, {each.results()}, sl::cuda{}).value();
  const double lines = line_bytes(each);
  race event{each.axis < 0 ? w.name : concat({w.name, ", axis ", each.axis}),
             w.bytes(),
             plain_norm(data.host, each.axis < 0 ? w : last_line(w, each.axis), 2),
             {},
             {{each.share, {"line limit"}}, {0.95, {"CUB"}}},
             concat({index_span(each.extents), index_span(each.strides), " ", each.offset, " ",
                     each.axis})};
  // The last result stands for them all. It is spoiled first, so that no other's is taken for it.
  const auto add = [&](const char* name, const std::function<void()>& queue, double power = 1) {
    const auto answer = [=] {
      const sl::allow_scalar scope;
      insist(sl::fill(out, NAN));
      queue();
      return std::pow(double{sl::get(out, out.size() - 1).value()}, power);
    };
    event.contenders.push_back(
        {.name = name, .run = answer, .seconds = [=] { return device_seconds(queue); }});
  };
  add("Sluice", [=, axis = each.axis] {
    insist(axis < 0 ? sl::norm(x, sl::into(sl::slice(out, 0)))
                    : sl::norm(x, sl::axes{0, 1, 2 + axis}, sl::into(out)));
  });
  add("CUB", [=] { queue_cub_squares(data.device, w, each.axis, results); }, 0.5);
  if (each.axis < 0 && w.is_vector() && has_cublas()) {
    add("cuBLAS", [=] { queue_cublas_norm(data.device, w, results); });
    event.targets.back().against.emplace_back("cuBLAS");
  }
  // The bandwidth is that of CUB's plain sum of 1 GiB.
  add("line limit", [=] { queue_cub_sum(data.device, large * large, results); });
  event.contenders.back().is_peer = false;
  event.contenders.back().bytes = w.bytes() * dense(large).bytes() / lines;
  return event;
}

}  // namespace

std::vector<std::future<race>> layout_races(buffers data, float* results) {
  std::vector<std::future<race>> races;
  for (const layout_case& each : layouts()) races.push_back(prepare(race_of, each, data, results));
  return races;
}

}  // namespace bench
