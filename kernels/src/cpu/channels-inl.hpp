// Sorts interleaved values, such as the coordinates of points, into a vector for each channel.
#if defined(SLUICE_CPU_CHANNELS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_CHANNELS_INL
#undef SLUICE_CPU_CHANNELS_INL
#else
#define SLUICE_CPU_CHANNELS_INL
#endif

#include "cpu/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Three has no factor in common with the width, so each lane has the channel in just one of three
/// vectors. They are blended, and then put in order.
template <class F, std::size_t Channel>
HWY_INLINE vec<F> one_of_three(const vec<F> (&loaded)[3]) {
  using word = hwy::MakeSigned<F>;
  constexpr auto width = static_cast<std::size_t>(lanes<F>);
  struct tables {
    F holder[width];
    word lane[width];
  };
  static constexpr tables of_channel = [] {
    tables made{};
    for (std::size_t point = 0; point != width; ++point) {
      const std::size_t place = 3 * point + Channel;
      const std::size_t holder = place / width;
      made.holder[place % width] = static_cast<F>(holder);
      made.lane[point] = static_cast<word>(place % width);
    }
    return made;
  }();
  const tag<F> d;
  const vec<F> holder = hn::LoadU(d, of_channel.holder);
  const vec<F> blended =
      hn::IfThenElse(holder == splat(F{0}), loaded[0],
                     hn::IfThenElse(holder == splat(F{1}), loaded[1], loaded[2]));
  return hn::TableLookupLanes(blended, hn::SetTableIndices(d, of_channel.lane));
}

template <class F, std::size_t Count>
  requires(Count >= 2 && Count <= 4)
HWY_INLINE void sort_channels(vec<F> (&loaded)[Count], vec<F> (&channel)[Count]) {
  if constexpr (Count == 2) {
    unzip<F>(loaded[0], loaded[1], channel[0], channel[1]);
  } else if constexpr (Count == 3) {
    channel[0] = one_of_three<F, 0>(loaded);
    channel[1] = one_of_three<F, 1>(loaded);
    channel[2] = one_of_three<F, 2>(loaded);
  } else {
    unzip<F>(loaded[0], loaded[1], loaded[0], loaded[1]);
    unzip<F>(loaded[2], loaded[3], loaded[2], loaded[3]);
    unzip<F>(loaded[0], loaded[2], channel[0], channel[2]);
    unzip<F>(loaded[1], loaded[3], channel[1], channel[3]);
  }
}

template <class F, std::size_t Count>
HWY_INLINE void sort_channels(complex_vec<F> (&loaded)[Count], complex_vec<F> (&channel)[Count]) {
  const auto sort = [&](vec<F> complex_vec<F>::* part) HWY_ATTR {
    vec<F> mixed[Count];
    vec<F> sorted[Count];
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != Count; ++k) mixed[k] = loaded[k].*part;
    sort_channels<F>(mixed, sorted);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != Count; ++k) channel[k].*part = sorted[k];
  };
  sort(&complex_vec<F>::re);
  sort(&complex_vec<F>::im);
}

/// Reads Count vectors' worth of values, from this column of a row on.
template <class Value, class Row, std::size_t Count>
HWY_INLINE void load_channels(Row row, index column, vec_of<Value> (&channel)[Count]) {
  vec_of<Value> loaded[Count];
  HWY_UNROLL(4)
  for (std::size_t k = 0; k != Count; ++k)
    loaded[k] = load<Value>(row, column + static_cast<index>(k) * lanes<real_of<Value>>);
  sort_channels<real_of<Value>>(loaded, channel);
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
