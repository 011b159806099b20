// Cuts a set of lines into pieces, and takes each to the kernel of its rule.
#include "cpu/kernels.hpp"
#include "cpu/lines.hpp"
#include "cpu/rule_tables.hpp"
#include "cpu/scatter.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

constexpr bool is_norm(plain_rule rule) noexcept { return rule <= plain_rule::largest; }

constexpr bool is_sum(plain_rule rule) noexcept {
  return rule == plain_rule::sum || rule == plain_rule::dot;
}

constexpr bool is_search(plain_rule rule) noexcept {
  return rule >= plain_rule::iamax && rule <= plain_rule::argmin;
}

constexpr bool is_extreme(plain_rule rule) noexcept {
  return rule == plain_rule::maximum || rule == plain_rule::minimum;
}

template <class T>
index size_of_result(plain_rule rule) noexcept {
  if (is_search(rule)) return sizeof(index);
  return is_sum(rule) || rule == plain_rule::mean ? sizeof(T) : sizeof(real_of<T>);
}

/// Whether `bytes` from `out` on are outside all that the lines span.
template <class T>
bool is_clear(const line_set<T>& lines, const typename line_set<T>::array& x, const void* out,
              index bytes) noexcept {
  const index span = (lines.count - 1) * x.between_lines + (lines.length - 1) * x.along_line + 1;
  const index distance = address_of(out).byte - address_of(x.first).byte;
  return (x.between_lines | x.along_line) >= 0 &&
         (distance >= span * index{sizeof(T)} || distance <= -bytes);
}

template <class T>
bool are_rows(const line_set<T>& lines) noexcept {
  return lines.values.along_line == 1 &&
         (lines.second.first == nullptr || lines.second.along_line == 1);
}

template <class Result, class T>
[[gnu::noinline]] bool reduce_long_rows(const line_set<T>& lines, void* out,
                                        plain_rule rule) noexcept {
  for (index r = 0; r != lines.count; ++r) {
    const auto row = reduce_run<Result>(lines.values.first + r * lines.values.between_lines,
                                        moved(lines.second.first, r * lines.second.between_lines),
                                        lines.length, rule);
    if constexpr (is_complex_value<Result>) {
      if (row.re == not_found<Result>.re) return false;
    } else if (row == not_found<Result>) {
      return false;
    }
    static_cast<Result*>(out)[r] = row;
  }
  return true;
}

/// With each row twice as long, or with twice as many columns.
template <class F>
line_set<F> parts_of(const line_set<complex_pair<F>>& lines, bool of_rows) noexcept {
  const auto split = [=](const auto& x) -> typename line_set<F>::array {
    if (of_rows) return {parts_at(x.first), 2 * x.between_lines, 1};
    // The stride along one element may be anything.
    return {parts_at(x.first), 1, lines.length == 1 ? 0 : 2 * x.along_line};
  };
  return {split(lines.values), split(lines.second), of_rows ? lines.count : 2 * lines.count,
          of_rows ? 2 * lines.length : lines.length, lines.prefetches};
}

/// So that columns are few enough when they are split.
template <class T>
constexpr index most_in_piece = cpu_tuning::block_columns / value_traits<T>::parts;

