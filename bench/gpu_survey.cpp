// Many operations and element types in many layouts, with no peers, to show where a GPU backend is
// slow. It prints the GB/s of the 64-byte lines that a call must read and write.
//
// Usage: bench_gpu_survey cuda|opencl [MEBIBYTES [COLUMNS [ROWS [SETTING...]]]]
// COLUMNS and ROWS are patterns. A setting, such as waves=8,enough_tiles=528, changes tuning
// values, and adds a line under each row.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <regex>
#include <sluice/sluice.hpp>
#include <sstream>
#include <utility>

#include "gpu_layouts.hpp"
#include "gpu_settings.hpp"

namespace {

namespace sl = sluice;
using bench::insist;

using five = std::array<sl::index, 5>;

/// The first two axes are kept, and the others reduced.
struct shape {
  std::string name;
  five extents;
  five strides;
  sl::index offset = 0;

  [[nodiscard]] sl::index results() const { return extents[0] * extents[1]; }
  [[nodiscard]] sl::index size() const { return results() * extents[2] * extents[3] * extents[4]; }

  /// Of the lines that hold the elements, but for those that a run shares at its ends.
  [[nodiscard]] double line_bytes(sl::index element_size) const {
    std::array<std::pair<sl::index, sl::index>, 5> loops;
    for (std::size_t a = 0; a != 5; ++a) loops[a] = {strides[a] * element_size, extents[a]};
    std::ranges::sort(loops);
    sl::index run = element_size;
    sl::index runs = 1;
    for (const auto& [step, extent] : loops) {
      if (runs == 1 && step < run + 64) {
        run += (extent - 1) * step;
      } else {
        runs *= extent;
      }
    }
    return static_cast<double>(runs * std::max<sl::index>(run, 64));
  }
};

/// Each lies within 2 n elements and a margin.
std::vector<shape> shapes_of(sl::index n) {
  const sl::index side = sl::index{1} << (std::bit_width(static_cast<std::size_t>(n)) / 2);
  const sl::index rows = n / side;
  std::vector<shape> all{
      {"dense", {1, 1, 1, 1, n}, {0, 0, 0, 0, 1}},
      {"misaligned", {1, 1, 1, 1, n}, {0, 0, 0, 0, 1}, 1},
      {"interior", {1, 1, 1, rows, side}, {0, 0, 0, side + 2, 1}, side + 3},
      {"3-D block", {1, 1, n >> 16, 256, 256}, {0, 0, 258 * 258, 258, 1}, 259},
      {"30 of 32", {1, 1, 1, n / 32, 30}, {0, 0, 0, 32, 1}, 1},
      {"3 of 4", {1, 1, 1, n / 4, 3}, {0, 0, 0, 4, 1}},
      {"stride 2", {1, 1, 1, 1, n / 2}, {0, 0, 0, 0, 2}},
      {"stride 16", {1, 1, 1, 1, n / 16}, {0, 0, 0, 0, 16}},
      {"interior, axis 0", {1, side, 1, 1, rows}, {0, 1, 0, 0, side + 2}, side + 3},
      {"interior, axis 1", {1, rows, 1, 1, side}, {0, side + 2, 0, 0, 1}, side + 3},
      {"NCHW, by channel", {1, 64, 1, n / 64 / 3136, 3136}, {0, 3136, 0, 64 * 3136, 1}},
      {"N x 32 x 64, axis 1", {n / 2048, 64, 1, 1, 32}, {2048, 1, 0, 0, 64}}};
  for (const sl::index columns :
       {sl::index{3}, sl::index{7}, sl::index{12}, sl::index{16}, sl::index{50}, sl::index{128},
        sl::index{768}, side, n / 64, n / 12 * 4}) {
    const sl::index count = n / columns;
    const std::string name = columns == side  ? "square"
                             : columns < side ? "N x " + std::to_string(columns)
                                              : std::to_string(count) + " x N";
    all.push_back({name + ", axis 0", {1, columns, 1, 1, count}, {0, 1, 0, 0, columns}});
    all.push_back({name + ", axis 1", {1, count, 1, 1, columns}, {0, columns, 0, 0, 1}});
  }
  return all;
}

struct request {
  sl::index bytes;
  std::regex columns;
  std::regex rows;
  std::vector<std::string> settings;  ///< the first is empty
};

template <class Space>
class survey {
 public:
  explicit survey(request asked) : asked_(std::move(asked)) {}

