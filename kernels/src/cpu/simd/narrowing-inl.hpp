// Rounds floats to halves, a vector at a time, with the bits that their constructors give.
#if defined(SLUICE_CPU_NARROWING_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_NARROWING_INL
#undef SLUICE_CPU_NARROWING_INL
#else
#define SLUICE_CPU_NARROWING_INL
#endif

#include "cpu/simd/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Stores a vector's worth.
template <half_precision Half>
HWY_INLINE void store_halves(vec<float> x, Half* out) {
  if constexpr (std::is_same_v<Half, bfloat16>) {
    const auto bits = hn::BitCast(bits_tag<float>{}, x);
    const auto kept = hn::ShiftRight<16>(bits);
    const auto rounded =
        hn::ShiftRight<16>(bits + splat_bits<float>(0x7fff) + hn::And(kept, splat_bits<float>(1)));
    const auto narrow = hn::IfThenElse(hn::RebindMask(bits_tag<float>{}, hn::IsNaN(x)),
                                       hn::Or(kept, splat_bits<float>(0x40)), rounded);
    const hn::Rebind<std::uint16_t, tag<float>> halves;
    hn::StoreU(hn::DemoteTo(halves, hn::BitCast(word_tag<float>{}, narrow)), halves,
               reinterpret_cast<std::uint16_t*>(out));
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // The instruction would keep a NaN's payload.
    const vec<float> plain = hn::CopySignToAbs(splat(std::numeric_limits<float>::quiet_NaN()), x);
    const hn::Rebind<hwy::float16_t, tag<float>> halves;
    hn::StoreU(hn::DemoteTo(halves, hn::IfThenElse(hn::IsNaN(x), plain, x)), halves,
               reinterpret_cast<hwy::float16_t*>(out));
#else
    // Highway's own conversion has no infinity, and does not round to nearest.
    HWY_ALIGN float wide[lanes<float>];
    hn::Store(x, tag<float>{}, wide);
    std::copy_n(wide, lanes<float>, out);
#endif
  }
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
