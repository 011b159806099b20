// exp of a vector of reals. glibc's is a call for each vector, takes lanes beyond the normal range
// one at a time, and is vectorised only by g++.
#if defined(SLUICE_CPU_EXPONENTIAL_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_EXPONENTIAL_INL
#undef SLUICE_CPU_EXPONENTIAL_INL
#else
#define SLUICE_CPU_EXPONENTIAL_INL
#endif

#include "cpu/simd/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// exp(x) = 2^n exp(x - n ln 2), where n is the integer nearest to x / ln 2.
template <class F>
class exponential {
  static constexpr bool is_single = sizeof(F) == 4;
  static constexpr double ln2 = std::numbers::ln2;
  /// The first part of ln 2 has so few bits that its product with n is exact.
  // NOLINTNEXTLINE(modernize-use-std-numbers): it is cut short on purpose
  static constexpr double ln2_high = is_single ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  static constexpr double ln2_low = is_single ? ln2 - ln2_high : 0x1.a39ef35793c76p-33;
  static constexpr F log2e = std::numbers::log2e_v<F>;

  /// Within the first, 2^n is a normal number. Beyond the second, results are 0 or infinite.
  static constexpr F ordinary = static_cast<F>(ln2 * (format<F>::bias - 2));
  static constexpr F furthest = static_cast<F>(ln2 * (format<F>::bias + format<F>::mantissa + 1));

 public:
  /// Takes Count vectors together, because each is one long chain of operations. A lane's result
  /// does not depend on the others. `to` may be `from`.
  template <index Count>
  static HWY_INLINE void compute(const F* from, F* to) {
    const tag<F> d;
    vec<F> x[Count];
    vec<F> n[Count];
    each<Count>([&](index k) HWY_ATTR { x[k] = hn::LoadU(d, from + k * lanes<F>); });
    words<F> largest = words_of<F>(hn::Abs(x[0]));
    each<Count - 1>([&](index k)
                        HWY_ATTR { largest = hn::Max(largest, words_of<F>(hn::Abs(x[k + 1]))); });
    if (HWY_UNLIKELY(!hn::AllFalse(word_tag<F>{}, largest > words_of<F>(splat(ordinary))))) {
      for (index k = 0; k != Count; ++k) compute_any(from + k * lanes<F>, to + k * lanes<F>);
      return;
    }
    vec<F> scale[Count];
    each<Count>([&](index k) HWY_ATTR {
      const nearest_integer<F> whole(x[k] * splat(log2e));
      n[k] = whole.value();
      scale[k] = whole.power_of_two();
    });
    take_rests<Count>(x, n);
    each<Count>([&](index k) HWY_ATTR { hn::StoreU(x[k] * scale[k], d, to + k * lanes<F>); });
  }

 private:
  template <index Count, class Use>
  static HWY_INLINE void each(Use use) {
    HWY_UNROLL(16)
    for (index k = 0; k != Count; ++k) use(k);
  }

  /// Replaces x by exp(x - n ln 2).
  template <index Count>
  static HWY_INLINE void take_rests(vec<F>* x, const vec<F>* n) {
    constexpr std::size_t terms = is_single ? 8 : 14;
    static constexpr auto coefficients = [] {
      std::array<F, terms> all{};
      double factorial = 1;
      for (std::size_t i = 0; i != terms; factorial *= static_cast<double>(++i))
        all[terms - 1 - i] = static_cast<F>(1 / factorial);
      return all;
    }();
    vec<F> rest[Count];
    each<Count>([&](index k) HWY_ATTR {
      rest[k] = hn::NegMulAdd(n[k], splat(static_cast<F>(ln2_low)),
                              hn::NegMulAdd(n[k], splat(F{ln2_high}), x[k]));
      x[k] = splat(coefficients[0]);
    });
    HWY_UNROLL(16)
    for (std::size_t i = 1; i != terms; ++i)
      each<Count>([&](index k)
                      HWY_ATTR { x[k] = hn::MulAdd(x[k], rest[k], splat(coefficients[i])); });
  }

  static HWY_INLINE void compute_any(const F* from, F* to) {
    vec<F> x = hn::LoadU(tag<F>{}, from);
    // Underflow is slow, so lanes that would vanish are computed as zeros.
    const auto vanishes = x < splat(-furthest);
    x = hn::IfThenZeroElse(vanishes, hn::IfThenElse(x > splat(furthest), splat(furthest), x));
    const vec<F> n = nearest_integer<F>(x * splat(log2e)).value();
    const nearest_integer<F> half(n * splat(F{1} / 2));
    const nearest_integer<F> other(n - half.value());
    take_rests<1>(&x, &n);
    hn::StoreU(hn::IfThenZeroElse(vanishes, x * half.power_of_two() * other.power_of_two()),
               tag<F>{}, to);
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
