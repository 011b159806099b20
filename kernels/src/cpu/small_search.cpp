// The shortcut for iamax of one run, whatever the order of its axes, and of rows that are in order.
// It finds the largest magnitude, and then the logical index of the first element that has it.
#include <sluice/cpu/shortcuts.hpp>

#include "cpu/small_view.hpp"
#include "cpu/tuning.hpp"
#include "host_state.hpp"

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

/// Gives up on more ties than are worth sorting out.
template <class Value, class Stored, class F = real_of<Value>>
index find_in_run(const Stored* first, index count, index_span extents, const index* strides) {
  constexpr index stretch = 32 * lanes<F>;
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
  if (!hn::AllFalse(d, best > words_of<F>(splat(highest_ranked<Value>)))) return not_found<index>;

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

/// For rows too short for a vector. Each element has a load of its own, and only the stretch of
/// rows that holds the best is read again.
template <class Value, class F = real_of<Value>>
HWY_NOINLINE index find_one_by_one([[maybe_unused]] const F* first,
                                   [[maybe_unused]] const small_view& view) {
#if HWY_TARGET != HWY_SCALAR
  constexpr index parts = value_traits<Value>::parts;
  const index stretch = view.rows > 2048 ? 256 : 32;
  constexpr index together = lanes<F> >= 2 * parts ? 2 : 1;
  const index step = view.row_stride * parts;
  const hn::CappedTag<F, together * parts> d;
  const hn::RebindToSigned<decltype(d)> of_keys;
  const auto keys_at = [&](const F* element, [[maybe_unused]] index apart) HWY_ATTR {
    const hn::CappedTag<F, parts> one;
    hn::Vec<decltype(d)> x;
    if constexpr (together == 1) {
      x = hn::Abs(hn::LoadU(one, element));
    } else {
      x = hn::Abs(hn::Combine(d, hn::LoadU(one, element + apart), hn::LoadU(one, element)));
    }
    if constexpr (parts == 2) x = x + hn::Reverse2(d, x);
    return hn::BitCast(of_keys, x);
  };
  hwy::MakeSigned<F> best = -1;
  index top_of_best = 0;
  for (index top = 0; top < view.rows; top += stretch) {
    const index rows = std::min(stretch, view.rows - top);
    auto even = hn::Zero(of_keys);
    auto odd = even;
    for (index c = 0; c != view.columns; ++c) {
      const F* column = first + top * step + c * parts;
      index r = 0;
      HWY_UNROLL(2)
      for (; r + 2 * together <= rows; r += 2 * together) {
        even = hn::Max(even, keys_at(column + r * step, step));
        odd = hn::Max(odd, keys_at(column + (r + together) * step, step));
      }
      for (; r != rows; ++r) even = hn::Max(even, keys_at(column + r * step, 0));
    }
    const auto key = hn::GetLane(hn::MaxOfLanes(of_keys, hn::Max(even, odd)));
    top_of_best = key > best ? top : top_of_best;
    best = std::max(best, key);
  }
  if (best > std::bit_cast<decltype(best)>(highest_ranked<Value>)) return not_found<index>;
  for (index r = top_of_best; r != view.rows; ++r) {
    for (index c = 0; c != view.columns; ++c) {
      if (hn::GetLane(keys_at(first + r * step + c * parts, 0)) == best)
        return r * view.columns + c;
    }
  }
#endif
  return not_found<index>;
}

/// Rows of reals that are close together are searched with their gaps.
template <class F>
HWY_NOINLINE index find_among_gaps(const F* first, const small_view& view, index_span extents,
                                   const index* strides) {
  const index period = view.row_stride;
  const index length = (view.rows - 1) * period + view.columns;
  const F largest = reduce_small_view<F, F>(first, nullptr, extents, strides, plain_rule::largest);
  if (!(largest >= 0)) return not_found<index>;
  const words<F> wanted = words_of<F>(splat(largest));
  for (index place = 0; (place = next_match<F>(first, length, place, length, wanted)) < length;
       ++place) {
    if (place % period < view.columns) return place / period * view.columns + place % period;
  }
  return not_found<index>;
}

/// Each row has a vector's worth of places at least.
template <class Value, class Stored, class F = real_of<Value>>
HWY_NOINLINE index find_in_long_rows(const Stored* first, const small_view& view,
                                     index_span extents, const index* strides) {
  const index length = view.columns;
  const auto plane_at = [&](index plane) {
    return batch<Value, Stored>{first + plane * view.plane_stride * value_traits<Value>::parts,
                                view.rows, length, view.row_stride};
  };
  F largest = 0;
  if constexpr (std::is_same_v<Value, Stored>) {
    largest = reduce_small_view<F, F>(first, nullptr, extents, strides, plain_rule::largest);
  } else {
    if (view.size() > cpu_tuning::small_block) return not_found<index>;
    words<F> best = splat_word<F>(0);
    for (index plane = 0; plane != view.planes; ++plane)
      best = hn::Max(best, largest_words_of(plane_at(plane)));
    largest = std::bit_cast<F>(hn::GetLane(hn::MaxOfLanes(word_tag<F>{}, best)));
  }
  if (!(largest >= 0 && largest <= highest_ranked<Value>)) return not_found<index>;
  const words<F> wanted = words_of<F>(splat(largest));
  for (index plane = 0; plane != view.planes; ++plane) {
    for (index r = 0; r != view.rows; ++r) {
      const index c = next_match<Value>(plane_at(plane).row(r), length, 0, length, wanted);
      if (c < length) return (plane * view.rows + r) * length + c;
    }
  }
  return not_found<index>;
}

template <class Value, class Stored, class F = real_of<Value>>
HWY_INLINE index find_in_rows(const Stored* first, const small_view& view, index_span extents,
                              const index* strides) {
  if (view.size() > cpu_tuning::small_search || !is_in_order(view, extents, strides))
    return not_found<index>;
  const index period = view.row_stride;
  const bool are_close = view.planes == 1 && period <= cpu_tuning::longest_searched_step;
  if constexpr (std::is_same_v<Value, Stored>) {
    // A vector must hold two of the view's elements to be worth its load.
    if (may_read_gaps && are_close && 2 * period <= lanes<F> * view.columns &&
        (view.rows - 1) * period >= lanes<F>)
      return find_among_gaps(first, view, extents, strides);
  }
  if (view.columns >= lanes<F>) return find_in_long_rows<Value>(first, view, extents, strides);
  if constexpr (!half_precision<Stored>) {
    // The driver packs those with few loads, if vectors are wide.
    const bool packs_well = are_close && lanes<F> > 8 && view.size() > 4 * lanes<F>;
    if (view.planes == 1 && view.columns <= cpu_tuning::longest_picked_row && !packs_well)
      return find_one_by_one<Value>(first, view);
  }
  return not_found<index>;
}

index search_here(const void* first, dtype type, index_span extents, const index* strides) {
  small_view view;
  if (cpu_tuning::must_plan() || !find_runs(extents, strides, view)) return not_found<index>;
  const auto find = [&]<class Value, class Stored>(Value, Stored) HWY_ATTR {
    // Floats and doubles are compared as integers.
    if (!std::is_same_v<Value, Stored> && traps_are_on()) return not_found<index>;
    const auto* data = static_cast<const Stored*>(first);
    if (view.rows != 1) return find_in_rows<Value>(data, view, extents, strides);
    if (view.columns < lanes<float> || view.columns > cpu_tuning::small_search)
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
