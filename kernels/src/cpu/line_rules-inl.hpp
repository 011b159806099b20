// Reductions that need no state, lane by lane. A rule has a `part` that begins as `start()`. `step`
// adds values that are at some positions in their lines, and its `padding` changes nothing; `first`
// is a quicker step from the start. `join` merges two parts, and `join_pairs` the lanes of two
// that face_lanes pairs. `store` writes a result for each lane, and `store_first` for some. A rule
// that has limits can be trusted only if its `measure` is within them.
#if defined(SLUICE_CPU_LINE_RULES_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LINE_RULES_INL
#undef SLUICE_CPU_LINE_RULES_INL
#else
#define SLUICE_CPU_LINE_RULES_INL
#endif

#include <sluice/reducers/sum_of_powers.hpp>

#include "cpu/channels-inl.hpp"
#include "cpu/roots-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Of the rules whose part is one vector.
template <class Rule, class Value, class F = real_of<Value>>
struct value_rule {
  using value = Value;
  using real = F;
  using result = F;
  using part = vec<F>;
  static constexpr F padding = 0;

  static HWY_INLINE part start() { return splat(F{0}); }
  template <index Held>
  static HWY_INLINE part join_pairs(part a, part b) {
    face_lanes<F, Held>(a, b);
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

/// The sum of complex values, given as their parts, for one result. Real parts must be in even
/// lanes.
template <class F>
struct pair_sum_rule : sum_rule<F> {
  using result = complex_pair<F>;

  static HWY_INLINE result across_lanes(vec<F> sums) { return sum_of_pairs(tag<F>{}, sums); }
};

#if HWY_TARGET != HWY_SCALAR
/// The sums of complex floats. Each is moved as the bits of one double, so its parts need no
/// sorting.
struct packed_sum_rule : value_rule<packed_sum_rule, double> {
  static HWY_INLINE part first(part z, words<double> /*at*/) { return join(start(), z); }
  static HWY_INLINE part step(part sum, part z, words<double> /*at*/) { return join(sum, z); }
  static HWY_INLINE part join(part a, part b) {
    const tag<float> parts;
    return hn::BitCast(tag<double>{}, hn::BitCast(parts, a) + hn::BitCast(parts, b));
  }
};
#endif

template <class F>
struct complex_sum_rule {
  using value = complex_pair<F>;
  using real = F;
  using result = complex_pair<F>;
  using part = complex_vec<F>;
  static constexpr F padding = 0;

  static HWY_INLINE part start() { return {splat(F{0}), splat(F{0})}; }
  static HWY_INLINE part first(part z, words<F> /*at*/) { return start() + z; }
  static HWY_INLINE part step(part sum, part z, words<F> /*at*/) { return sum + z; }
  static HWY_INLINE part join(part a, part b) { return a + b; }
  template <index Held>
  static HWY_INLINE part join_pairs(part a, part b) {
    return {sum_rule<F>::template join_pairs<Held>(a.re, b.re),
            sum_rule<F>::template join_pairs<Held>(a.im, b.im)};
  }
  static HWY_INLINE void store(part done, result* out) {
    hn::StoreInterleaved2(done.re, done.im, tag<F>{}, reinterpret_cast<F*>(out));
  }
  static HWY_INLINE void store_first(part done, index count, result* out) {
    HWY_ALIGN F all[2 * lanes<F>];
    hn::StoreInterleaved2(done.re, done.im, tag<F>{}, all);
    for (index i = 0; i != count; ++i) out[i] = {all[2 * i], all[2 * i + 1]};
  }
};

template <class Value, int Degree, bool TakesRoots = true, class F = real_of<Value>>
struct power_rule : value_rule<power_rule<Value, Degree, TakesRoots>, Value> {
  using reducer = sum_of_powers<Value, Degree>;
  static constexpr int degree = Degree;
  static constexpr int root = TakesRoots ? Degree : 1;
  /// Real magnitudes lose nothing to underflow, and if their sum is NaN it is right.
  static constexpr F lowest = Degree == 1 && !is_complex_value<Value> ? 0 : reducer::lowest_trusted;
  static constexpr F highest = reducer::highest_trusted;

  static HWY_INLINE vec<F> first(vec_of<Value> x, words<F> /*at*/) {
    if constexpr (is_complex_value<Value>) {
      return add_power<Degree>(splat(F{0}), x);
    } else {
      return Degree == 1 ? hn::Abs(x) : x * (Degree == 2 ? x : x * hn::Abs(x));
    }
  }
  static HWY_INLINE vec<F> step(vec<F> sum, vec_of<Value> x, words<F> /*at*/) {
    return add_power<Degree>(sum, x);
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) { return a + b; }
  static HWY_INLINE words<F> measure(vec<F> sum) { return words_of<F>(sum); }
  static HWY_INLINE vec<F> results(vec<F> sum) { return roots<root, F>(sum); }
};

/// Of complex values it finds the largest part, which is not their inf-norm.
template <class Value, class F = real_of<Value>>
struct largest_rule : value_rule<largest_rule<Value>, Value> {
  static HWY_INLINE vec<F> first(vec_of<Value> x, words<F> /*at*/) {
    if constexpr (is_complex_value<Value>) {
      return join(hn::Abs(x.re), hn::Abs(x.im));
    } else {
      return hn::Abs(x);
    }
  }
  static HWY_INLINE vec<F> step(vec<F> best, vec_of<Value> x, words<F> at) {
    return join(best, first(x, at));
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) {
    // Otherwise g++ keeps each part twice, as words and as values, and runs out of registers.
    return in_register(hn::BitCast(tag<F>{}, hn::Max(words_of<F>(a), words_of<F>(b))));
  }
  static HWY_INLINE F across_lanes(vec<F> best) {
    return std::bit_cast<F>(hn::GetLane(hn::MaxOfLanes(word_tag<F>{}, words_of<F>(best))));
  }
};

/// The inf-norm of complex values.
template <class F>
struct largest_square_rule : value_rule<largest_square_rule<F>, complex_pair<F>> {
  using reducer = sum_of_powers<complex_pair<F>, 2>;
  static constexpr int degree = 2;
  static constexpr int root = 2;
  static constexpr F lowest = reducer::lowest_trusted;
  static constexpr F highest = reducer::highest_trusted;

  static HWY_INLINE vec<F> first(complex_vec<F> z, words<F> /*at*/) {
    return hn::Abs(squared_moduli(z, splat(F{1})));  // a NaN may have a sign
  }
  static HWY_INLINE vec<F> step(vec<F> best, complex_vec<F> z, words<F> at) {
    return join(best, first(z, at));
  }
  static HWY_INLINE vec<F> join(vec<F> a, vec<F> b) { return largest_rule<F>::join(a, b); }
  static HWY_INLINE words<F> measure(vec<F> square) { return words_of<F>(square); }
  static HWY_INLINE vec<F> results(vec<F> square) { return hn::Sqrt(square); }
};

template <class T>
struct two_of {
  T left;
  T right;
};

/// What fold_down needs of a rule, for two vectors side by side.
template <class Rule>
struct twice {
  using real = typename Rule::real;
  using part = two_of<typename Rule::part>;

  static HWY_INLINE part start() { return {Rule::start(), Rule::start()}; }
  static HWY_INLINE part step(part found, two_of<vec_of<typename Rule::value>> x, words<real> at) {
    return {Rule::step(found.left, x.left, at), Rule::step(found.right, x.right, at)};
  }
  static HWY_INLINE part join(part a, part b) {
    return {Rule::join(a.left, b.left), Rule::join(a.right, b.right)};
  }
};

/// Folds `load_from(row)` of every row. Each of four parts takes every fourth.
template <class Rule, class Rows, class Load, class F = typename Rule::real>
HWY_INLINE typename Rule::part fold_down(const Rows& values, Load load_from) {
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