template <class T>
[[gnu::always_inline]] inline bool call_kernel(const line_set<T>& lines, void* out,
                                               plain_rule rule) noexcept {
  const bool has_second = lines.second.first != nullptr;
  // The sum of a run has no parts to sort, which counts for more where there are few rows.
  const bool sorts_to_sum = std::is_same_v<T, complex_pair<double>> && rule == plain_rule::sum;
  const bool saves_sorting = sorts_to_sum && lines.count <= 4;
  const index longest = lines.prefetches ? cpu_tuning::longest_streamed_line
                                         : cpu_tuning::longest_line / (saves_sorting ? 4 : 1);
  if (lines.length * index{sizeof(T)} > longest && are_rows(lines)) {
    if (is_sum(rule)) return reduce_long_rows<T>(lines, out, rule);
    if (is_complex_value<T> ? rule == plain_rule::squares
                            : is_norm(rule) || rule == plain_rule::asum)
      return reduce_long_rows<real_of<T>>(lines, out, rule);
  }
  if constexpr (is_complex_value<T>) {
    // Parts need no sorting into vectors of their own, unless they are those of a few channels.
    const bool of_rows = rule == plain_rule::squares && are_rows(lines) &&
                         (lines.length > 4 || lines.values.between_lines != lines.length);
    if (of_rows ||
        (sorts_to_sum && !has_second && lines.values.between_lines == 1 && lines.count > 4))
      return kernel_caller<lines_layout, real_of<T>>::call(parts_of(lines, of_rows), out, rule,
                                                           has_second);
  }
  return kernel_caller<lines_layout, T>::call(lines, out, rule, has_second);
}

template <class T>
[[gnu::noinline]] bool take_means(const line_set<T>& lines, void* out) noexcept {
  if (!call_kernel(lines, out, plain_rule::sum)) return false;
  auto* parts = static_cast<real_of<T>*>(out);
  const auto length = static_cast<real_of<T>>(lines.length);
  const index count = lines.count * value_traits<T>::parts;
#pragma omp simd
  for (index i = 0; i < count; ++i) parts[i] /= length;
  return true;
}

template <class T>
[[gnu::always_inline]] inline bool reduce_piece(const line_set<T>& lines, void* out,
                                                plain_rule rule) noexcept {
  return rule == plain_rule::mean ? take_means(lines, out) : call_kernel(lines, out, rule);
}

template <class T>
[[gnu::noinline]] bool reduce_pieces(const line_set<T>& lines, void* out,
                                     plain_rule rule) noexcept {
  const index size = size_of_result<T>(rule);
  return reduce_lines(lines, {static_cast<std::byte*>(out), size, static_cast<std::size_t>(size)},
                      rule);
}

/// Every way out is a jump, and one array needs fewer registers than two.
template <bool HasSecond, class T>
[[gnu::noinline]] bool reduce_if_clear(const line_set<T>& lines, void* out,
                                       plain_rule rule) noexcept {
  const index bytes = lines.count * size_of_result<T>(rule);
  if (!is_clear(lines, lines.values, out, bytes) ||
      (HasSecond && !is_clear(lines, lines.second, out, bytes)))
    return false;
  return lines.count > most_in_piece<T> ? reduce_pieces(lines, out, rule)
                                        : reduce_piece(lines, out, rule);
}

/// For the maxima or minima of at most widened_values lines of halves.
bool put_as_halves(const line_set<float>& lines, const result_sink::line& to, plain_rule rule,
                   dtype type) noexcept {
  alignas(64) std::array<std::byte, cpu_tuning::widened_values * sizeof(float)> floats;
  alignas(64) std::array<std::byte, cpu_tuning::widened_values * sizeof(float16)> halves;
  if (!reduce_lines(lines, {floats.data(), sizeof(float), sizeof(float)}, rule)) return false;
  packer_for(dtype::float32, type)({floats.data(), 1, lines.count, 0, 1}, halves.data());
  scatter(halves.data(), to.first, to.stride, lines.count, sizeof(float16));
  return true;
}

/// Calls `use(first, count)` for pieces of at most `most` lines, until it returns false. The last
/// overlaps the one before, so as to have a vector's worth.
template <class Use>
bool for_each_piece_of(index count, index most, index vector, Use use) {
  for (index next = 0; next < count; next += most) {
    const index first = std::max<index>(0, std::min(next, count - vector));
    if (!use(first, std::min(most, count - first))) return false;
  }
  return true;
}

}  // namespace

