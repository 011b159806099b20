// Takes a small reduction to the kernel of its rule and its layout.
#include <atomic>
#include <cmath>
#include <cstring>
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/lines.hpp"
#include "cpu/rule_tables.hpp"
#include "cpu/small_view.hpp"
#include "cpu/stepped.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

template <class Kernel>
constinit std::atomic<const rule_table<Kernel>*> known_table{nullptr};

template <class Kernel, class... Args>
[[gnu::cold, gnu::noinline]] auto call_first(Args... args, plain_rule rule,
                                             bool subtracts) noexcept {
  const rule_table<Kernel>* table = find_table<Kernel>();
  known_table<Kernel>.store(table, std::memory_order_relaxed);
  return (*table)[static_cast<std::size_t>(rule)][subtracts ? 1 : 0](args...);
}

/// Either way ends in a jump, so nothing is saved around it.
template <class Kernel, class... Args>
[[gnu::always_inline]] inline auto call(plain_rule rule, bool subtracts,
                                        std::type_identity_t<Args>... args) noexcept {
  const rule_table<Kernel>* table = known_table<Kernel>.load(std::memory_order_relaxed);
  if (table == nullptr) [[unlikely]]
    return call_first<Kernel, Args...>(args..., rule, subtracts);
  return (*table)[static_cast<std::size_t>(rule)][subtracts ? 1 : 0](args...);
}

bool must_plan() noexcept { return cpu_tuning::steps == step_choice::two; }

/// NaN is not: a complex value with one infinite part is infinite, whatever the other is.
template <class F>
bool is_final(F found) noexcept {
  return found != not_found<F> && !std::isnan(found);
}

template <class F>
const F* moved(const F* first, index offset) noexcept {
  return first != nullptr ? first + offset : nullptr;
}

template <class F>
[[gnu::noinline]] F reduce_any_view(const F* first, const F* subtrahend, index_span extents,
                                    const index* strides, plain_rule rule) noexcept {
  small_view view;
  if (must_plan() || !find_runs(extents, strides, view)) return not_found<F>;
  first += view.offset;
  subtrahend = moved(subtrahend, view.offset);
  if (view.rows == 1) return reduce_small_run(first, subtrahend, view.columns, rule);
  const index period = view.row_stride;
  if (view.planes == 1 && view.size() <= cpu_tuning::smallest_chunk && period >= view.columns &&
      period <= cpu_tuning::longest_step / index{sizeof(F)}) {
    return call<steps_kernel<F>, const F*, const F*, index, step_pattern>(
        rule, subtrahend != nullptr, first, subtrahend, (view.rows - 1) * period + view.columns,
        {period, view.columns});
  }
  if (view.size() > cpu_tuning::small_block) return not_found<F>;
  return call<block_kernel<F>, const F*, const F*, const small_view&>(rule, subtrahend != nullptr,
                                                                      first, subtrahend, view);
}

template <std::size_t Rank, class F>
[[gnu::noinline, gnu::flatten]] F reduce_view_of_rank(const F* first, const F* subtrahend,
                                                      const index* extents, const index* strides,
                                                      plain_rule rule) noexcept {
  const auto [offset, count] = as_one_run<Rank>(extents, strides);
  if (count == 0) return reduce_any_view(first, subtrahend, {extents, Rank}, strides, rule);
  return reduce_small_run(first + offset, moved(subtrahend, offset), count, rule);
}

/// Whether `bytes` from `out` on are outside all that the lines span.
template <class F>
bool is_clear(const line_set<F>& lines, const typename line_set<F>::array& x, const void* out,
              index bytes) noexcept {
  const index span = (lines.count - 1) * x.between_lines + (lines.length - 1) * x.along_line + 1;
  const index distance = address_of(out).byte - address_of(x.first).byte;
  return (x.between_lines | x.along_line) >= 0 &&
         (distance >= span * index{sizeof(F)} || distance <= -bytes);
}

template <class F>
[[gnu::noinline]] bool reduce_long_rows(const line_set<F>& lines, F* out,
                                        plain_rule rule) noexcept {
  for (index r = 0; r != lines.count; ++r) {
    const F row = reduce_small_run(
        lines.values.first + r * lines.values.between_lines,
        moved(lines.subtrahend.first, r * lines.subtrahend.between_lines), lines.length, rule);
    if (!is_final(row)) return false;
    out[r] = row;
  }
  return true;
}

/// Of at most block_columns lines.
template <class F>
[[gnu::always_inline]] inline bool reduce_piece(const line_set<F>& lines, void* out,
                                                plain_rule rule) noexcept {
  const bool subtracts = lines.subtrahend.first != nullptr;
  if (lines.length * index{sizeof(F)} > cpu_tuning::longest_line && rule != plain_rule::position &&
      lines.values.along_line == 1 && (!subtracts || lines.subtrahend.along_line == 1))
    return reduce_long_rows(lines, static_cast<F*>(out), rule);
  return call<lines_kernel<F>, const line_set<F>&, void*>(rule, subtracts, lines, out);
}