  /// Returns whether every answer agreed with the general kernel's.
  bool run() {
    const auto norm = [](double p) {
      return [p](const auto& x, const auto&, const auto&... to) { return sl::norm(x, p, to...); };
    };
    const auto sum = [](const auto& x, const auto&, const auto&... to) {
      return sl::sum(x, to...);
    };
    const auto argmax = [](const auto& x, const auto&, const auto&... to) {
      return sl::argmax(x, to...);
    };
    const auto dot = [](const auto&... all) { return sl::dot(all...); };
    const auto distance = [](const auto& x, const auto& y, const auto&... to) {
      return sl::norm(x - y, to...);
    };
    const auto copy = [](auto& to, const auto& x, const auto&) { return sl::copy(to, x); };
    const auto axpy = [](auto& to, const auto& x, const auto& y) {
      return sl::assign(to, 2 * x + y);
    };
    reduction<float, float>("f32 p=2", 1, norm(2));
    reduction<float, float>("f32 p=inf", 1, norm(sl::inf));
    reduction<float, float>("f32 p=2.5", 1, norm(2.5));
    reduction<float, float>("f32 sum", 1, sum);
    reduction<float, sl::index>("f32 argmax", 1, argmax);
    reduction<float, float>("f32 dot", 2, dot);
    reduction<float, float>("f32 a-b", 2, distance);
    print();
    reduction<double, double>("f64 p=2", 1, norm(2));
    reduction<sl::bfloat16, float>("bf16 p=2", 1, norm(2));
    reduction<sl::bfloat16, sl::index>("bf16 argmax", 1, argmax);
    reduction<std::complex<float>, float>("c64 p=2", 1, norm(2));
    reduction<std::int32_t, std::int64_t>("i32 sum", 1, sum);
    reduction<std::uint8_t, std::uint64_t>("u8 sum", 1, sum);
    print();
    write<float>("f32 copy", 1, copy);
    write<sl::bfloat16>("bf16 copy", 1, copy);
    write<float>("f32 2a+b", 2, axpy);
    print();
    return all_agree_;
  }

 private:
  /// The columns so far, which a later fault then cannot lose.
  void print() {
    if (table_.empty()) return;
    std::printf("%-26s%s\n", "", std::exchange(heading_, {}).c_str());
    for (const auto& [name, cells] : std::exchange(table_, {}))
      std::printf("%-26s%s\n", name.c_str(), cells.c_str());
    std::cout << std::endl;  // NOLINT(performance-avoid-endl): the flush is wanted
  }

  /// Positive values, which repeat after a prime number of elements.
  template <class T>
  static auto random_elements(sl::index length) {
    constexpr sl::index period = 1'000'003;
    std::vector<float> drawn(period);
    bench::fill_at_random(drawn.data(), period);
    std::vector<T> values(period);
    std::ranges::transform(drawn, values.begin(), [](float x) { return T(50 * x + 51); });
    const sl::index copies = length / period + 1;
    const auto once = sl::to(Space{}, values);
    auto all = sl::zeros<T>({copies * period}, Space{}).value();
    insist(sl::copy(sl::reshape(all, {copies, period}), sl::broadcast_to(once, {copies, period})));
    return all;
  }

  /// Calls `cell(each, x, y)` for each layout, with two views of different memory.
  template <class T, class Cell>
  void column(const std::string& name, Cell cell) {
    if (!std::regex_search(name, asked_.columns)) return;
    const sl::index n = asked_.bytes / sl::index{sizeof(T)};
    const auto first = random_elements<T>(2 * n);
    const auto second = random_elements<T>(2 * n);
    heading_ += std::string(12 - name.size(), ' ') + name;
    std::size_t row = 0;
    for (const shape& each : shapes_of(n)) {
      if (!std::regex_search(each.name, asked_.rows)) continue;
      std::vector<std::string> texts(asked_.settings.size(), "FAILED");
      try {
        texts = cell(each, sl::as_strided(first, each.extents, each.strides, each.offset).value(),
                     sl::as_strided(second, each.extents, each.strides, each.offset + 64).value());
      } catch (const std::exception& failure) {
        std::cerr << name << ", " << each.name << ": " << failure.what() << '\n';
        all_agree_ = false;
      }
      for (std::size_t i = 0; i != texts.size(); ++i, ++row) {
        if (row == table_.size())
          table_.emplace_back(i == 0 ? each.name : " " + asked_.settings[i], "");
        table_[row].second += std::string(12 - texts[i].size(), ' ') + texts[i];
      }
    }
  }

