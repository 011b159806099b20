// Sorts interleaved values, such as the coordinates of points, into a vector for each channel.
#if defined(SLUICE_CPU_CHANNELS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_CHANNELS_INL
#undef SLUICE_CPU_CHANNELS_INL
#else
#define SLUICE_CPU_CHANNELS_INL
#endif

#include "cpu/simd/memory-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Whether a shuffle across the halves of a vector costs several within them.
inline constexpr bool has_slow_halves = HWY_TARGET == HWY_AVX2;

/// Three has no factor in common with the width, so each lane has the channel in just one of three
/// vectors. They are blended, and then put in order. Slow halves each count as a vector.
template <class F, std::size_t Channel>
HWY_INLINE vec<F> one_of_three(const vec<F> (&loaded)[3]) {
  using word = hwy::MakeSigned<F>;
  constexpr auto count = static_cast<std::size_t>(lanes<F>);
  constexpr std::size_t width = has_slow_halves ? count / 2 : count;
  struct tables {
    F holder[count];
    word lane[count];
    std::uint8_t byte[count * sizeof(F)];
  };
  static constexpr tables of_channel = [] {
    tables made{};
    for (std::size_t point = 0; point != count; ++point) {
      const std::size_t place = 3 * (point % width) + Channel;
      const std::size_t holder = place / width;
      made.holder[point / width * width + place % width] = static_cast<F>(holder);
      made.lane[point] = static_cast<word>(place % width);
      for (std::size_t k = 0; k != sizeof(F); ++k)
        made.byte[point * sizeof(F) + k] = static_cast<std::uint8_t>(place % width * sizeof(F) + k);
    }
    return made;
  }();
  const tag<F> d;
  const vec<F> holder = hn::LoadU(d, of_channel.holder);
  const vec<F> blended =
      hn::IfThenElse(holder == splat(F{0}), loaded[0],
                     hn::IfThenElse(holder == splat(F{1}), loaded[1], loaded[2]));
  if constexpr (has_slow_halves) {
    const hn::Repartition<std::uint8_t, tag<F>> bytes;
    return hn::BitCast(
        d, hn::TableLookupBytes(hn::BitCast(bytes, blended), hn::LoadU(bytes, of_channel.byte)));
  } else {
    return hn::TableLookupLanes(blended, hn::SetTableIndices(d, of_channel.lane));
  }
}

/// Puts the first three of the six halves in the lower halves, and the others in the upper.
template <class F>
HWY_INLINE void deal_halves([[maybe_unused]] vec<F> (&loaded)[3]) {
#if HWY_TARGET != HWY_SCALAR
  const tag<F> d;
  const vec<F> middle = hn::ConcatLowerUpper(d, loaded[2], loaded[0]);
  loaded[0] = hn::ConcatUpperLower(d, loaded[1], loaded[0]);
  loaded[2] = hn::ConcatUpperLower(d, loaded[2], loaded[1]);
  loaded[1] = middle;
#endif
}

template <class F, std::size_t Count>
  requires(Count >= 2 && Count <= 4)
HWY_INLINE void sort_channels(vec<F> (&loaded)[Count], vec<F> (&channel)[Count]) {
  if constexpr (Count == 2) {
    unzip<F>(loaded[0], loaded[1], channel[0], channel[1]);
  } else if constexpr (Count == 3) {
    if constexpr (has_slow_halves) deal_halves<F>(loaded);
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
