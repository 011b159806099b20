// Two views can share a byte only if both touch its address, and so its remainder by any period.
// Views that interleave are therefore divided again and again, as a k-d tree divides boxes: by
// address, or by the remainder of one of their strides.
#include "disjoint.hpp"

#include <algorithm>
#include <vector>

namespace sluice::detail {
namespace {

using byte_number = __int128_t;

/// From the lowest byte of a view to just past its highest.
struct reach {
  byte_number first;
  byte_number end;
  const placed_layout* view;
};

using reaches = std::vector<reach>;

/// A view's stride in bytes, or 0 along an axis that does not move.
index period_of(const placed_layout& x, std::size_t axis) {
  return x.extents[axis] > 1 ? std::abs(x.strides[axis]) * static_cast<index>(x.element_size) : 0;
}

/// The remainders that a view may touch, counted from `origin`. They can run past the period, and
/// go on from 0.
reach remainders_of(const reach& whole, byte_number origin, index period) {
  if (period == 0) return whole;
  const placed_layout& x = *whole.view;
  auto width = static_cast<index>(x.element_size);
  for (std::size_t axis = 0; axis != x.extents.size(); ++axis)
    width += (x.extents[axis] - 1) * (period_of(x, axis) % period);
  const byte_number first = (whole.first - origin) % period;
  return {first, first + width, whole.view};
}

/// A view may be on both sides. Each keeps its order.
struct sides {
  reaches low;
  reaches high;

  [[nodiscard]] std::size_t pairs() const {
    return low.size() * low.size() + high.size() * high.size();
  }
};

sides sides_of(const reaches& all, byte_number origin, index period) {
  reaches parts(all.size());
  std::ranges::transform(all, parts.begin(),
                         [&](const reach& r) { return remainders_of(r, origin, period); });
  reaches ranked = parts;
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::ranges::nth_element(ranked, middle, {}, &reach::first);
  // Where half of them start together, the cut goes just past those.
  const bool has_lower =
      std::any_of(ranked.begin(), middle, [&](const reach& r) { return r.first < middle->first; });
  const byte_number cut = has_lower ? middle->first : middle->end;
  sides both;
  for (std::size_t i = 0; i != all.size(); ++i) {
    if (parts[i].first < cut || (period != 0 && parts[i].end > period)) both.low.push_back(all[i]);
    if (parts[i].end > cut) both.high.push_back(all[i]);
  }
  return both;
}

class searcher {
 public:
  explicit searcher(std::span<const placed_layout> views) : views_(views) {}

  /// `all` is in the order of addresses. Remainders count from the start of the views that first
  /// met, which is likely to be their array's corner.
  void search(const reaches& all, std::optional<byte_number> origin = {}) {
    for (auto first = all.begin(); first != all.end() && !found.views;) {
      auto last = first + 1;
      for (byte_number end = first->end; last != all.end() && last->first < end; ++last)
        end = std::max(end, last->end);
      if (last - first <= few || !search_sides({first, last}, origin.value_or(first->first)))
        compare({first, last});
      first = last;
    }
  }

  overlap_search found;

 private:
  static constexpr index few = 8;

  /// Returns false if no division leaves clearly fewer pairs.
  bool search_sides(const reaches& all, byte_number origin) {
    const std::size_t pairs = all.size() * all.size();
    std::vector<index> periods{0};
    for (std::size_t sample = 0; sample != 5; ++sample) {
      const placed_layout& x = *all[(all.size() - 1) * sample / 4].view;
      for (std::size_t axis = 0; axis != x.extents.size(); ++axis) {
        if (std::ranges::count(periods, period_of(x, axis)) == 0)
          periods.push_back(period_of(x, axis));
      }
    }
    std::optional<sides> best;
    for (const index period : periods) {
      sides next = sides_of(all, origin, period);
      found.steps += std::ssize(all);
      if (next.pairs() < (best ? best->pairs() : pairs - pairs / 16)) best = std::move(next);
    }
    if (!best) return false;
    search(best->low, origin);
    search(best->high, origin);
    return true;
  }

  void compare(std::span<const reach> all) {
    for (auto a = all.begin(); a != all.end(); ++a) {
      for (auto b = a + 1; b != all.end() && b->first < a->end; ++b) {
        ++found.steps;
        if (!share_bytes(*a->view, *b->view)) continue;
        const auto [low, high] = std::minmax(a->view, b->view);
        found.views.emplace(low - views_.data(), high - views_.data());
        return;
      }
    }
  }

  std::span<const placed_layout> views_;
};

}  // namespace

overlap_search find_overlap(std::span<const placed_layout> views) {
  reaches all;
  for (const placed_layout& x : views) {
    const byte_span span = bytes_spanned(x.extents, {x.strides, x.extents.size()}, x.element_size);
    // Regions are set so far apart that no reaches meet.
    const byte_number start =
        (byte_number{reinterpret_cast<std::uintptr_t>(x.first.region) / 8} << 66U) + x.first.byte;
    if (span.end != 0) all.push_back({start + span.first, start + span.end, &x});
  }
  std::ranges::sort(all, {}, [](const reach& r) { return std::pair(r.first, r.view); });
  searcher own(views);
  own.search(all);
  return own.found;
}

}  // namespace sluice::detail
