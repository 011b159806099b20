// Readers fetch values from memory and widen them, a vector at a time. They do not know what is
// computed. Columns count values from where a reader points.
#if defined(SLUICE_CPU_READERS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_READERS_INL
#undef SLUICE_CPU_READERS_INL
#else
#define SLUICE_CPU_READERS_INL
#endif

#include "cpu/loops/series.hpp"
#include "cpu/simd/channels-inl.hpp"
#include "cpu/simd/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// The lowest `count` bits, for a count from 0 to Most.
template <index Most>
HWY_INLINE std::uint64_t low_bits(index count) {
  if constexpr (Most < 64) return (std::uint64_t{1} << count) - 1;
  return count == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// One array. Floats may be stored as halves.
template <class Value, class Stored = real_of<Value>>
struct array_reader {
  using value = Value;
  using real = real_of<Value>;
  using mask = simd_mask<sizeof(real)>;
  static constexpr index width = lanes<real>;
  static constexpr index parts = value_traits<Value>::parts;
  /// Two bfloat16s in a word are widened with no shuffle, which doubles their speed.
  static constexpr bool keeps_order = !is_same<Stored, bfloat16> || width == 1;

  const Stored* first;

  static HWY_INLINE array_reader at(const operand_data& data, std::size_t operand = 0) {
    return {reinterpret_cast<const Stored*>(data[operand])};
  }
  [[nodiscard]] HWY_INLINE array_reader moved(const operand_strides& by, index times,
                                              std::size_t operand = 0) const {
    return {first + by[operand] * times * parts};
  }

  /// How many values it is past an address from which whole vectors cross no cache line.
  [[nodiscard]] HWY_INLINE index misalignment() const {
    return static_cast<index>(std::bit_cast<std::uintptr_t>(first) / (parts * sizeof(Stored))) &
           (width - 1);
  }
  HWY_INLINE void prefetch(index column) const { __builtin_prefetch(first + column * parts); }

  [[nodiscard]] HWY_INLINE Value get(index column) const {
    if constexpr (parts == 2) {
      return {first[2 * column], first[2 * column + 1]};
    } else {
      return static_cast<Value>(first[column]);
    }
  }

  [[nodiscard]] HWY_INLINE simd_of<Value> load(index column) const {
    const auto loaded = HWY_NAMESPACE::load<Value>(first, column);
    if constexpr (parts == 2) {
      return {simd<real>(loaded.re), simd<real>(loaded.im)};
    } else {
      return simd<real>(in_register(loaded));
    }
  }

  /// Two vectors' worth, for a caller that does not mind which lane a value is in.
  HWY_INLINE void load_two(index column, simd_of<Value> (&to)[2]) const {
    if constexpr (keeps_order) {
      to[0] = load(column);
      to[1] = load(column + width);
    } else {
      const tag<u32> words;
      const auto both = hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(first + column));
      to[0].raw = hn::BitCast(tag<float>{}, hn::ShiftLeft<16>(both));
      to[1].raw = hn::BitCast(tag<float>{}, hn::And(both, hn::Set(words, ~0xffffU)));
    }
  }

  /// Lanes `from` up to `to`, with zeros in the others, whose memory is not touched. Without
  /// masked loads, `from` must be 0.
  [[nodiscard]] HWY_INLINE simd_of<Value> load_lanes(index column, index from, index to) const {
    if constexpr (!has_masked_loads) {
      const auto copy = padded_copy<width * parts>(first + column * parts, to * parts, Stored{});
      return array_reader{copy.data()}.load(0);
    } else if constexpr (half_precision<Stored>) {
      return simd<float>(
          load_some_halves(first + column, low_bits<width>(to) & ~low_bits<width>(from)));
    } else {
      const std::uint64_t wanted =
          low_bits<width * parts>(to * parts) & ~low_bits<width * parts>(from * parts);
      const auto* start = reinterpret_cast<const lane_type<real>*>(first + column * parts);
      const auto load_vector = [&](index k) HWY_ATTR {
        const mask own = mask::of_bits(wanted >> k * (width % 64));
        return hn::MaskedLoad(hn::RebindMask(tag<real>{}, own.raw), tag<real>{}, start + k * width);
      };
      if constexpr (parts == 2) {
        complex_pair<simd<real>> z;
        unzip<real>(load_vector(0), load_vector(1), z.re.raw, z.im.raw);
        return z;
      } else {
        return simd<real>(load_vector(0));
      }
    }
  }

  /// Reads a vector's worth of rows that have Count values each, into a vector for each column.
  template <std::size_t Count>
  HWY_INLINE void load_rows(index row, simd<real> (&columns)[Count]) const {
    vec<real> sorted[Count];
    load_channels<real>(first, row * index{Count}, sorted);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != Count; ++k) columns[k].raw = sorted[k];
  }
};

