// A batch of values in memory, and how vectors are loaded from it.
#if defined(SLUICE_CPU_BATCH_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_BATCH_INL
#undef SLUICE_CPU_BATCH_INL
#else
#define SLUICE_CPU_BATCH_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <sluice/arrays/elements.hpp>
#include <sluice/arrays/spaces.hpp>
#include <sluice/reducers/values.hpp>

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class F>
using tag = hn::ScalableTag<F>;
template <class F>
using vec = hn::Vec<tag<F>>;
template <class F>
inline constexpr index lanes = static_cast<index>(hn::MaxLanes(tag<F>{}));

template <class F>
HWY_INLINE vec<F> splat(F x) {
  return hn::Set(tag<F>{}, x);
}

template <class F>
struct complex_vec {
  vec<F> re;
  vec<F> im;
};

template <class F>
HWY_INLINE complex_vec<F> operator+(complex_vec<F> a, complex_vec<F> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class F>
HWY_INLINE complex_vec<F> operator-(complex_vec<F> a, complex_vec<F> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Value, class F = real_of<Value>>
using vec_of = if_else<is_complex_value<Value>, complex_vec<F>, vec<F>>;

/// `padding` in the lanes of the mask, and x in the others.
template <class F>
HWY_INLINE vec<F> padded(hn::Mask<tag<F>> mask, F padding, vec<F> x) {
  return hn::IfThenElse(mask, splat(padding), x);
}
template <class F>
HWY_INLINE complex_vec<F> padded(hn::Mask<tag<F>> mask, F padding, complex_vec<F> z) {
  return {padded(mask, padding, z.re), padded(mask, padding, z.im)};
}

enum class pairing : std::uint8_t { minus, times };

/// Marks values that are still to be combined with those of a second array.
template <class Stored, pairing How>
struct paired {
  Stored own;
};

template <class Stored>
using difference_of = paired<Stored, pairing::minus>;
/// Only for sums of real values.
template <class Stored>
using product_of = paired<Stored, pairing::times>;

template <class Stored>
inline constexpr bool is_paired = requires(Stored x) { x.own; };

template <class Stored, pairing How>
struct paired_row {
  const Stored* first;
  const Stored* second;
};

template <class Stored, pairing How>
HWY_INLINE paired_row<Stored, How> row_of(const paired<Stored, How>* first,
                                          const paired<Stored, How>* second) {
  return {&first->own, &second->own};
}

template <pairing How, class T>
HWY_INLINE T combined(T first, T second) {
  if constexpr (How == pairing::minus) {
    return first - second;
  } else {
    return first * second;
  }
}

/// Rows of consecutive values. Lengths and strides count values. Floats may be stored as halves.
template <class Value, class Stored = real_of<Value>>
struct batch {
  const Stored* data;
  index rows;
  index columns;
  index row_stride;
  const Stored* second = nullptr;
  index second_stride = 0;
  /// Whether the rows are streams, to be read side by side. They then hold whole sweeps.
  bool in_step = false;

  static constexpr index parts = value_traits<Value>::parts;

  /// From this row and column on.
  [[nodiscard]] HWY_INLINE batch part(index r, index c, index height, index width) const {
    return {data + (r * row_stride + c) * parts,
            height,
            width,
            row_stride,
            is_paired<Stored> ? second + (r * second_stride + c) * parts : nullptr,
            second_stride};
  }

  /// With each complex value as two real ones.
  [[nodiscard]] HWY_INLINE batch<real_of<Value>, Stored> as_reals() const {
    return {data,   rows, parts * columns, parts * row_stride, second, parts * second_stride,
            in_step};
  }

  HWY_INLINE void move(index places) {
    data += places * parts;
    if constexpr (is_paired<Stored>) second += places * parts;
  }

  [[nodiscard]] HWY_INLINE auto row(index r) const {
    const Stored* first = data + r * row_stride * parts;
    if constexpr (is_paired<Stored>) {
      return row_of(first, second + r * second_stride * parts);
    } else {
      return first;
    }
  }
};

/// Calls `use` for the type that values are stored as: Usual, or with Halves perhaps one of those.
template <class Usual, bool Halves, class Use>
HWY_INLINE auto with_stored_type(dtype type, Use use) {
  if constexpr (Halves) {
    if (type == dtype::float16) return use.template operator()<float16>();
    if (type == dtype::bfloat16) return use.template operator()<bfloat16>();
  }
  return use.template operator()<Usual>();
}

/// g++ would load a vector again for each use, and copy an integer accumulator in each step.
template <class Vec>
HWY_INLINE Vec in_register(Vec x) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !HWY_COMPILER_CLANG
  asm("" : "+v"(x.raw));
#endif
  return x;
}

/// The even lanes of `first` and then those of `second`; and the same of the odd ones.
template <class F>
HWY_INLINE void unzip(vec<F> first, vec<F> second, vec<F>& even, vec<F>& odd) {
#if HWY_TARGET == HWY_SCALAR
  even = first;
  odd = second;
#else
  even = hn::ConcatEven(tag<F>{}, second, first);
  odd = hn::ConcatOdd(tag<F>{}, second, first);
#endif
}

/// Each is the upper half of its lane.
HWY_INLINE hn::Vec<hn::RebindToSigned<tag<float>>> load_raised(const std::uint16_t* first) {
  const hn::RebindToSigned<tag<float>> words;
#if HWY_TARGET == HWY_AVX2
  // One shuffle, where widening and shifting would be two or three steps.
  alignas(32) static constexpr std::array<u32, 8> places{0x0100'8080, 0x0302'8080, 0x0504'8080,
                                                         0x0706'8080, 0x0908'8080, 0x0b0a'8080,
                                                         0x0d0c'8080, 0x0f0e'8080};
  const hn::Repartition<std::uint16_t, tag<float>> halves;
  const auto order = hn::Load(hn::RebindToUnsigned<tag<float>>{}, places.data());
  return hn::BitCast(words, hn::TableLookupBytesOr0(hn::LoadDup128(halves, first), order));
#else
  const hn::Rebind<std::uint16_t, tag<float>> halves;
  return hn::ShiftLeft<16>(hn::PromoteTo(words, hn::LoadU(halves, first)));
#endif
}

template <half_precision Half>
HWY_INLINE vec<float> load_halves(const Half* first) {
  const tag<float> d;
  // Before AVX2, Highway's conversion turns infinity and NaN into finite values.
  if constexpr (std::is_same_v<Half, float16> && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) {
    const hn::Rebind<hwy::float16_t, tag<float>> halves;
    return hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(first)));
  } else {
    const hn::RebindToSigned<tag<float>> words;
    const auto raised = load_raised(reinterpret_cast<const std::uint16_t*>(first));
    if constexpr (std::is_same_v<Half, bfloat16>) return hn::BitCast(d, raised);
    // As widen_float16 does. The shift keeps the sign, and the mask clears its copies.
    const vec<float> moved =
        hn::BitCast(d, hn::AndNot(hn::Set(words, 0x70000000), hn::ShiftRight<3>(raised)));
    const vec<float> scaled = moved * splat(0x1p112F);
    return hn::IfThenElse(hn::Abs(scaled) < splat(0x1p16F), scaled,
                          hn::Or(moved, splat(infinity<float>())));
  }
}