template <class F>
index size_of_result(plain_rule rule) noexcept {
  return rule == plain_rule::position ? sizeof(index) : sizeof(F);
}

}  // namespace

void forget_tables() noexcept {
  const auto forget = []<class F>(F) {
    known_table<run_kernel<F>> = nullptr;
    known_table<block_kernel<F>> = nullptr;
    known_table<steps_kernel<F>> = nullptr;
    known_table<lines_kernel<F>> = nullptr;
  };
  forget(float{});
  forget(double{});
}

template <class F>
F reduce_small_run(const F* first, const F* subtrahend, index count, plain_rule rule) noexcept {
  if (must_plan()) return not_found<F>;
  return call<run_kernel<F>, const F*, const F*, index>(rule, subtrahend != nullptr, first,
                                                        subtrahend, count);
}

template <class F>
F reduce_small_view(const F* first, const F* subtrahend, index_span extents, const index* strides,
                    plain_rule rule) noexcept {
  switch (extents.size()) {
    case 1: return reduce_view_of_rank<1>(first, subtrahend, extents.data(), strides, rule);
    case 2: return reduce_view_of_rank<2>(first, subtrahend, extents.data(), strides, rule);
    case 3: return reduce_view_of_rank<3>(first, subtrahend, extents.data(), strides, rule);
    case 4: return reduce_view_of_rank<4>(first, subtrahend, extents.data(), strides, rule);
    default: return reduce_any_view(first, subtrahend, extents, strides, rule);
  }
}

template <class F>
F norm_of_small_pairs(const F* first, const F* subtrahend, index_span extents,
                      const index* strides) noexcept {
  std::array<index, max_rank + 1> part_extents;
  std::array<index, max_rank + 1> part_strides;
  std::size_t rank = 0;
  index count = 2;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    count *= std::min(extents[axis], cpu_tuning::smallest_chunk);
    if (count == 0 || count > cpu_tuning::smallest_chunk) return not_found<F>;
    part_extents[rank] = extents[axis];
    part_strides[rank++] = 2 * strides[axis];
  }
  part_extents[rank] = 2;
  part_strides[rank++] = 1;
  const F found = reduce_small_view(first, subtrahend, {part_extents.data(), rank},
                                    part_strides.data(), plain_rule::squares);
  return is_final(found) ? found : not_found<F>;
}

template <class F>
bool reduce_lines(const line_set<F>& lines, const result_sink::line& to, plain_rule rule) noexcept {
  constexpr index most = cpu_tuning::block_columns;
  constexpr index widest_vector = 64 / sizeof(F);
  const index size = size_of_result<F>(rule);
  if (static_cast<index>(to.size) != size) return false;
  alignas(64) std::array<std::byte, most * sizeof(index)> room;
  // The last piece overlaps the one before, so as to have a vector's worth.
  for (index next = 0; next < lines.count; next += most) {
    const index first = std::max<index>(0, std::min(next, lines.count - widest_vector));
    line_set<F> piece = lines;
    piece.count = std::min(most, lines.count - first);
    for (auto* each : {&piece.values, &piece.subtrahend})
      each->first = moved(each->first, first * each->between_lines);
    std::byte* out = to.first + first * to.stride;
    const bool in_place = to.stride == size;
    if (!reduce_piece(piece, in_place ? out : room.data(), rule)) return false;
    for (index i = 0; !in_place && i != piece.count; ++i) {
      // Sizes that the compiler knows need no call.
      size == 4 ? std::memcpy(out + i * to.stride, room.data() + i * 4, 4)
                : std::memcpy(out + i * to.stride, room.data() + i * 8, 8);
    }
  }
  return true;
}

template <class F>
bool reduce_small_lines(const line_set<F>& lines, void* out, plain_rule rule) noexcept {
  const index size = size_of_result<F>(rule);
  const bool subtracts = lines.subtrahend.first != nullptr;
  if (must_plan() || lines.count < 2 || lines.length < 1 ||
      lines.count * lines.length > cpu_tuning::smallest_chunk ||
      !is_clear(lines, lines.values, out, lines.count * size) ||
      (subtracts && !is_clear(lines, lines.subtrahend, out, lines.count * size)))
    return false;
  if (lines.count > cpu_tuning::block_columns) {
    return reduce_lines(lines, {static_cast<std::byte*>(out), size, static_cast<std::size_t>(size)},
                        rule);
  }
  return reduce_piece(lines, out, rule);
}

#define SLUICE_SHORTCUTS_OF(F)                                                                     \
  template F reduce_small_run(const F*, const F*, index, plain_rule) noexcept;                     \
  template F reduce_small_view(const F*, const F*, index_span, const index*, plain_rule) noexcept; \
  template F norm_of_small_pairs(const F*, const F*, index_span, const index*) noexcept;           \
  template bool reduce_lines(const line_set<F>&, const result_sink::line&, plain_rule) noexcept;   \
  template bool reduce_small_lines(const line_set<F>&, void*, plain_rule) noexcept;
SLUICE_SHORTCUTS_OF(float)
SLUICE_SHORTCUTS_OF(double)

}  // namespace sluice::detail