template <class T>
bool reduce_lines(const line_set<T>& lines, const result_sink::line& to, plain_rule rule) noexcept {
  const index size = size_of_result<T>(rule);
  if (static_cast<index>(to.size) != size) return false;
  alignas(64) std::array<std::byte, most_in_piece<T> * std::max(sizeof(index), sizeof(T))> room;
  constexpr index vector = 64 / sizeof(real_of<T>);
  return for_each_piece_of(lines.count, most_in_piece<T>, vector, [&](index first, index count) {
    line_set<T> piece = lines;
    piece.count = count;
    for (auto* each : {&piece.values, &piece.second})
      each->first = moved(each->first, first * each->between_lines);
    std::byte* out = to.first + first * to.stride;
    const bool in_place = to.stride == size;
    if (!reduce_piece(piece, in_place ? out : room.data(), rule)) return false;
    if (!in_place) scatter(room.data(), out, to.stride, count, size);
    return true;
  });
}

bool reduce_half_lines(const line_set<std::uint16_t>& lines, dtype type, result_sink::line to,
                       plain_rule rule) noexcept {
  constexpr index vector = 64 / sizeof(float);
  const index length = lines.length;
  const bool has_second = lines.second.first != nullptr;
  const index room = cpu_tuning::widened_values / (has_second ? 2 : 1);
  const bool of_rows = are_rows(lines);
  if (length < 1 || rule == plain_rule::none || (!of_rows && lines.values.between_lines != 1))
    return false;
  // The driver reads longer rows where they lie.
  const index longest = is_search(rule) || is_extreme(rule) ? cpu_tuning::longest_widened_ranking
                                                            : cpu_tuning::shortest_row;
  if (of_rows && length > longest && lines.count * length > room) return false;
  const index fit = room / length;
  const index most = lines.count <= fit ? lines.count : fit < vector ? fit : fit / vector * vector;
  // A narrow strip of long columns would be slow to fetch.
  if (most < std::min(lines.count, of_rows ? 1 : cpu_tuning::long_enough)) return false;

  const packer widen = packer_for(type, dtype::float32);
  alignas(64) std::array<float, cpu_tuning::widened_values> floats;
  return for_each_piece_of(
      lines.count, most, std::min(most, vector), [&](index first, index count) {
        const auto widened = [&](const auto& x, float* out) -> line_set<float>::array {
          if (x.first == nullptr) return {};
          const auto* from = reinterpret_cast<const std::byte*>(x.first + first * x.between_lines);
          const patch rows = of_rows ? patch{from, count, length, x.between_lines, 1}
                                     : patch{from, length, count, x.along_line, x.between_lines};
          widen(rows, reinterpret_cast<std::byte*>(out));
          return {out, of_rows ? length : 1, of_rows ? 1 : count};
        };
        const line_set<float> piece{widened(lines.values, floats.data()),
                                    widened(lines.second, floats.data() + room), count, length};
        const result_sink::line out{to.first + first * to.stride, to.stride, to.size};
        return is_extreme(rule) && to.size == sizeof(float16)
                   ? put_as_halves(piece, out, rule, type)
                   : reduce_lines(piece, out, rule);
      });
}

template <class T>
bool reduce_small_lines(const line_set<T>& lines, void* out, plain_rule rule) noexcept {
  if (cpu_tuning::must_plan() || lines.count < 2 || lines.length < 1 ||
      lines.count * lines.length > cpu_tuning::smallest_chunk || traps_are_on())
    return false;
  return lines.second.first != nullptr ? reduce_if_clear<true>(lines, out, rule)
                                       : reduce_if_clear<false>(lines, out, rule);
}

#define SLUICE_LINES_OF(T)                                                                       \
  template bool reduce_lines(const line_set<T>&, const result_sink::line&, plain_rule) noexcept; \
  template bool reduce_small_lines(const line_set<T>&, void*, plain_rule) noexcept;
SLUICE_LINES_OF(float)
SLUICE_LINES_OF(double)
SLUICE_LINES_OF(complex_pair<float>)
SLUICE_LINES_OF(complex_pair<double>)

}  // namespace sluice::detail
