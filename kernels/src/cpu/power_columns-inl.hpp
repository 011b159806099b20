// The 1-, 2- and 3-norms of columns: sum_of_powers::accumulate, with a scale for each column.
#if defined(SLUICE_CPU_POWER_COLUMNS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_POWER_COLUMNS_INL
#undef SLUICE_CPU_POWER_COLUMNS_INL
#else
#define SLUICE_CPU_POWER_COLUMNS_INL
#endif

#include "cpu/short_results-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class Value, int Degree, class Stored>
class power_columns {
  using reducer = sum_of_powers<Value, Degree>;
  using state = typename reducer::state;
  using F = real_of<Value>;
  static constexpr index most = cpu_tuning::block_columns;

 public:
  static HWY_NOINLINE void add_columns(const reducer& /*chosen*/, const block& values,
                                       state* states) {
    const index columns = values.columns;
    if (columns < 1) return;
    HWY_ALIGN F scales[most];
    HWY_ALIGN F sums[most];
    int any_exponent = 0;
    for (index c = 0; c < columns; ++c) any_exponent |= states[c].exponent;
    if (HWY_LIKELY(any_exponent == 0)) {
      sum_columns(sums, values);
      if (HWY_LIKELY(add_if_safe(sums, columns, states))) return;
    } else {
      for (index c = 0; c < columns; ++c) scales[c] = reducer::scale(states[c]);
      sum_columns(sums, values, 0, columns, scales);
    }
    bool doubted[most];
    index first = columns;
    index last = 0;
    for (index c = 0; c < columns; ++c) {
      doubted[c] = !reducer::trusts(states[c], sums[c]);
      if (HWY_UNLIKELY(doubted[c])) {
        first = std::min(first, c);
        last = c + 1;
      } else {
        states[c].sum.add(double{sums[c]});
      }
    }
    if (HWY_LIKELY(last == 0)) return;

    find_largest(sums + first, values, first, last - first);
    bool again = false;
    for (index c = first; c < last; ++c) {
      doubted[c] = doubted[c] && reducer::rescale(states[c], sums[c]);
      scales[c] = reducer::scale(states[c]);
      again |= doubted[c];
    }
    if (!again) return;
    sum_columns(sums + first, values, first, last - first, scales + first);
    for (index c = first; c < last; ++c) {
      if (doubted[c]) states[c].sum.add(double{sums[c]});
    }
  }

  /// Takes the roots a vector at a time. Returns false, with results still to be replaced, if some
  /// column needs a scale.
  static HWY_NOINLINE bool finish_columns(const reducer& chosen, const block& values,
                                          const result_sink& to) {
    if (to.repeats != 1) return false;
    const index columns = values.columns;
    HWY_ALIGN F sums[most];
    sum_columns(sums, values);
    if (put_parts(chosen, +sums, columns, to)) return true;
    HWY_ALIGN F largest[most];
    find_largest(largest, values, 0, columns);
    bits doubtful = 0;
    for (index c = 0; c < columns; ++c)
      doubtful |=
          static_cast<bits>(!reducer::is_safe(sums[c])) & static_cast<bits>(largest[c] != 0);
    return doubtful == 0 && put_parts(chosen, +sums, columns, to, true);
  }

 private:
  using bits = typename format<F>::bits;
  using typed = grid<Value, Stored>;

  static HWY_INLINE bool add_if_safe(const F* sums, index columns, state* states) {
    if (!are_all_safe<reducer>(sums, columns)) return false;
    for (index c = 0; c < columns; ++c) states[c].sum.add(double{sums[c]});
    return true;
  }

  static HWY_NOINLINE void sum_columns(F* HWY_RESTRICT sums, const block& values) {
    for (index c = 0; c < values.columns; ++c) sums[c] = 0;
    sweep<typed>(
        sums, values, 0, values.columns,
        [](Value x, index /*column*/) HWY_ATTR { return reducer::term(x, 1); }, std::plus<F>{});
  }

  static HWY_NOINLINE void sum_columns(F* HWY_RESTRICT sums, const block& values, index first,
                                       index columns, const F* HWY_RESTRICT scales) {
    for (index c = 0; c < columns; ++c) sums[c] = 0;
    sweep<typed>(
        sums, values, first, columns,
        [=](Value x, index c) HWY_ATTR { return reducer::term(x, scales[c]); }, std::plus<F>{});
  }

  static HWY_NOINLINE void find_largest(F* HWY_RESTRICT largest, const block& values, index first,
                                        index columns) {
    for (index c = 0; c < columns; ++c) largest[c] = 0;
    sweep<typed, false>(
        largest, values, first, columns,
        [](Value x, index /*column*/) HWY_ATTR { return largest_part(x); },
        [](F a, F b) HWY_ATTR { return larger_magnitude(a, b); });
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
