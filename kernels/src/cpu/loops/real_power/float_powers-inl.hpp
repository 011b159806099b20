// Two ways to (magnitude / origin)^p for floats and 1 <= p < 16. The origin is a power of two, and
// both are given as their bits. Magnitudes are below 32 times the origin, and those with a term
// under 2^-93 may get any such term.
#if defined(SLUICE_CPU_FLOAT_POWERS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_FLOAT_POWERS_INL
#undef SLUICE_CPU_FLOAT_POWERS_INL
#else
#define SLUICE_CPU_FLOAT_POWERS_INL
#endif

#include <optional>
#include <sluice/reducers/real_power.hpp>

#include "cpu/simd/math-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// What the two ways share. `Way::add` adds the terms of `together` vectors to as many sums.
template <class Way>
class float_powers {
 public:
  /// Terms are computed this many vectors at a time, so that their long chains overlap.
  static constexpr index together = 4;

  /// The terms of `count` vectors, added lane by lane. There must be room to make their number a
  /// multiple of `together`.
  [[nodiscard]] HWY_INLINE vec<float> sum(words<float>* magnitudes, index count,
                                          words<float> origin) const {
    for (; count % together != 0; ++count) magnitudes[count] = splat_word<float>(0);
    const auto& way = static_cast<const Way&>(*this);
    vec<float> sums[together];
    for_each([&](index k) HWY_ATTR { sums[k] = splat(0.0F); });
    for (index done = 0; done != count; done += together) way.add(magnitudes + done, origin, sums);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

 private:
  friend Way;
  using vectors = vec<float>[together];
  static constexpr int mantissa = format<float>::mantissa;

  HWY_INLINE explicit float_powers(float p) : depth_(static_cast<int>(117 / p) << mantissa) {}

  template <class Use>
  static HWY_INLINE void for_each(Use use) {
    HWY_UNROLL(4)
    for (index k = 0; k != together; ++k) use(k);
  }

  template <std::size_t Count>
  static HWY_INLINE void polynomial(const std::array<float, Count>& coefficients, const vectors& x,
                                    vectors& y) {
    for_each([&](index k) HWY_ATTR { y[k] = splat(coefficients[Count - 1]); });
    HWY_UNROLL(8)
    for (std::size_t i = Count - 1; i != 0; --i) {
      const vec<float> next = splat(coefficients[i - 1]);
      for_each([&](index k) HWY_ATTR { y[k] = hn::MulAdd(y[k], x[k], next); });
    }
  }

  /// Magnitudes further below the origin count as this far, so that no term is subnormal.
  std::int32_t depth_;
};

/// A logarithm and an exponential, each by a polynomial.
class fitted_powers : public float_powers<fitted_powers> {
 public:
  HWY_INLINE explicit fitted_powers(const real_power<float>& reducer)
      : float_powers(reducer.p_high()), high_(reducer.p_high()), low_(reducer.p_low()) {
    for (float& each : log2_over_x_) each *= high_;
  }

  HWY_INLINE void add(const words<float>* magnitudes, words<float> origin, vectors& sums) const {
    constexpr auto lowest = std::bit_cast<std::int32_t>(lowest_mantissa<float>);
    const words<float> start =
        origin + splat_word<float>(lowest - std::bit_cast<std::int32_t>(1.0F));
    const vec<float> high = splat(high_);
    const vec<float> shifter = splat(integer_shifter<float> + format<float>::bias);
    vectors whole;
    vectors x;
    vectors y;
    for_each([&](index k) HWY_ATTR {
      const words<float> moved = hn::Max(magnitudes[k] - start, splat_word<float>(-depth_));
      whole[k] = hn::ConvertTo(tag<float>{}, hn::ShiftRight<mantissa>(moved));
      const words<float> fraction = hn::And(moved, splat_word<float>((1 << mantissa) - 1));
      x[k] = hn::BitCast(tag<float>{}, fraction + splat_word<float>(lowest)) - splat(1.0F);
    });
    polynomial(log2_over_x_, x, y);
    for_each([&](index k) HWY_ATTR {
      const vec<float> small = hn::MulAdd(x[k], y[k], splat(low_) * whole[k]);
      const vec<float> shifted = hn::MulAdd(high, whole[k], small) + shifter;
      x[k] = hn::MulSub(high, whole[k], shifted - shifter) + small;
      whole[k] = hn::BitCast(tag<float>{}, hn::ShiftLeft<mantissa>(words_of<float>(shifted)));
    });
    polynomial(exp2_near_zero, x, y);
    for_each([&](index k) HWY_ATTR { sums[k] = hn::MulAdd(y[k], whole[k], sums[k]); });
  }

 private:
  /// A minimax fit, within 2e-8 of 2^x, relatively, for |x| <= 1/2.
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit only comes near ln 2
  static constexpr std::array exp2_near_zero{1.0F,           0.693147203F,   0.240226479F,
                                             0.0555033246F,  0.00961843736F, 0.00133988789F,
                                             0.000153533734F};