template <class Value, class Stored>
HWY_INLINE auto load(const Stored* row, index column) {
  const tag<real_of<Value>> d;
  if constexpr (half_precision<Stored>) {
    return load_halves(row + column);
  } else if constexpr (value_traits<Value>::parts == 1) {
    return hn::LoadU(d, row + column);
  } else {
    using F = real_of<Value>;
    complex_vec<F> z{};
    unzip<F>(in_register(hn::LoadU(d, row + 2 * column)),
             in_register(hn::LoadU(d, row + 2 * column + lanes<F>)), z.re, z.im);
    return z;
  }
}

template <class Value, class Stored, pairing How>
HWY_INLINE auto load(paired_row<Stored, How> row, index column) {
  return combined<How>(load<Value>(row.first, column), load<Value>(row.second, column));
}

/// Vector number `i` from `column` on, for a caller that takes them in twos and does not mind which
/// lane of the two a value is in.
template <class Value, class Stored>
HWY_INLINE auto load_unsorted(const Stored* row, index column, index i) {
  constexpr index width = lanes<real_of<Value>>;
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<Stored, bfloat16>) {
    const hn::RebindToUnsigned<tag<float>> words;
    const auto* first = reinterpret_cast<const std::uint16_t*>(row + column + i / 2 * 2 * width);
    const auto both =
        hn::BitCast(words, hn::LoadU(hn::Repartition<std::uint16_t, tag<float>>{}, first));
    return hn::BitCast(tag<float>{}, i % 2 == 0 ? hn::ShiftLeft<16>(both)
                                                : hn::And(both, hn::Set(words, ~0xffffU)));
  }
#endif
  return load<Value>(row, column + i * width);
}

template <class Value, class Stored, pairing How>
HWY_INLINE auto load_unsorted(paired_row<Stored, How> row, index column, index i) {
  return combined<How>(load_unsorted<Value>(row.first, column, i),
                       load_unsorted<Value>(row.second, column, i));
}

