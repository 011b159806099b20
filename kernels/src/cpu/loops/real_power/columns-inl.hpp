// Other p-norms of columns.
#if defined(SLUICE_CPU_REAL_POWER_COLUMNS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_REAL_POWER_COLUMNS_INL
#undef SLUICE_CPU_REAL_POWER_COLUMNS_INL
#else
#define SLUICE_CPU_REAL_POWER_COLUMNS_INL
#endif

#include "cpu/loops/real_power/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Each lane holds one column, with a reference of its own. Those with a bit in `wanted` are added.
template <class Value, class F = real_of<Value>>
HWY_NOINLINE HWY_FLATTEN void add_columns_with_care(const real_power<Value>& reducer,
                                                    const batch<Value>& values, unsigned wanted,
                                                    typename real_power<Value>::state* states) {
  const tag<F> d;
  const power_terms<Value> terms(reducer);
  const index columns = values.columns;
  log_vec<F> logs[cpu_tuning::block_rows];
  log_vec<F> best{splat(reducer.identity().leader.whole), splat(F{0})};
  for (index r = 0; r != values.rows; ++r) {
    logs[r] = log_moduli<F>(load_at_most<Value>(values.row(r), columns, F{1}));
    best = terms.dominant(best, logs[r]);
  }
  HWY_ALIGN F wholes[lanes<F>];
  HWY_ALIGN F fractions[lanes<F>];
  hn::Store(best.whole, d, wholes);
  hn::Store(best.fraction, d, fractions);
  for (unsigned left = wanted; left != 0; left &= left - 1) {
    const index c = std::countr_zero(left);
    reducer.follow(states[c], reducer.dominant(states[c].leader, {wholes[c], fractions[c]}));
    const logarithm<F> base = reducer.reference(states[c].leader);
    wholes[c] = base.whole;
    fractions[c] = base.fraction;
  }
  const log_vec<F> bases{hn::Load(d, wholes), hn::Load(d, fractions)};
  for (index top = 0; top < values.rows; top += cpu_tuning::chain_length) {
    vec<F> sum = splat(F{0});
    for (index r = top; r != std::min(values.rows, top + cpu_tuning::chain_length); ++r)
      sum = sum + terms.relative(logs[r], bases);
    HWY_ALIGN F sums[lanes<F>];
    hn::Store(sum, d, sums);
    for (unsigned left = wanted; left != 0; left &= left - 1)
      states[std::countr_zero(left)].sum.add(sums[std::countr_zero(left)]);
  }
}

template <class Value>
HWY_FLATTEN void add_real_power_columns(const real_power<Value>& reducer,
                                        const batch<Value>& values,
                                        typename real_power<Value>::state* states) {
  constexpr index width = lanes<real_of<Value>>;
  quick_powers<Value> quick(reducer);
  for (index r = 0; r < values.rows; r += cpu_tuning::block_rows) {
    const index rows = std::min(cpu_tuning::block_rows, values.rows - r);
    for (index first = 0; first < values.columns; first += width) {
      const batch<Value> some =
          values.part(r, first, rows, std::min(width, values.columns - first));
      const unsigned left = quick.add_columns(states + first, some);
      if (left != 0) add_columns_with_care(reducer, some, left, states + first);
    }
  }
}

/// Whether each result is just the root of its sum, for a p that is not so small that the root
/// would magnify rounding errors.
template <class Value>
HWY_INLINE bool has_plain_roots(const real_power<Value>& reducer, const result_sink& to) {
  return !reducer.gives_divisor() && !to.keeps_state && to.repeats == 1 &&
         16 * math::abs(reducer.p_high()) >= 1;
}

/// For columns of at most chain_length rows with plain roots, such as those of an (N, 3) array.
/// Each lane holds one column, and its dominant element is the reference. Calls `redo(column)` for
/// a column that needs a state, as one does whose result is NaN or near the ends of the range.
template <class Value, class Redo, class F = real_of<Value>>
HWY_FLATTEN void finish_short_columns(const real_power<Value>& reducer, const batch<Value>& rows,
                                      const result_sink& to, Redo redo) {
  const power_terms<Value> terms(reducer);
  const tag<F> d;
  const result_sink::line out = to.lines[0];
  for (index column = 0; column < rows.columns; column += lanes<F>) {
    const batch<Value> some =
        rows.part(0, column, rows.rows, std::min(lanes<F>, rows.columns - column));
    log_vec<F> logs[cpu_tuning::chain_length];
    log_vec<F> leader{splat(F{0}), splat(F{0})};
    for (index r = 0; r != rows.rows; ++r) {
      logs[r] = log_moduli<F>(load_at_most<Value>(some.row(r), some.columns, F{1}));
      leader = r == 0 ? logs[r] : terms.dominant(leader, logs[r]);
    }
    vec<F> sum = splat(F{0});
    for (index r = 0; r != rows.rows; ++r) sum = sum + terms.relative(logs[r], leader);

    const log_vec<F> of_sum = logs_of_normal<F>(sum);
    const vec<F> above = (of_sum.whole + of_sum.fraction) / splat(reducer.p_high());
    const vec<F> exponent = leader.whole + (above + leader.fraction);
    const auto is_zero = leader.whole == splat<F>(-logarithm<F>::unbounded);
    const auto is_normal = hn::Abs(exponent) < splat(F{format<F>::bias - 2});
    const auto is_plain = hn::AndNot(hn::IsNaN(sum), hn::Or(is_zero, is_normal));
    const nearest_integer<F> whole(exponent);
    const vec<F> rest = ((leader.whole - whole.value()) + above) + leader.fraction;
    const vec<F> norms = hn::IfThenZeroElse(is_zero, whole.exp2_with(rest));
    if (HWY_LIKELY(hn::AllTrue(d, is_plain) && some.columns == lanes<F> &&
                   out.stride == sizeof(F))) {
      hn::StoreU(norms, d, reinterpret_cast<F*>(out.first) + column);
      continue;
    }
    HWY_ALIGN F found[lanes<F>];
    hn::Store(hn::IfThenElse(is_plain, norms, splat(F{-1})), d, found);
    for (index c = 0; c != some.columns; ++c)
      found[c] < 0 ? redo(column + c) : to.put(column + c, found[c]);
  }
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
