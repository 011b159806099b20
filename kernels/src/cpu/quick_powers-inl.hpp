// real_power's terms for floats and 1 <= p < 16, in two thirds of the instructions and with no
// division. For such p the reference is a whole number, and zeros and subnormals are negligible
// unless all the data is tiny, so nothing needs care lane by lane.
#if defined(SLUICE_CPU_QUICK_POWERS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_QUICK_POWERS_INL
#undef SLUICE_CPU_QUICK_POWERS_INL
#else
#define SLUICE_CPU_QUICK_POWERS_INL
#endif

#include <sluice/reducers/real_power.hpp>

#include "cpu/fold-inl.hpp"
#include "cpu/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

class quick_powers {
  using reducer = real_power<float>;
  static constexpr int mantissa = format<float>::mantissa;
  /// Terms are computed this many vectors at a time, so that their long chains overlap.
  static constexpr index together = 4;

 public:
  static HWY_INLINE bool takes(const reducer& chosen) {
    return chosen.p_high() >= 1 && chosen.p_high() < 16;
  }

  HWY_INLINE explicit quick_powers(const reducer& chosen) : reducer_(chosen) {}

  /// Returns false, with the state as it was, if the batch needs more care.
  [[nodiscard]] HWY_INLINE bool add(reducer::state& state, const batch<float>& values) const {
    words<float> room[cpu_tuning::chain_length];
    const auto [end, largest] = fold<1>(
        values, 0.0F, magnitude_list{room, splat_word<float>(0)},
        [](magnitude_list list, vec<float> x) HWY_ATTR { return list.with(x); },
        [](magnitude_list only, magnitude_list) HWY_ATTR { return only; });
    const std::int32_t bits = hn::GetLane(hn::MaxOfLanes(word_tag<float>{}, largest));
    if (bits == 0) return true;
    const std::int32_t origin = prepare(state, bits);
    if (origin == 0) return false;
    const vec<float> sums = sum(room, end - room, splat_word<float>(origin));
    state.sum.add(hn::GetLane(hn::SumOfLanes(tag<float>{}, sums)));
    return true;
  }

  /// Adds each column to its own state. There are at most a vector's worth of columns, and
  /// block_rows rows. Returns a bit for each column that needs more care, and so was left out.
  [[nodiscard]] HWY_INLINE unsigned add_columns(reducer::state* states,
                                                const batch<float>& values) const {
    words<float> room[cpu_tuning::block_rows];
    magnitude_list list{room, splat_word<float>(0)};
    for (index r = 0; r != values.rows; ++r)
      list = list.with(load_at_most<float>(values.row(r), values.columns, 0.0F));
    HWY_ALIGN std::int32_t origins[lanes<float>];
    hn::Store(list.largest, word_tag<float>{}, origins);
    unsigned left_out = 0;
    for (index c = 0; c != values.columns; ++c) {
      if (origins[c] == 0) continue;
      origins[c] = prepare(states[c], origins[c]);
      if (origins[c] == 0) left_out |= 1U << c;
    }
    HWY_ALIGN float sums[lanes<float>];
    hn::Store(sum(room, values.rows, hn::Load(word_tag<float>{}, origins)), tag<float>{}, sums);
    for (index c = 0; c != values.columns; ++c) {
      if (origins[c] != 0) states[c].sum.add(sums[c]);
    }
    return left_out;
  }

 private:
  struct magnitude_list {
    words<float>* end;
    words<float> largest;

    [[nodiscard]] HWY_INLINE magnitude_list with(vec<float> x) const {
      const words<float> bits = words_of<float>(hn::Abs(x));
      *end = bits;
      return {end + 1, hn::Max(largest, bits)};
    }
  };

  /// Readies a state for magnitudes that have at most these bits, and are not all zeros. Returns
  /// their `origin`, or 0, with the state as it was, if they are not finite or are too small.
  [[nodiscard]] HWY_INLINE std::int32_t prepare(reducer::state& state, std::int32_t largest) const {
    if (largest >= static_cast<std::int32_t>(format<float>::infinity_bits)) return 0;
    const logarithm<float> own{static_cast<float>((largest - lowest_bits) >> mantissa), 0};
    const bool leads = state.sum.high == 0 || own.whole > state.leader.whole;
    const auto [base, fraction] = reducer_.reference(leads ? own : state.leader);
    // The term of a subnormal must be below 2^-96.
    if (fraction != 0 || base > format<float>::bias || reducer_.p_high() * (base + 126) < 96)
      return 0;
    if (state.sum.high == 0) {
      state.leader = own;
    } else if (HWY_UNLIKELY(leads)) {
      reducer_.follow(state, own);
    }
    return lowest_bits + static_cast<std::int32_t>(base) * (1 << mantissa);
  }

