// Reductions that need no state, lane by lane. A rule has a `part` that begins as `start()`. `step`
// adds values that are at some positions in their lines, and zeros change nothing; `first` is a
// quicker step from the start. `join` merges two parts, and `join_neighbours` each pair of lanes of
// two. `store` writes a result for each lane, and `store_first` for some.
#if defined(SLUICE_CPU_LINE_RULES_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LINE_RULES_INL
#undef SLUICE_CPU_LINE_RULES_INL
#else
#define SLUICE_CPU_LINE_RULES_INL
#endif

#include "cpu/channels-inl.hpp"
#include "cpu/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Stores the first lanes, which are fewer than all.
template <class Vec, class T>
HWY_INLINE void store_some(Vec values, index count, T* out) {
  const hn::DFromV<Vec> d;
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) {
    hn::BlendedStore(values, hn::FirstN(d, static_cast<std::size_t>(count)), d, out);
  } else {
    HWY_ALIGN T all[hn::MaxLanes(d)];
    hn::Store(values, d, all);
    std::copy_n(all, count, out);
  }
}

/// Of the rules whose part is one vector.
template <class Rule, class F>
struct value_rule {
  using real = F;
  using result = F;
  using part = vec<F>;

  static HWY_INLINE part start() { return splat(F{0}); }
  static HWY_INLINE part join_neighbours(part a, part b) {
    unzip<F>(a, b, a, b);
    return Rule::join(a, b);
  }
  static HWY_INLINE F across_lanes(part sums) {
    return hn::GetLane(hn::SumOfLanes(tag<F>{}, sums));
  }
  static HWY_INLINE vec<F> results(part done) { return done; }
  static HWY_INLINE void store(part done, F* out) {
    hn::StoreU(Rule::results(done), tag<F>{}, out);
  }
  static HWY_INLINE void store_first(part done, index count, F* out) {
    store_some(Rule::results(done), count, out);
  }
};

template <class F>
struct sum_rule : value_rule<sum_rule<F>, F> {
  static HWY_INLINE vec<F> first(vec<F> x, words<F> /*at*/) { return splat(F{0}) + x; }
  static HWY_INLINE vec<F> step(vec<F> sum, vec<F> x, words<F> /*at*/) { return sum + x; }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) { return a + b; }
};

/// The caller must see that the sums are safe, and take cube roots.
template <class F, int Degree>
struct power_rule : value_rule<power_rule<F, Degree>, F> {
  static constexpr int degree = Degree;

  static HWY_INLINE vec<F> first(vec<F> x, words<F> /*at*/) {
    return Degree == 1 ? hn::Abs(x) : x * (Degree == 2 ? x : x * hn::Abs(x));
  }
  static HWY_INLINE vec<F> step(vec<F> sum, vec<F> x, words<F> /*at*/) {
    return add_power<Degree>(sum, x);
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) { return a + b; }
  static HWY_INLINE vec<F> results(vec<F> sum) { return Degree == 2 ? hn::Sqrt(sum) : sum; }
};

template <class F>
struct largest_rule : value_rule<largest_rule<F>, F> {
  static HWY_INLINE vec<F> first(vec<F> x, words<F> /*at*/) { return hn::Abs(x); }
  static HWY_INLINE vec<F> step(vec<F> best, vec<F> x, words<F> /*at*/) {
    return join(best, hn::Abs(x));
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) {
    return hn::BitCast(tag<F>{}, hn::Max(words_of<F>(a), words_of<F>(b)));
  }
  static HWY_INLINE F across_lanes(vec<F> best) {
    return std::bit_cast<F>(hn::GetLane(hn::MaxOfLanes(word_tag<F>{}, words_of<F>(best))));
  }
};

#if HWY_TARGET != HWY_SCALAR
/// iamax. A lane must be given its values in the order of their positions.
template <class F>
struct position_rule {
  using real = F;
  using result = index;
  struct part {
    words<F> key;
    words<F> at;
  };

  static HWY_INLINE part start() { return {splat_word<F>(0), splat_word<F>(0)}; }
  static HWY_INLINE part first(vec<F> x, words<F> at) { return {magnitude_keys<F>(x), at}; }
  static HWY_INLINE part step(part best, vec<F> x, words<F> at) {
    const words<F> key = magnitude_keys<F>(x);
    return {hn::Max(best.key, key), hn::IfThenElse(key > best.key, at, best.at)};
  }
  static HWY_INLINE part join(part a, part b) {
    const words<F> of_tie = hn::Min(a.at, b.at);
    return {hn::Max(a.key, b.key),
            hn::IfThenElse(a.key > b.key, a.at, hn::IfThenElse(b.key > a.key, b.at, of_tie))};
  }
  static HWY_INLINE part join_neighbours(part a, part b) {
    unzip_words(a.key, b.key);
    unzip_words(a.at, b.at);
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
  static HWY_INLINE void unzip_words(words<F>& a, words<F>& b) {
    const words<F> even = hn::ConcatEven(word_tag<F>{}, b, a);
    b = hn::ConcatOdd(word_tag<F>{}, b, a);
    a = even;
  }
};
#endif

/// Folds `load_from(row)` of every row. Each of four parts takes every fourth.
template <class Rule, class F, class Stored, class Load>
HWY_INLINE typename Rule::part fold_down(const batch<F, Stored>& values, Load load_from) {
  using part = typename Rule::part;
  part ways[4] = {Rule::start(), Rule::start(), Rule::start(), Rule::start()};
  const auto take = [&](part& way, index r) HWY_ATTR {
    way = Rule::step(way, load_from(values.row(r)), splat_word<F>(r));
  };
  index r = 0;
  for (; r + 4 <= values.rows; r += 4) {
    take(ways[0], r);
    take(ways[1], r + 1);
    take(ways[2], r + 2);
    take(ways[3], r + 3);
  }
  for (; r < values.rows; ++r) take(ways[0], r);
  return Rule::join(Rule::join(ways[0], ways[1]), Rule::join(ways[2], ways[3]));
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
