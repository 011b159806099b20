// Feeds a batch to best_index. The best value is found first, and only its index is worked out.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>
#include <sluice/reducers/best_index.hpp>

namespace sluice::detail::gpu {

/// Orders values as their keys are ordered.
template <class Value>
struct ranking {
  using rank = key_for<Value>;

  const best_index<Value>& reducer;

  SLUICE_DEVICE static rank lowest() { return 0; }
  [[nodiscard]] SLUICE_DEVICE rank of(Value x) const { return reducer.term(x); }
  SLUICE_DEVICE static rank higher(rank a, rank b) { return math::max(a, b); }
  [[nodiscard]] SLUICE_DEVICE auto key_of(rank best) const { return reducer.widened(best); }

  /// The test of whether a rank ties with `best`, given that none is higher.
  SLUICE_DEVICE static auto ties_with(rank best) {
    return [best](rank x) { return x == best; };
  }
};

/// Floats are compared as floats, which takes two instructions where a key takes eight.
template <>
struct ranking<float> {
  using rank = float;

  const best_index<float>& reducer;
  u32 keeps = reducer.by_magnitude() ? ~top_bit<u32> : ~0U;
  u32 negates = reducer.seeks_smallest() ? top_bit<u32> : 0;

  SLUICE_DEVICE static rank lowest() { return -infinity<float>(); }
  [[nodiscard]] SLUICE_DEVICE rank of(float x) const {
    return from_bits<float>((to_bits(x) & keeps) ^ negates);
  }
  /// NaN if either is.
  SLUICE_DEVICE static rank higher(rank a, rank b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a < b || is_nan(b) ? b : a;
#endif
  }
  [[nodiscard]] SLUICE_DEVICE u32 key_of(rank best) const {
    return reducer.term(from_bits<float>(to_bits(best) ^ negates));
  }

  /// One comparison serves numbers and NaN alike: only the ties fail to be at or below the next
  /// lower number. That is infinity for NaN, and is itself NaN for -infinity.
  SLUICE_DEVICE static auto ties_with(rank best) {
    const u32 lower = best > 0 ? to_bits(best) - 1 : (to_bits(best) | top_bit<u32>)+1;
    const float bound = is_nan(best) ? infinity<float>() : from_bits<float>(lower);
    return [bound](rank x) { return !(x <= bound); };
  }

 private:
  SLUICE_DEVICE static bool is_nan(rank x) { return !(x >= lowest()); }
};

template <class Value, int Count, class Has, class Indices>
SLUICE_DEVICE void search_batch(const best_index<Value>& reducer,
                                typename best_index<Value>::state& state,
                                const Value (&values)[Count], Has has, const Indices& indices) {
  const ranking<Value> order{reducer};
  typename ranking<Value>::rank ranks[Count];
  auto best = order.lowest();
  SLUICE_UNROLL
  for (int i = 0; i < Count; ++i) {
    ranks[i] = order.of(values[i]);
    if (has(i)) best = order.higher(best, ranks[i]);
  }
  const auto key = order.key_of(best);
  if (key < state.key) return;

  static_assert(Count <= 32);
  const auto is_tie = order.ties_with(best);
  u32 ties = 0;
  SLUICE_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (both_hold(has(i), is_tie(ranks[i]))) ties |= 1U << i;
  }
  // Only the tie with the lowest index in each group can win.
  constexpr u32 group = Indices::group;
  SLUICE_KEEP_LOOP
  while (ties != 0) {
    const auto first = static_cast<u32>(__ffs(static_cast<int>(ties)) - 1);
    const u32 in_group = ties & ((1U << group) - 1) << (first / group * group);
    const auto last = static_cast<u32>(31 - __clz(static_cast<int>(in_group)));
    const u32 place = (indices.step < 0 ? last : first) % group;
    const i64 index = indices.first_of(static_cast<int>(first / group)) + place * indices.step;
    if (either_holds(key > state.key, index < state.index)) state.index = index;
    state.key = key;
    ties = indices.groups_ascend || group == Count ? 0 : ties ^ in_group;
  }
}

}  // namespace sluice::detail::gpu
