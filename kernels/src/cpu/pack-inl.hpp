// Widens a run of elements, with any positive stride, into consecutive values.
#if defined(SLUICE_CPU_PACK_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_PACK_INL
#undef SLUICE_CPU_PACK_INL
#else
#define SLUICE_CPU_PACK_INL
#endif

#include <cstring>
#include <sluice/arrays/elements.hpp>

#include "cpu/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class F>
using packer = void (*)(const std::byte* first, index stride, index count, F* out);

/// Loads whole vectors and keeps every Stride-th lane. It stops short of the last element, beyond
/// which a whole vector would reach. Returns how many it packed.
template <index Stride, class F>
HWY_INLINE index pick_lanes(const F* in, index count, F* out) {
  const tag<F> d;
  index i = 0;
  for (; i + lanes<F> < count; i += lanes<F>) {
    vec<F> kept;
    vec<F> others[3];
    if constexpr (Stride == 2) hn::LoadInterleaved2(d, in + 2 * i, kept, others[0]);
    if constexpr (Stride == 3) hn::LoadInterleaved3(d, in + 3 * i, kept, others[0], others[1]);
    if constexpr (Stride == 4) {
      hn::LoadInterleaved4(d, in + 4 * i, kept, others[0], others[1], others[2]);
    }
    hn::StoreU(kept, d, out + i);
  }
  return i;
}

/// Packs the leading elements of a run with vector instructions, where that beats what the compiler
/// makes of a plain loop. Returns how many.
template <class T, class F>
HWY_INLINE index pack_leading(const std::byte* first, index stride, index count, F* out) {
  if constexpr (std::is_same_v<T, F>) {
    const auto* in = reinterpret_cast<const F*>(first);
    if (stride == 2) return pick_lanes<2>(in, count, out);
    if (stride == 3) return pick_lanes<3>(in, count, out);
    if (stride == 4) return pick_lanes<4>(in, count, out);
  }
  if constexpr (half_precision<T>) {
    index i = 0;
    for (; stride == 1 && i + lanes<F> <= count; i += lanes<F>) {
      hn::StoreU(load_halves(reinterpret_cast<const T*>(first) + i), tag<F>{}, out + i);
    }
    return i;
  }
  return 0;
}

/// Elements are read as bytes, because the caller's type may only share T's format.
template <class T, class F>
HWY_INLINE void pack_element(const std::byte* in, index from, F* out, index to) {
  if constexpr (is_complex(dtype_of<T>)) {
    std::memcpy(out + 2 * to, in + from * index{sizeof(T)}, sizeof(T));
  } else {
    T element;
    std::memcpy(&element, in + from * index{sizeof(T)}, sizeof element);
    out[to] = static_cast<F>(element);
  }
}

template <class T, class F>
void pack(const std::byte* HWY_RESTRICT first, index stride, index count, F* HWY_RESTRICT out) {
  index i = pack_leading<T>(first, stride, count, out);
  if (stride == 1) {
    for (; i < count; ++i) pack_element<T>(first, i, out, i);
  } else {
    HWY_UNROLL(4)
    for (; i < count; ++i) pack_element<T>(first, i * stride, out, i);
  }
}

/// The packer for elements of a type that widens to Value.
template <class Value, class F = real_of<Value>>
packer<F> packer_for(dtype type) {
  if constexpr (value_traits<Value>::parts == 2) {
    return pack<std::complex<F>, F>;
  } else if constexpr (std::is_same_v<F, float>) {
    if (type == dtype::float32) return pack<float, F>;
    return type == dtype::float16 ? pack<float16, F> : pack<bfloat16, F>;
  } else {
    switch (type) {
      case dtype::int8: return pack<std::int8_t, F>;
      case dtype::int16: return pack<std::int16_t, F>;
      case dtype::int32: return pack<std::int32_t, F>;
      case dtype::int64: return pack<std::int64_t, F>;
      case dtype::boolean:
      case dtype::uint8: return pack<std::uint8_t, F>;
      case dtype::uint16: return pack<std::uint16_t, F>;
      case dtype::uint32: return pack<std::uint32_t, F>;
      case dtype::uint64: return pack<std::uint64_t, F>;
      default: return pack<double, F>;
    }
  }
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