  template <class T, class Result, class Call>
  void reduction(const std::string& name, int operands, Call call) {
    column<T>(name, [&](const shape& each, const auto& x, const auto& y) {
      auto out = sl::zeros<Result>({each.extents[0], each.extents[1]}, Space{}).value();
      return measure(operands * each.line_bytes(sizeof(T)), out,
                     [&] { insist(call(x, y, sl::axes{2, 3, 4}, sl::into(out))); });
    });
  }

  /// The destination is dense, so a layout for axis 0 is transposed.
  template <class T, class Call>
  void write(const std::string& name, int operands, Call call) {
    column<T>(name, [&](const shape& each, const auto& x, const auto& y) {
      auto out = sl::zeros<T>(each.extents, Space{}).value();
      return measure(operands * each.line_bytes(sizeof(T)), out, [&] { insist(call(out, x, y)); });
    });
  }

  template <class Out>
  static std::vector<double> sample_of(const Out& out) {
    const sl::index count = std::min<sl::index>(out.size(), 1009);
    const sl::index step = (out.size() - 1) / std::max<sl::index>(count - 1, 1);
    const auto values = sl::to_vector(sl::as_strided(out, {count}, {step})).value();
    return {values.begin(), values.end()};
  }

  /// The median of three rounds. In each, several calls are queued, which hides the host's share.
  static double seconds_of(const std::function<void()>& queue, int calls) {
    std::array<double, 3> rounds{};
    for (double& seconds : rounds) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i != calls; ++i) queue();
      insist(sl::synchronize(Space{}));
      seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(rounds);
    return rounds[1] / calls;
  }

  /// One text for each setting.
  template <class Out>
  std::vector<std::string> measure(double input_bytes, Out& out,
                                   const std::function<void()>& queue) {
    using result = sl::element_t<Out>;
    const double bytes = input_bytes + static_cast<double>(out.size()) * sizeof(result);
    const auto calls =
        static_cast<int>(std::clamp<sl::index>((sl::index{4} << 30) / asked_.bytes, 2, 100));
    sl::detail::gpu::tuning = {.general_kernel_only = true};
    queue();
    const std::vector<double> expected = sample_of(out);
    std::vector<std::string> texts;
    for (const std::string& setting : asked_.settings) {
      bench::apply_setting(setting);
      insist(sl::fill(out, 0));
      queue();
      const bool agrees = std::ranges::equal(sample_of(out), expected, [](double a, double b) {
        return std::abs(a - b) <= (std::is_integral_v<result> ? 0 : 64 * 0x1p-23 * b);
      });
      all_agree_ &= agrees;
      texts.push_back(agrees ? std::to_string(std::lround(bytes / seconds_of(queue, calls) / 1e9))
                             : "WRONG");
    }
    return texts;
  }

  request asked_;
  std::string heading_;
  std::vector<std::pair<std::string, std::string>> table_;
  bool all_agree_ = true;
};

template <class Space>
int run_survey(const request& asked) {
  if (const auto ready = sl::synchronize(Space{}); !ready) {
    std::cout << "SKIPPED: " << ready.error() << '\n';
    return 77;
  }
  return survey<Space>(asked).run() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto word = [&](int i, const char* otherwise) { return i < argc ? argv[i] : otherwise; };
  const std::string backend = word(1, "cuda");
  if (backend != "cuda" && backend != "opencl")
    throw std::invalid_argument("the first argument must be cuda or opencl");
  sl::index mebibytes = 0;
  std::istringstream(word(2, "1024")) >> mebibytes;
  if (mebibytes < 2 || mebibytes > 1 << 20)
    throw std::invalid_argument("the second argument must be a number of MiB, from 2 to 1048576");
  request asked{mebibytes << 20, std::regex(word(3, "")), std::regex(word(4, "")), {""}};
  for (int i = 5; i < argc; ++i) bench::apply_setting(asked.settings.emplace_back(argv[i]));
  return backend == "opencl" ? run_survey<sl::opencl>(asked) : run_survey<sl::cuda>(asked);
} catch (const std::exception& failure) {
  std::cerr << "bench_gpu_survey: " << failure.what() << '\n';
  return 1;
}