/// Whether load_lanes exists for such values.
template <class Value, class Row>
inline constexpr bool has_masked_loads =
    !HWY_MEM_OPS_MIGHT_FAULT && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 &&
    std::is_floating_point_v<Value> &&
    (std::is_same_v<Row, const Value*> || std::is_same_v<Row, paired_row<Value, pairing::minus>> ||
     std::is_same_v<Row, paired_row<Value, pairing::times>>);

/// The other lanes are padding, and their memory is not touched.
template <class F>
HWY_INLINE vec<F> load_lanes(const F* row, index column, hn::Mask<tag<F>> wanted, F padding) {
  const vec<F> loaded = hn::MaskedLoad(wanted, tag<F>{}, row + column);
  return padding == 0 ? loaded : hn::IfThenElse(wanted, loaded, splat(padding));
}

template <class F, pairing How>
HWY_INLINE vec<F> load_lanes(paired_row<F, How> row, index column, hn::Mask<tag<F>> wanted,
                             F padding) {
  return combined<How>(load_lanes(row.first, column, wanted, padding),
                       load_lanes(row.second, column, wanted, F{0}));
}

template <class F>
HWY_INLINE auto first_lanes(index count) {
  return hn::FirstN(tag<F>{}, static_cast<std::size_t>(count));
}

/// The count is from 0 to a vector's worth. Before AVX-512, a mask is quicker to load than to make.
template <class F>
HWY_INLINE auto all_but_last(index count) {
  if constexpr (has_masked_loads<F, const F*> || lanes<F> == 1) {
    return first_lanes<F>(lanes<F> - count);
  } else {
    alignas(64) static constexpr auto window = [] {
      std::array<hwy::MakeSigned<F>, 2 * lanes<F>> words{};
      std::fill_n(words.begin(), lanes<F>, -1);
      return words;
    }();
    const hn::RebindToSigned<tag<F>> d;
    return hn::MaskFromVec(hn::BitCast(tag<F>{}, hn::LoadU(d, window.data() + count)));
  }
}

/// Aligned, because clang 19 may give an aligned local array the place of a returned one, and still
/// use aligned instructions on it.
template <class T, std::size_t Length>
struct alignas(64) aligned_array : std::array<T, Length> {};

template <std::size_t Length, class Stored, pairing How, class F>
HWY_NOINLINE aligned_array<F, Length> padded_copy(paired_row<Stored, How> row, index count,
                                                  F padding) {
  aligned_array<F, Length> copy;
  copy.fill(padding);
  for (index i = 0; i != count; ++i)
    copy[static_cast<std::size_t>(i)] = combined<How>(F{row.first[i]}, F{row.second[i]});
  return copy;
}

template <std::size_t Length, class Stored, class F>
HWY_NOINLINE aligned_array<Stored, Length> padded_copy(const Stored* first, index count,
                                                       F padding) {
  aligned_array<Stored, Length> copy;
  copy.fill(padding);
  const void* from = first;  // which may be aligned only as a complex float is
  std::memcpy(copy.data(), from, static_cast<std::size_t>(count) * sizeof(Stored));
  return copy;
}

/// The last `count` values of a row, fewer than a vector's worth, with padding in the other lanes.
template <class Value, class Row, class F = real_of<Value>>
HWY_INLINE auto load_rest(Row row, index columns, index count, F padding) {
  constexpr index parts = value_traits<Value>::parts;
  if (HWY_UNLIKELY(columns < lanes<F>)) {
    if constexpr (has_masked_loads<Value, Row>) {
      return load_lanes(row, 0, first_lanes<F>(count), padding);
    } else {
      return load<Value>(padded_copy<lanes<F> * parts>(row, count * parts, padding).data(), 0);
    }
  }
  return padded(all_but_last<F>(count), padding, load<Value>(row, columns - lanes<F>));
}

/// A row that has a vector's worth of values at most.
template <class Value, class Row, class F = real_of<Value>>
HWY_INLINE auto load_at_most(Row row, index columns, F padding) {
  return columns == lanes<F> ? load<Value>(row, 0)
                             : load_rest<Value>(row, columns, columns, padding);
}

/// Stores the first `count` lanes.
template <class Vec, class T>
HWY_INLINE void store_some(Vec values, index count, T* out) {
  const hn::DFromV<Vec> d;
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) {
    hn::BlendedStore(values, hn::FirstN(d, static_cast<std::size_t>(count)), d, out);
  } else {
    HWY_ALIGN T all[hn::MaxLanes(d)];
    hn::Store(values, d, all);
    void* to = out;  // which may be aligned only as a complex float is
    std::memcpy(to, all, static_cast<std::size_t>(count) * sizeof(T));
  }
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
