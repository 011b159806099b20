// The shortcut for iamax of one run, whatever the order of its axes, and of rows that are in order.
// It finds the largest magnitude, and then the logical index of the first element that has it.
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/small_view.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_search.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/extremes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// Of the element that is this far above a run's lowest.
index logical_index(index_span extents, const index* strides, index place) {
  index found = 0;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    // Division is quicker in 32 bits.
    const index position = static_cast<u32>(place) / static_cast<u32>(std::abs(strides[axis])) %
                           static_cast<u32>(extents[axis]);
    found = found * extents[axis] + (strides[axis] > 0 ? position : extents[axis] - 1 - position);
  }
  return found;
}

/// The first place from `next` on whose magnitude is `wanted`, or one that is not below `end`. The
/// row has `count` places, which are a vector's worth at least.
template <class Value, class Stored, class F = real_of<Value>>
HWY_INLINE index next_match(const Stored* row, index count, index next, index end,
                            words<F> wanted) {
  constexpr index width = lanes<F>;
  const word_tag<F> d;
  const auto matches = [&](index i) HWY_ATTR {
    return words_of<F>(sums_of_parts<F>(load<Value>(row, i))) == wanted;
  };
  while (next + 4 * width <= end &&
         hn::AllFalse(d, hn::Or(hn::Or(matches(next), matches(next + width)),
                                hn::Or(matches(next + 2 * width), matches(next + 3 * width)))))
    next += 4 * width;
  for (; next + width <= end; next += width) {
    if (const index lane = hn::FindFirstTrue(d, matches(next)); lane >= 0) return next + lane;
  }
  if (next >= end) return end;
  const index start = std::min(next, count - width);
  const index lane = hn::FindFirstTrue(
      d, hn::AndNot(hn::FirstN(d, static_cast<std::size_t>(next - start)), matches(start)));
  return lane < 0 ? end : start + lane;
}

/// Gives up on NaN, whose bits vary, on sums of parts that overflow, and on more ties than are
/// worth sorting out.
template <class Value, class Stored, class F = real_of<Value>>
index find_in_run(const Stored* first, index count, index_span extents, const index* strides) {
  constexpr index stretch = 32 * lanes<F>;
  const F highest = is_complex_value<Value> ? format<F>::largest : infinity<F>();
  const index most_ties = 8 + count / 64;
  const batch<Value, Stored> run{first, 1, count, 0};
  const word_tag<F> d;
  words<F> keys[cpu_tuning::small_search / stretch];
  words<F> best = splat_word<F>(0);
  for (index k = 0; k * stretch < count; ++k) {
    keys[k] = largest_words_of(run.part(0, k * stretch, 1, std::min(stretch, count - k * stretch)));
    best = hn::Max(best, keys[k]);
  }
  best = hn::MaxOfLanes(d, best);
  if (!hn::AllFalse(d, best > words_of<F>(splat(highest)))) return not_found<index>;

  const bool in_order = rows_follow_one_another(extents, {strides, extents.size()});
  index earliest = count;
  index ties = 0;
  for (index k = 0; k * stretch < count; ++k) {
    if (hn::AllFalse(d, keys[k] == best)) continue;
    const index end = std::min(count, (k + 1) * stretch);
    for (index place = k * stretch;; ++place) {
      place = next_match<Value>(first, count, place, end, best);
      if (place >= end) break;
      if (in_order) return place;
      if (++ties > most_ties) return not_found<index>;
      earliest = std::min(earliest, logical_index(extents, strides, place));
      if (earliest == 0) return 0;
    }
  }
  return earliest;
}

/// Whether logical order is the order of the view's planes, rows and columns.
bool is_in_order(const small_view& view, index_span extents, const index* strides) {
  index smaller = 0;
  for (std::size_t axis = extents.size(); axis-- != 0;) {
    if (extents[axis] == 1) continue;
    if (strides[axis] <= std::exchange(smaller, strides[axis])) return false;
  }
  return view.row_stride >= view.columns;
}

/// Short rows are searched together with their gaps.
template <class F>
HWY_NOINLINE index find_in_rows(const F* first, const small_view& view, index_span extents,
                                const index* strides) {
  const index period = view.row_stride;
  const index columns = view.columns;
  const bool reads_gaps = view.planes == 1 && period <= cpu_tuning::longest_searched_step;
  const index length = reads_gaps ? (view.rows - 1) * period + columns : columns;
  if (length < lanes<F> || !is_in_order(view, extents, strides)) return not_found<index>;
  const F largest = reduce_small_view<F, F>(first, nullptr, extents, strides, plain_rule::largest);
  if (!(largest >= 0)) return not_found<index>;
  const words<F> wanted = words_of<F>(splat(largest));

  if (reads_gaps) {
    for (index place = 0; (place = next_match<F>(first, length, place, length, wanted)) < length;
         ++place) {
      if (place % period < columns) return place / period * columns + place % period;
    }
    return not_found<index>;
  }
  for (index plane = 0; plane != view.planes; ++plane) {
    for (index r = 0; r != view.rows; ++r) {
      const F* row = first + plane * view.plane_stride + r * period;
      if (const index c = next_match<F>(row, length, 0, length, wanted); c < length)
        return (plane * view.rows + r) * columns + c;
    }
  }
  return not_found<index>;
}

index search_here(const void* first, dtype type, index_span extents, const index* strides) {
  small_view view;
  if (cpu_tuning::must_plan() || !find_runs(extents, strides, view)) return not_found<index>;
  const auto find = [&]<class Value, class Stored>(Value, Stored) HWY_ATTR {
    const auto* data = static_cast<const Stored*>(first);
    if constexpr (std::is_same_v<Value, Stored>) {
      if (view.rows != 1) return find_in_rows(data, view, extents, strides);
    }
    if (view.rows != 1 || view.columns < lanes<float> || view.columns > cpu_tuning::small_search)
      return not_found<index>;
    return find_in_run<Value>(data + view.offset * value_traits<Value>::parts, view.columns,
                              extents, strides);
  };
  switch (type) {
    case dtype::float16: return find(float{}, float16{});
    case dtype::bfloat16: return find(float{}, bfloat16{});
    case dtype::float32: return find(float{}, float{});
    case dtype::float64: return find(double{}, double{});
    case dtype::complex64: return find(complex_pair<float>{}, float{});
    default: return find(complex_pair<double>{}, double{});
  }
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(search_here);

index search_small_view(const void* first, dtype type, index_span extents,
                        const index* strides) noexcept {
  return HWY_DYNAMIC_DISPATCH(search_here)(first, type, extents, strides);
}

}  // namespace sluice::detail
#endif
