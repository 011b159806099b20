// Norms and sums of points in two to four dimensions, which are common, in one pass.
#if defined(SLUICE_CPU_FEW_ROWS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_FEW_ROWS_INL
#undef SLUICE_CPU_FEW_ROWS_INL
#else
#define SLUICE_CPU_FEW_ROWS_INL
#endif

#include "cpu/short_results-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// How a reducer of real values treats a point, and whether it `applies` as it was chosen.
template <class Reducer>
struct point_rule;

template <class F, int Degree>
struct point_rule<sum_of_powers<F, Degree>> {
  using reducer = sum_of_powers<F, Degree>;
  static bool applies(const reducer& chosen) { return chosen.form == ending::norm; }
  static HWY_INLINE F term(F x) { return reducer::term(x, 1); }
  static HWY_INLINE F join(F a, F b) { return a + b; }
  /// A sum of magnitudes loses nothing to underflow.
  static HWY_INLINE bool is_safe(F sum) {
    return Degree == 1 ? sum <= format<F>::largest : reducer::is_safe(sum);
  }
  static HWY_INLINE F finish(F sum) { return root_of<Degree>(sum); }
};

template <class F>
struct point_rule<extreme_modulus<F>> {
  using bits = typename format<F>::bits;
  static bool applies(const extreme_modulus<F>& chosen) {
    return chosen.form() == ending::norm && !chosen.seeks_smallest();
  }
  static HWY_INLINE bits term(F x) { return to_bits(math::abs(x)); }
  static HWY_INLINE bits join(bits a, bits b) { return math::max(a, b); }
  static HWY_INLINE bool is_safe(bits /*largest*/) { return true; }
  static HWY_INLINE F finish(bits largest) { return from_bits<F>(largest); }
};

template <class F>
struct point_rule<float_sum<F, summand::value>> {
  static bool applies(const float_sum<F, summand::value>& chosen) { return chosen.divisor == 1; }
  static HWY_INLINE F term(F x) { return x; }
  static HWY_INLINE F join(F a, F b) { return a + b; }
  static HWY_INLINE bool is_safe(F /*sum*/) { return true; }
  static HWY_INLINE F finish(F sum) { return sum + 0; }  // every sum starts from +0
};

template <class Rule, index Rows, class F>
bool put_points(F* HWY_RESTRICT out, grid<F> values, index columns) {
  using bits = typename format<F>::bits;
  bits doubtful = 0;
  for (index c = 0; c < columns; ++c) {
    auto part = Rule::term(values.at(0, c));
    for (index r = 1; r != Rows; ++r) part = Rule::join(part, Rule::term(values.at(r, c)));
    doubtful |= static_cast<bits>(!Rule::is_safe(part));
    out[c] = Rule::finish(part);
  }
  return doubtful == 0;
}

/// Returns false, with results still to be replaced, for other columns or if some need a scale.
template <class Reducer, class F = typename Reducer::value_type>
bool finish_few_rows(const Reducer& reducer, const block& values, const result_sink& to) {
  using rule = point_rule<Reducer>;
  if (values.rows < 2 || values.rows > 4 || to.repeats != 1 ||
      to.lines[0].stride != index{sizeof(F)} || !rule::applies(reducer))
    return false;
  const auto put = values.rows == 2   ? put_points<rule, 2, F>
                   : values.rows == 3 ? put_points<rule, 3, F>
                                      : put_points<rule, 4, F>;
  return put(reinterpret_cast<F*>(to.lines[0].first), grid<F>(values), values.columns);
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