/// Two arrays: their difference, or else a value of each.
template <class One, bool Subtracts>
struct pair_reader {
  using value = if_else<Subtracts, typename One::value, operand_pair<typename One::value>>;
  using real = typename One::real;
  using mask = typename One::mask;
  static constexpr index width = One::width;
  static constexpr bool keeps_order = One::keeps_order;

  One x;
  One y;

  static HWY_INLINE pair_reader at(const operand_data& data) {
    return {One::at(data, 0), One::at(data, 1)};
  }
  [[nodiscard]] HWY_INLINE pair_reader moved(const operand_strides& by, index times) const {
    return {x.moved(by, times, 0), y.moved(by, times, 1)};
  }
  [[nodiscard]] HWY_INLINE index misalignment() const { return x.misalignment(); }
  HWY_INLINE void prefetch(index column) const {
    x.prefetch(column);
    y.prefetch(column);
  }

  [[nodiscard]] HWY_INLINE value get(index column) const {
    return combined(x.get(column), y.get(column));
  }
  [[nodiscard]] HWY_INLINE simd_of<value> load(index column) const {
    return combined(x.load(column), y.load(column));
  }
  HWY_INLINE void load_two(index column, simd_of<value> (&to)[2]) const {
    simd_of<typename One::value> own[2];
    simd_of<typename One::value> other[2];
    x.load_two(column, own);
    y.load_two(column, other);
    to[0] = combined(own[0], other[0]);
    to[1] = combined(own[1], other[1]);
  }
  [[nodiscard]] HWY_INLINE simd_of<value> load_lanes(index column, index from, index to) const {
    return combined(x.load_lanes(column, from, to), y.load_lanes(column, from, to));
  }
  template <std::size_t Count>
  HWY_INLINE void load_rows(index row, simd<real> (&columns)[Count]) const {
    // Subtracting first halves the shuffles.
    vec<real> mixed[Count];
    vec<real> sorted[Count];
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != Count; ++k)
      mixed[k] = load(row * index{Count} + static_cast<index>(k) * width).raw;
    sort_channels<real>(mixed, sorted);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k != Count; ++k) columns[k].raw = sorted[k];
  }

 private:
  template <class T>
  static HWY_INLINE auto combined(T a, T b) {
    if constexpr (Subtracts) {
      return a - b;
    } else {
      return operand_pair<T>{a, b};
    }
  }
};

/// Some lanes of a vector. The others are zeros.
template <class Reader>
struct partial_vector {
  simd_of<typename Reader::value> values;
  std::uint64_t wanted;  ///< a bit for each of those lanes
  index column;          ///< of lane 0
};

/// The values from `column` up to `end`, or a vector's worth if there are more.
template <class Reader>
HWY_INLINE partial_vector<Reader> load_rest(const Reader& reader, index column, index end) {
  constexpr index width = Reader::width;
  const index count = std::min(width, end - column);
  if (has_masked_loads || HWY_UNLIKELY(end < width))
    return {reader.load_lanes(column, 0, count), low_bits<width>(count), column};
  const std::uint64_t wanted = low_bits<width>(count) << (width - count);
  const index start = column + count - width;
  return {only_lanes(Reader::mask::of_bits(wanted), reader.load(start)), wanted, start};
}

/// The reader of a reducer's values when they are stored in this way.
template <class Value, storage_kind Kind>
struct reader_choice {
  using stored = if_else<Kind.half == narrowing::to_float16, float16,
                         if_else<Kind.half == narrowing::to_bfloat16, bfloat16, real_of<Value>>>;
  using one = array_reader<Value, stored>;
  using type = if_else<Kind.subtracts, pair_reader<one, true>, one>;
};
template <class Value, storage_kind Kind>
struct reader_choice<operand_pair<Value>, Kind> {
  using type = pair_reader<typename reader_choice<Value, Kind>::one, false>;
};

template <class Value, storage_kind Kind = storage_kind{}>
using reader_for = typename reader_choice<Value, Kind>::type;

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
