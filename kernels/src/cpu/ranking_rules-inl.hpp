// The rules of lines that compare values: maximum, minimum and the searches. Values become integer
// keys, and the highest wins. Lines with a key above `highest`, as NaN has, are left to the driver.
#if defined(SLUICE_CPU_RANKING_RULES_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_RANKING_RULES_INL
#undef SLUICE_CPU_RANKING_RULES_INL
#else
#define SLUICE_CPU_RANKING_RULES_INL
#endif

#include <bit>
#include <limits>

#include "cpu/line_rules-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
#if HWY_TARGET != HWY_SCALAR

/// In a ranking, `padding` has the lowest key, and `highest` has the bits of a key.
template <class Value, class F = real_of<Value>>
struct by_magnitude {
  using value = Value;
  static constexpr F padding = 0;
  static constexpr F highest = highest_ranked<Value>;

  static HWY_INLINE words<F> key_of(vec_of<Value> x) { return words_of<F>(sums_of_parts<F>(x)); }
};

/// The worst infinity has the lowest integer for its key, so the NaNs beyond it wrap round to the
/// top, and join those of the other sign.
template <class F, bool Smallest, bool ZerosTie>
class by_value {
  using bits = typename format<F>::bits;
  static constexpr bits of_better_zero =
      top_bit<bits> + format<F>::infinity_bits + (ZerosTie ? 0 : 1);

 public:
  using value = F;
  static constexpr F padding = (Smallest ? 1 : -1) * std::numeric_limits<F>::infinity();
  static constexpr F highest = std::bit_cast<F>(of_better_zero + format<F>::infinity_bits);

  static HWY_INLINE words<F> key_of(vec<F> x) {
    x = in_register(x);
    const words<F> is_worse = turned(hn::BroadcastSignBit(words_of<F>(x)));
    const words<F> key = hn::Xor(words_of<F>(hn::Abs(x)), is_worse) + origin();
    return ZerosTie ? key - is_worse : key;
  }

  static HWY_INLINE vec<F> value_of(words<F> key)
    requires(!ZerosTie)
  {
    const words<F> is_worse = hn::BroadcastSignBit(key - origin());
    return hn::CopySignToAbs(hn::BitCast(tag<F>{}, hn::Xor(key - origin(), is_worse)),
                             hn::BitCast(tag<F>{}, turned(is_worse)));
  }

 private:
  static HWY_INLINE words<F> turned(words<F> mask) { return Smallest ? hn::Not(mask) : mask; }
  static HWY_INLINE words<F> origin() {
    return hn::BitCast(word_tag<F>{}, splat_bits<F>(of_better_zero));
  }
};

/// maximum or minimum. A part holds keys.
template <class F, bool Smallest, class Ranking = by_value<F, Smallest, false>>
struct extreme_rule : value_rule<extreme_rule<F, Smallest>, F> {
  static constexpr F padding = Ranking::padding;
  static constexpr F lowest = 0;
  static constexpr F highest = Ranking::highest;

  static HWY_INLINE vec<F> start() { return first(splat(padding), splat_word<F>(0)); }
  static HWY_INLINE vec<F> first(vec<F> x, words<F> /*at*/) {
    return hn::BitCast(tag<F>{}, Ranking::key_of(x));
  }
  static HWY_INLINE vec<F> step(vec<F> best, vec<F> x, words<F> at) {
    return join(best, first(x, at));
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) { return largest_rule<F>::join(a, b); }
  static HWY_INLINE words<F> measure(vec<F> best) { return words_of<F>(best); }
  static HWY_INLINE vec<F> results(vec<F> best) { return Ranking::value_of(words_of<F>(best)); }
};

/// A lane must be given its values in the order of their positions.
template <class Ranking, class F = real_of<typename Ranking::value>>
struct position_rule {
  using value = typename Ranking::value;
  using real = F;
  using result = index;
  struct part {
    words<F> key;
    words<F> at;
  };

  static constexpr F padding = Ranking::padding;
  static constexpr F lowest = 0;
  static constexpr F highest = Ranking::highest;

  static HWY_INLINE part start() {
    if constexpr (padding == 0) {
      return {splat_word<F>(0), splat_word<F>(0)};
    } else {
      return first(splat(padding), splat_word<F>(0));
    }
  }
  static HWY_INLINE part first(vec_of<value> x, words<F> at) { return {Ranking::key_of(x), at}; }
  static HWY_INLINE part step(part best, vec_of<value> x, words<F> at) {
    const words<F> key = Ranking::key_of(x);
    return {in_register(hn::Max(best.key, key)),
            in_register(hn::IfThenElse(key > best.key, at, best.at))};
  }
  static HWY_INLINE words<F> measure(part done) { return done.key; }
  static HWY_INLINE part join(part a, part b) {
    const words<F> of_tie = hn::Min(a.at, b.at);
    return {hn::Max(a.key, b.key),
            hn::IfThenElse(a.key > b.key, a.at, hn::IfThenElse(b.key > a.key, b.at, of_tie))};
  }
  template <index Held>
  static HWY_INLINE part join_pairs(part a, part b) {
    face_words<Held>(a.key, b.key);
    face_words<Held>(a.at, b.at);
    return join(a, b);
  }
  static HWY_INLINE void store(part done, index* out) {
    const hn::Repartition<index, tag<F>> wide;
    if constexpr (sizeof(F) == sizeof(index)) {
      hn::StoreU(done.at, wide, out);
    } else {
      const hn::Half<word_tag<F>> half;
      hn::StoreU(hn::PromoteTo(wide, hn::LowerHalf(half, done.at)), wide, out);
      hn::StoreU(hn::PromoteTo(wide, hn::UpperHalf(half, done.at)), wide, out + lanes<F> / 2);
    }
  }
  static HWY_INLINE void store_first(part done, index count, index* out) {
    HWY_ALIGN index all[lanes<F>];
    store(done, all);
    for (index i = 0; i != count; ++i) out[i] = all[i];
  }

 private:
  template <index Held>
  static HWY_INLINE void face_words(words<F>& a, words<F>& b) {
    vec<F> first = hn::BitCast(tag<F>{}, a);
    vec<F> second = hn::BitCast(tag<F>{}, b);
    face_lanes<F, Held>(first, second);
    a = words_of<F>(first);
    b = words_of<F>(second);
  }
};

#endif
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
