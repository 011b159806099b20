// Takes a small whole reduction to the kernel of its rule and its layout.
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/rule_tables.hpp"
#include "cpu/small_view.hpp"
#include "cpu/stepped.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

template <class T, class F>
[[gnu::always_inline]] inline T reduce_runs(const F* first, const F* second, const small_view& view,
                                            plain_rule rule) noexcept {
  const bool has_second = second != nullptr;
  first += view.offset;
  second = moved(second, view.offset);
  if (view.rows == 1)
    return kernel_caller<run_layout, T>::call(first, second, view.columns, rule, has_second);
  const step_pattern steps{view.row_stride, view.columns};
  if (view.planes == 1 && view.size() <= cpu_tuning::smallest_chunk && steps.has_loop(sizeof(F))) {
    return kernel_caller<steps_layout, T>::call(
        first, second, (view.rows - 1) * steps.period + steps.kept, steps, rule, has_second);
  }
  if (view.size() > cpu_tuning::small_block) return not_found<T>;
  return kernel_caller<block_layout, T>::call(first, second, view, rule, has_second);
}

template <class T, class Element>
[[gnu::noinline, gnu::flatten]] T reduce_any_view(const Element* first, const Element* second,
                                                  index_span extents, const index* strides,
                                                  plain_rule rule) noexcept {
  return from_parts<T, Element>(rule, [&] {
    small_view view;
    if (!find_runs(extents, strides, view) || traps_are_on()) return not_found<T>;
    if constexpr (is_complex_value<Element>) view.split();
    return reduce_runs<T>(parts_at(first), parts_at(second), view, rule);
  });
}

template <class T, std::size_t Rank, class Element>
[[gnu::noinline, gnu::flatten]] T reduce_view_of_rank(const Element* first, const Element* second,
                                                      const index* extents, const index* strides,
                                                      plain_rule rule) noexcept {
  const auto [offset, count] = as_one_run<Rank>(extents, strides);
  if (count == 0) return reduce_any_view<T>(first, second, {extents, Rank}, strides, rule);
  return reduce_small_run<T>(first + offset, moved(second, offset), count, rule);
}

}  // namespace

void forget_tables() noexcept {
  known_tables<run_layout> = nullptr;
  known_tables<block_layout> = nullptr;
  known_tables<steps_layout> = nullptr;
  known_tables<lines_layout> = nullptr;
}

template <class T, class Element>
T reduce_small_run(const Element* first, const Element* second, index count,
                   plain_rule rule) noexcept {
  const bool is_screened = count <= run_layout::longest_screened / value_traits<Element>::parts;
  if (is_screened ? rounding_traps() : traps_are_on()) [[unlikely]]
    return not_found<T>;
  return reduce_run<T>(first, second, count, rule);
}

template <class T, class Element>
T reduce_small_view(const Element* first, const Element* second, index_span extents,
                    const index* strides, plain_rule rule) noexcept {
  switch (extents.size()) {
    case 1: return reduce_view_of_rank<T, 1>(first, second, extents.data(), strides, rule);
    case 2: return reduce_view_of_rank<T, 2>(first, second, extents.data(), strides, rule);
    case 3: return reduce_view_of_rank<T, 3>(first, second, extents.data(), strides, rule);
    case 4: return reduce_view_of_rank<T, 4>(first, second, extents.data(), strides, rule);
    default: return reduce_any_view<T>(first, second, extents, strides, rule);
  }
}

#define SLUICE_SHORTCUTS_OF(T, Element)                                                       \
  template T reduce_small_run<T>(const Element*, const Element*, index, plain_rule) noexcept; \
  template T reduce_small_view<T>(const Element*, const Element*, index_span, const index*,   \
                                  plain_rule) noexcept;
SLUICE_SHORTCUTS_OF(float, float)
SLUICE_SHORTCUTS_OF(float, complex_pair<float>)
SLUICE_SHORTCUTS_OF(complex_pair<float>, complex_pair<float>)
SLUICE_SHORTCUTS_OF(double, double)
SLUICE_SHORTCUTS_OF(double, complex_pair<double>)
SLUICE_SHORTCUTS_OF(complex_pair<double>, complex_pair<double>)

}  // namespace sluice::detail