  float high_;
  float low_;
  /// Times x, this fit is within 6e-8 of log2(1 + x) for a mantissa 1 + x. It is multiplied by p.
  // NOLINTNEXTLINE(modernize-use-std-numbers): the first is fitted too, and is not log2(e)
  std::array<float, 8> log2_over_x_{1.44269477F,  -0.72135715F,  0.480939452F, -0.36008716F,
                                    0.286707235F, -0.250069478F, 0.236892237F, -0.145745426F};
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

/// Of each sixteenth of the mantissas. The middle is defined by this rounded inverse.
constexpr float inverse_of_middle(int i) { return 32 / static_cast<float>(33 + 2 * i); }

constexpr double log2_of_middle(int i) {
  const double inverse = inverse_of_middle(i);
  const double s = (1 - inverse) / (1 + inverse);
  double sum = 0;
  for (int term = 16; term >= 0; --term) sum = sum * s * s + log2_coefficient(term);
  return s * sum;
}

template <class F, class Entry>
constexpr std::array<F, 16> sixteen_entries(Entry entry) {
  std::array<F, 16> all{};
  for (int i = 0; i != 16; ++i) all[static_cast<std::size_t>(i)] = entry(i);
  return all;
}

/// A vector is a table for four bits. Two hold the powers of the exponent, and one those of the
/// mantissa's first bits. What is left is (1 + x)^p, for |x| <= 1/33. Narrower vectors would need
/// more and slower lookups.
class tabled_powers : public float_powers<tabled_powers> {
 public:
  HWY_NOINLINE explicit tabled_powers(const real_power<float>& reducer)
      : float_powers(reducer.p_high()) {
    const double p = double{reducer.p_high()} + double{reducer.p_low()};
    of_sixteens_ = powers_of<[](int i) { return -16.0 * i; }>(p);
    of_units_ = powers_of<[](int i) { return 1.0 * (headroom - i); }>(p);
    of_middles_ = powers_of<log2_of_middle>(p);
    std::array<double, 7> binomial{1};
    HWY_UNROLL(6)
    for (std::size_t i = 1; i != binomial.size(); ++i) {
      const auto k = static_cast<double>(i);
      binomial[i] = binomial[i - 1] * ((p + 1 - k) * (1 / k));
    }
    // Chebyshev's polynomial shares the sixth power out among the lower ones.
    constexpr double square = 1.0 / (33 * 33);
    binomial[4] += binomial[6] * (square * 3 / 2);
    binomial[2] -= binomial[6] * (square * square * 9 / 16);
    for (std::size_t i = 0; i != series_.size(); ++i) series_[i] = static_cast<float>(binomial[i]);
  }

  HWY_INLINE void add(const words<float>* magnitudes, words<float> origin, vectors& sums) const {
    static constexpr auto inverses = sixteen_entries<float>(inverse_of_middle);
    const words<float> top = origin + splat_word<float>(((headroom + 1) << mantissa) - 1);
    const auto deepest = splat_bits<float>(static_cast<u32>(depth_ + (headroom << mantissa)));
    vectors rough;
    vectors x;
    vectors y;
    for_each([&](index k) HWY_ATTR {
      const auto bits = in_register(hn::BitCast(bits_tag<float>{}, magnitudes[k]));
      const auto below = hn::Min(hn::BitCast(bits_tag<float>{}, top) - bits, deepest);
      const auto fraction =
          hn::OrAnd(splat_bits<float>(to_bits(1.0F)), bits, splat_bits<float>((1 << mantissa) - 1));
      x[k] = hn::MulSub(hn::BitCast(tag<float>{}, fraction), at<mantissa - 4>(inverses, bits),
                        splat(1.0F));
      rough[k] = at<mantissa + 4>(of_sixteens_, below) * at<mantissa>(of_units_, below) *
                 at<mantissa - 4>(of_middles_, bits);
    });
    polynomial(series_, x, y);
    for_each([&](index k) HWY_ATTR { sums[k] = hn::MulAdd(y[k], rough[k], sums[k]); });
  }

 private:
  using table = std::array<float, 16>;

  /// The most that a magnitude's exponent is above the origin's.
  static constexpr int headroom = 4;

  /// 2^(p Log(i)), rounded once. Only negligible terms have entries that are out of range.
  template <auto Log>
  static HWY_INLINE table powers_of(double p) {
    static constexpr auto logs = sixteen_entries<double>(Log);
    const auto half = [p](const double* first) HWY_ATTR {
      const vec<double> x =
          hn::Clamp(hn::LoadU(tag<double>{}, first) * splat(p), splat(-1000.0), splat(100.0));
      const nearest_integer<double> whole(x);
      return hn::DemoteTo(
          hn::Half<tag<float>>{},
          hn::IfThenZeroElse(x < splat(-126.0), whole.exp2_with(x - whole.value())));
    };
    table powers;
    hn::StoreU(hn::Combine(tag<float>{}, half(logs.data() + 8), half(logs.data())), tag<float>{},
               powers.data());
    return powers;
  }

  /// The entries for the four bits from this one up. The instruction ignores the higher ones.
  template <int Bit>
  static HWY_INLINE vec<float> at(const table& entries, hn::Vec<bits_tag<float>> bits) {
    return hn::TableLookupLanes(hn::LoadU(tag<float>{}, entries.data()),
                                hn::Indices512<float>{hn::ShiftRight<Bit>(bits).raw});
  }

  table of_sixteens_;
  table of_units_;
  table of_middles_;
  std::array<float, 6> series_;
};

#endif

/// Chooses the way by the number of vectors.
class float_power_sums {
 public:
  explicit float_power_sums(const real_power<float>& reducer) : reducer_(reducer) {}

  [[nodiscard]] HWY_INLINE vec<float> sum(words<float>* magnitudes, index count,
                                          words<float> origin) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if (count >= cpu_tuning::fewest_tabled_vectors) {
      if (!tables_) tables_.emplace(reducer_);
      return tables_->sum(magnitudes, count, origin);
    }
#endif
    return fitted_powers(reducer_).sum(magnitudes, count, origin);
  }

 private:
  const real_power<float>& reducer_;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  std::optional<tabled_powers> tables_;
#endif
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