  /// The terms of `count` vectors of magnitudes, added lane by lane. There must be room to make
  /// their number a multiple of `together`.
  [[nodiscard]] HWY_INLINE vec<float> sum(words<float>* magnitudes, index count,
                                          words<float> origin) const {
    for (; count % together != 0; ++count) magnitudes[count] = splat_word<float>(0);
    const float p = reducer_.p_high();
    const vec<float> high = splat(p);
    const vec<float> low = splat(reducer_.p_low());
    // Smaller magnitudes count as this one, whose term is between 2^-125 and 2^-93.
    const words<float> least = splat_word<float>(-static_cast<index>(117 / p) * (1 << mantissa));
    const vec<float> shifter = splat(integer_shifter<float> + format<float>::bias);

    vec<float> sums[together];
    for_each([&](index k) HWY_ATTR { sums[k] = splat(0.0F); });
    for (index done = 0; done != count; done += together) {
      vec<float> whole[together];
      vec<float> x[together];
      vec<float> y[together];
      for_each([&](index k) HWY_ATTR {
        const words<float> moved = hn::Max(magnitudes[done + k] - origin, least);
        whole[k] = hn::ConvertTo(tag<float>{}, hn::ShiftRight<mantissa>(moved));
        const words<float> fraction = hn::And(moved, splat_word<float>((1 << mantissa) - 1));
        x[k] = hn::BitCast(tag<float>{}, fraction + splat_word<float>(lowest_bits)) - splat(1.0F);
      });
      polynomial(log2_over_x, p, x, y);
      for_each([&](index k) HWY_ATTR {
        const vec<float> small = hn::MulAdd(x[k], y[k], low * whole[k]);
        const vec<float> shifted = hn::MulAdd(high, whole[k], small) + shifter;
        x[k] = hn::MulSub(high, whole[k], shifted - shifter) + small;
        whole[k] = hn::BitCast(tag<float>{}, hn::ShiftLeft<mantissa>(words_of<float>(shifted)));
      });
      polynomial(exp2_near_zero, 1, x, y);
      for_each([&](index k) HWY_ATTR { sums[k] = hn::MulAdd(y[k], whole[k], sums[k]); });
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  static constexpr auto lowest_bits = std::bit_cast<std::int32_t>(lowest_mantissa<float>);

  /// Minimax fits. Times x, the first is within 6e-8 of log2(1 + x) for a mantissa 1 + x. The
  /// second is within 2e-8 of 2^x, relatively, for |x| <= 1/2.
  // NOLINTNEXTLINE(modernize-use-std-numbers): the first is fitted too, and is not log2(e)
  static constexpr std::array log2_over_x{1.44269477F,  -0.72135715F,  0.480939452F, -0.36008716F,
                                          0.286707235F, -0.250069478F, 0.236892237F, -0.145745426F};
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit only comes near ln 2
  static constexpr std::array exp2_near_zero{1.0F,           0.693147203F,   0.240226479F,
                                             0.0555033246F,  0.00961843736F, 0.00133988789F,
                                             0.000153533734F};

  template <class Use>
  static HWY_INLINE void for_each(Use use) {
    HWY_UNROLL(4)
    for (index k = 0; k != together; ++k) use(k);
  }

  template <std::size_t Count>
  static HWY_INLINE void polynomial(const std::array<float, Count>& coefficients, float factor,
                                    const vec<float> (&x)[together], vec<float> (&y)[together]) {
    for_each([&](index k) HWY_ATTR { y[k] = splat(factor * coefficients[Count - 1]); });
    HWY_UNROLL(8)
    for (std::size_t i = Count - 1; i != 0; --i) {
      const vec<float> next = splat(factor * coefficients[i - 1]);
      for_each([&](index k) HWY_ATTR { y[k] = hn::MulAdd(y[k], x[k], next); });
    }
  }

  const reducer& reducer_;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
