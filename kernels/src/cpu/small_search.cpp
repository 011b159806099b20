// The shortcut for iamax of one run, whatever the order of its axes. It finds the largest magnitude
// in the order of memory, and then the logical index of each element that has it.
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/small_view.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_search.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/fold-inl.hpp"
#include "cpu/math-inl.hpp"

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

template <class F>
HWY_INLINE words<F> largest_keys(const F* first, index count) {
  const auto join = [](words<F> a, words<F> b) HWY_ATTR { return hn::Max(a, b); };
  const auto step = [&](words<F> way, vec<F> x)
                        HWY_ATTR { return join(way, words_of<F>(hn::Abs(x))); };
  return fold<4>(batch<F>{first, 1, count, 0}, F{0}, splat_word<F>(0), step, join);
}

/// Gives up on NaN, whose bits vary, and on more ties than are worth sorting out.
template <class F>
index find_in_run(const F* first, index count, index_span extents, const index* strides) {
  constexpr index width = lanes<F>;
  constexpr index stretch = 32 * width;
  constexpr index most_ties = 8;
  const word_tag<F> d;
  words<F> keys[cpu_tuning::small_search / stretch];
  words<F> best = splat_word<F>(0);
  for (index k = 0; k * stretch < count; ++k) {
    keys[k] = largest_keys(first + k * stretch, std::min(stretch, count - k * stretch));
    best = hn::Max(best, keys[k]);
  }
  best = hn::MaxOfLanes(d, best);
  if (!hn::AllFalse(d, best > words_of<F>(splat(infinity<F>())))) return not_found<index>;

  const bool in_order = rows_follow_one_another(extents, {strides, extents.size()});
  const auto matches = [&](index i)
                           HWY_ATTR { return words_of<F>(hn::Abs(load<F>(first, i))) == best; };
  index earliest = count;
  index ties = 0;
  for (index k = 0; k * stretch < count; ++k) {
    if (hn::AllFalse(d, keys[k] == best)) continue;
    const index end = std::min(count, (k + 1) * stretch);
    for (index next = k * stretch; next < end;) {
      while (next + 4 * width <= end &&
             hn::AllFalse(d, hn::Or(hn::Or(matches(next), matches(next + width)),
                                    hn::Or(matches(next + 2 * width), matches(next + 3 * width)))))
        next += 4 * width;
      const index start = std::min(next, count - width);
      const index lane = hn::FindFirstTrue(
          d, hn::AndNot(hn::FirstN(d, static_cast<std::size_t>(next - start)), matches(start)));
      next = start + (lane < 0 ? width : lane + 1);
      if (lane < 0) continue;
      if (in_order) return start + lane;
      if (++ties > most_ties) return not_found<index>;
      earliest = std::min(earliest, logical_index(extents, strides, start + lane));
    }
  }
  return earliest;
}

template <class F>
HWY_INLINE index find_in_view(const F* first, index_span extents, const index* strides) {
  small_view view;
  if (cpu_tuning::steps == step_choice::two || !find_runs(extents, strides, view) ||
      view.rows != 1 || view.columns < lanes<float> || view.columns > cpu_tuning::small_search)
    return not_found<index>;
  return find_in_run(first + view.offset, view.columns, extents, strides);
}

// Highway 1.0 cannot export a template.
index find_in_floats(const float* first, index_span extents, const index* strides) {
  return find_in_view(first, extents, strides);
}
index find_in_doubles(const double* first, index_span extents, const index* strides) {
  return find_in_view(first, extents, strides);
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(find_in_floats);
HWY_EXPORT(find_in_doubles);

index search_small_view(const float* first, index_span extents, const index* strides) noexcept {
  return HWY_DYNAMIC_DISPATCH(find_in_floats)(first, extents, strides);
}
index search_small_view(const double* first, index_span extents, const index* strides) noexcept {
  return HWY_DYNAMIC_DISPATCH(find_in_doubles)(first, extents, strides);
}

}  // namespace sluice::detail
#endif
