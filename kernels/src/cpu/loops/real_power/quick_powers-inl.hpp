// real_power's terms for floats and 1 <= p < 16, in far fewer instructions and with no
// division. For such p the reference is a whole number, and zeros and subnormals are negligible
// unless all the data is tiny, so nothing needs care lane by lane.
#if defined(SLUICE_CPU_QUICK_POWERS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_QUICK_POWERS_INL
#undef SLUICE_CPU_QUICK_POWERS_INL
#else
#define SLUICE_CPU_QUICK_POWERS_INL
#endif

#include "cpu/loops/real_power/batch-inl.hpp"
#include "cpu/loops/real_power/float_powers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Other types always need care.
template <class Value>
class quick_powers {
  using reducer = real_power<Value>;

 public:
  explicit quick_powers(const reducer& /*chosen*/) {}

  static bool add(typename reducer::state& /*state*/, const batch<Value>& /*values*/) {
    return false;
  }
  static unsigned add_columns(typename reducer::state* /*states*/, const batch<Value>& values) {
    return (1U << values.columns) - 1;
  }
};

template <>
class quick_powers<float> {
  using reducer = real_power<float>;
  static constexpr int mantissa = format<float>::mantissa;

 public:
  HWY_INLINE explicit quick_powers(const reducer& chosen) : terms_(chosen), reducer_(chosen) {}

  /// Calls are for one state until they start on an empty one. Returns false, with the state as it
  /// was, if the batch needs more care.
  [[nodiscard]] HWY_INLINE bool add(reducer::state& state, const batch<float>& values) {
    if (!takes_p()) return false;
    words<float> room[cpu_tuning::chain_length];
    magnitude_list list{room, splat_word<float>(0)};
    values.for_each_vector(0.0F, [&](vec<float> x) HWY_ATTR { list = list.with(x); });
    const auto [end, largest] = list;
    const word_tag<float> d;
    if (hn::AllTrue(d, largest == splat_word<float>(0))) return true;
    if (state.sum.high == 0 || !hn::AllFalse(d, largest > splat_word<float>(largest_seen_))) {
      const std::int32_t bits = hn::GetLane(hn::MaxOfLanes(d, largest));
      origin_ = prepare(state, bits);
      largest_seen_ = origin_ == 0 ? 0 : bits;
      if (origin_ == 0) return false;
    }
    const vec<float> sums = terms_.sum(room, end - room, splat_word<float>(origin_));
    state.sum.add(hn::GetLane(hn::SumOfLanes(tag<float>{}, sums)));
    return true;
  }

  /// Adds each column to its own state. There are at most a vector's worth of columns, and
  /// block_rows rows. Returns a bit for each column that needs more care, and so was left out.
  [[nodiscard]] HWY_INLINE unsigned add_columns(reducer::state* states,
                                                const batch<float>& values) {
    if (!takes_p()) return (1U << values.columns) - 1;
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
    hn::Store(terms_.sum(room, values.rows, hn::Load(word_tag<float>{}, origins)), tag<float>{},
              sums);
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

  [[nodiscard]] HWY_INLINE bool takes_p() const {
    return reducer_.p_high() >= 1 && reducer_.p_high() < 16;
  }

  /// Readies a state for magnitudes that have at most these bits, and are not all zeros. Returns
  /// the bits of 2^reference, or 0, with the state as it was, if they are not finite or are too
  /// small.
  [[nodiscard]] HWY_INLINE std::int32_t prepare(reducer::state& state, std::int32_t largest) const {
    if (largest >= static_cast<std::int32_t>(format<float>::infinity_bits)) return 0;
    constexpr auto lowest_bits = std::bit_cast<std::int32_t>(lowest_mantissa<float>);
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
    return (static_cast<std::int32_t>(base) + format<float>::bias) << mantissa;
  }

  float_power_sums terms_;
  const reducer& reducer_;
  /// The state is ready for magnitudes up to the first of these.
  std::int32_t largest_seen_ = 0;
  std::int32_t origin_ = 0;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
