// Transposes a patch of words, in squares that fit registers.
#if defined(SLUICE_CPU_TRANSPOSE_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_TRANSPOSE_INL
#undef SLUICE_CPU_TRANSPOSE_INL
#else
#define SLUICE_CPU_TRANSPOSE_INL
#endif

#include "cpu/kernel_table.hpp"
#include "cpu/simd/memory-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// A row of a square is 16 bytes, within which shuffles are quick on any processor.
template <std::size_t Size>
inline constexpr index square_side = 16 / Size;

/// Whether the words of each column are consecutive, and the patch holds a square.
template <std::size_t Size>
HWY_INLINE bool can_transpose(const patch& in) {
  return HWY_TARGET != HWY_SCALAR && Size < 16 && in.row_stride == 1 &&
         std::min(in.rows, in.columns) >= std::max<index>(4, square_side<Size>);
}

#if HWY_TARGET != HWY_SCALAR
/// Turns Count squares that lie side by side in the output. Strides are in bytes. Interleaving the
/// first half of the rows with the second, once for each bit of the side, turns a square.
template <std::size_t Size, index Count>
HWY_INLINE void transpose_squares(const std::uint8_t* in, index in_stride, std::uint8_t* out,
                                  index out_stride) {
  constexpr index side = square_side<Size>;
  const hn::FixedTag<std::uint8_t, 16 * Count> bytes;
  const hn::Repartition<hwy::UnsignedFromSize<Size>, decltype(bytes)> d;
  const auto row_at = [=](index i) HWY_ATTR {
    return hn::LoadU(hn::Full128<std::uint8_t>{}, in + i * in_stride);
  };
  hn::Vec<decltype(d)> rows[side];
  HWY_UNROLL(16)
  for (index i = 0; i != side; ++i) {
    if constexpr (Count == 1) {
      rows[i] = hn::BitCast(d, row_at(i));
    } else {
      rows[i] = hn::BitCast(d, hn::Combine(bytes, row_at(side + i), row_at(i)));
    }
  }
  HWY_UNROLL(4)
  for (int left = std::countr_zero(std::size_t{side}); left != 0; --left) {
    hn::Vec<decltype(d)> mixed[side];
    HWY_UNROLL(8)
    for (index i = 0; i != side / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + side / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + side / 2]);
    }
    HWY_UNROLL(16)
    for (index i = 0; i != side; ++i) rows[i] = mixed[i];
  }
  HWY_UNROLL(16)
  for (index i = 0; i != side; ++i)
    hn::StoreU(hn::BitCast(bytes, rows[i]), bytes, out + i * out_stride);
}

/// A few columns are read whole before the next, as columns that are a power of two apart would
/// drive each other out of the cache. The last squares overlap those before.
template <std::size_t Size, index Count>
HWY_INLINE void transpose_columns(const patch in, std::uint8_t* out) {
  constexpr index side = square_side<Size>;
  constexpr index size = Size;
  const index stride = in.column_stride * size;
  for (index next = 0; next < in.columns; next += Count * side) {
    const index c = std::min(next, in.columns - Count * side);
    const auto* first = reinterpret_cast<const std::uint8_t*>(in.first) + c * stride;
    for (index k = 0; k != Count * side; ++k) {
      const std::uint8_t* later = first + (k + cpu_tuning::transposed_ahead) * stride;
      for (index byte = 0; byte < in.rows * size; byte += 64)
        __builtin_prefetch(later + byte, 0, 2);
    }
    for (index top = 0; top < in.rows; top += side) {
      const index r = std::min(top, in.rows - side);
      transpose_squares<Size, Count>(first + r * size, stride, out + (r * in.columns + c) * size,
                                     in.columns * size);
    }
  }
}
#endif

/// Packs a patch that can_transpose.
template <std::size_t Size>
HWY_NOINLINE void transpose([[maybe_unused]] const patch& in, [[maybe_unused]] std::byte* out) {
#if HWY_TARGET != HWY_SCALAR
  auto* bytes = reinterpret_cast<std::uint8_t*>(out);
  if constexpr (Size < 16) {
    if constexpr (lanes<std::uint8_t> >= 32 && Size > 1) {
      if (in.columns >= 2 * square_side<Size>) return transpose_columns<Size, 2>(in, bytes);
    }
    transpose_columns<Size, 1>(in, bytes);
  }
#endif
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
