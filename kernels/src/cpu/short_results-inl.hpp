// Results that are each one short row or column. Their parts are finished a vector at a time, with
// no state in between.
#if defined(SLUICE_CPU_SHORT_RESULTS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_SHORT_RESULTS_INL
#undef SLUICE_CPU_SHORT_RESULTS_INL
#else
#define SLUICE_CPU_SHORT_RESULTS_INL
#endif

#include "cpu/columns-inl.hpp"
#include "cpu/roots-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

// Each put_parts stores `count` results, or returns false if some need a state after all.

template <class Value, summand Term, std::floating_point F>
HWY_INLINE bool put_parts(const float_sum<Value, Term>& reducer, const F* sums, index count,
                          const result_sink& to) {
  const auto divisor = static_cast<F>(reducer.divisor);
  put_all<F>(to.lines[0], count, [&](index i) HWY_ATTR { return sums[i] / divisor; });
  return true;
}

template <class Value, summand Term, class F>
HWY_INLINE bool put_parts(const float_sum<Value, Term>& reducer, const complex_pair<F>* sums,
                          index count, const result_sink& to) {
  const auto divisor = static_cast<F>(reducer.divisor);
  put_all<complex_pair<F>>(to.lines[0], count, [&](index i) HWY_ATTR {
    return complex_pair<F>{sums[i].re / divisor, sums[i].im / divisor};
  });
  return true;
}

template <class Value>
HWY_INLINE bool put_parts(const extreme_modulus<Value>& reducer,
                          const typename extreme_modulus<Value>::part* keys, index count,
                          const result_sink& to) {
  using F = real_of<Value>;
  if (reducer.form() != ending::norm) return false;
  // A key is the modulus's bits, or infinity's less those.
  const auto origin = reducer.key_of(0);
  const auto negates = mask_if<decltype(+origin)>(reducer.seeks_smallest());
  put_all<F>(to.lines[0], count, [&](index i) HWY_ATTR {
    return from_bits<F>(negate_where(negates, keys[i] - origin));
  });
  return true;
}

template <class Reducer, class F>
HWY_INLINE bool are_all_safe(const F* sums, index count) {
  typename format<F>::bits doubtful = 0;
  for (index i = 0; i < count; ++i) doubtful |= Reducer::is_safe(sums[i]) ? 0U : 1U;
  return doubtful == 0;
}

template <int Degree, class F>
HWY_NOINLINE void take_roots(F* sums, index count) {
  index done = 0;
  for (; done + lanes<F> <= count; done += lanes<F>)
    hn::StoreU(roots<Degree, F>(load<F>(sums, done)), tag<F>{}, sums + done);
  if (done == count) return;
  const F* rest = sums + done;
  store_some(roots<Degree, F>(load_at_most<F>(rest, count - done, F{0})), count - done,
             sums + done);
}

/// With `are_checked`, any sum that is not safe is known to be of zeros. Sums that are stored may
/// have been changed.
template <class Value, int Degree, class F>
HWY_INLINE bool put_parts(const sum_of_powers<Value, Degree>& reducer, F* sums, index count,
                          const result_sink& to, bool are_checked = false) {
  if (reducer.form == ending::divisor && to.lines[0].size != sizeof(norm_divisor<F>)) return false;
  if (!are_checked && !are_all_safe<sum_of_powers<Value, Degree>>(sums, count)) return false;
  if constexpr (Degree != 1) {
    if (reducer.form != ending::sum) take_roots<Degree>(sums, count);
  }
  if (reducer.form == ending::divisor) {
    // A norm from a safe sum needs no factor.
    put_all<norm_divisor<F>>(to.lines[0], count, [&](index i) HWY_ATTR {
      return norm_divisor<F>{sums[i] == 0 ? F{-1} : F{1}, sums[i] == 0 ? F{-1} : sums[i]};
    });
  } else {
    put_all<F>(to.lines[0], count, [&](index i) HWY_ATTR { return sums[i]; });
  }
  return true;
}

/// The columns of a lane-wise reducer.
template <class Stored, class Reducer>
HWY_INLINE bool finish_short_columns(const Reducer& reducer, const block& values,
                                     const result_sink& to) {
  using loops = column_loops<Reducer, Stored>;
  using part = typename Reducer::part;
  if (to.repeats != 1) return false;
  HWY_ALIGN part parts[cpu_tuning::block_columns];
  if constexpr (needs_index<Reducer>) {
    if (to.lines[0].size != sizeof(index)) return false;
    HWY_ALIGN part rows[cpu_tuning::block_columns];
    loops::find_best(reducer, parts, rows, values);
    const auto position_of = loops::positions_in(values);
    put_all<u64>(to.lines[0], values.columns, [&, reducer, position_of](index c) HWY_ATTR {
      return reducer.finish({parts[c], position_of(rows[c])}, 1).item[0].low;
    });
    return true;
  } else if constexpr (requires { put_parts(reducer, +parts, 0, to); }) {
    loops::join_rows(reducer, parts, values);
    return put_parts(reducer, +parts, values.columns, to);
  } else if constexpr (!heavy<Reducer>) {
    // Sums of integers and counts have eight bytes, and an extreme those of an element.
    using bits = hwy::UnsignedFromSize<results_of<Reducer> == 2 ? sizeof(Stored) : sizeof(u64)>;
    if (to.lines[0].size != sizeof(bits) || to.lines[1].first != nullptr) return false;
    loops::join_rows(reducer, parts, values);
    put_all<bits>(to.lines[0], values.columns, [&, reducer](index c) HWY_ATTR {
      auto state = reducer.identity();
      reducer.settle(state, parts[c]);
      return static_cast<bits>(reducer.finish(state, 1).item[0].low);
    });
    return true;
  }
  return false;
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
