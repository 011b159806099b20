// logsumexp. A batch is folded twice: for its largest value, and then for the sum of
// exp(x - reference). The reference is that value rounded to a multiple of 8. So most states share
// it, and a sum can be converted only a few times before it is negligible.
#pragma once

#include <sluice/reducers/logarithm.hpp>
#include <sluice/reducers/reducer.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

/// sum * exp(reference)
template <class Sum, class F>
struct exponential_sum {
  Sum sum;
  F reference;
};

template <class F>
class log_sum_exp {
  using wide = wide_of<F>;
  using scalar = scalar_of<F>;

 public:
  using value_type = F;
  using part = exponential_sum<F, F>;
  using state = exponential_sum<total<F>, F>;
  static constexpr const char* name = "log of the sum of exponentials";
  static constexpr bool is_heavy = true;

  /// The reference is finite, so the terms of infinities are 0 and infinity.
  template <class Batch>
  SLUICE_LANEWISE static auto summarize(const Batch& batch) {
    using X = decltype(batch.first());
    const X top = math::min(batch.fold(maximum{}), X(format<F>::largest));
    const X reference = math::rint(top * X(0.125F)) * X(8);
    return exponential_sum<X, X>{batch.fold(exponentials<X>{reference}), reference};
  }
  SLUICE_PORTABLE static void settle(state& s, part p, like<F, int> /*count*/) {
    s = merge(s, {total<F>::of(static_cast<wide>(p.sum)), p.reference});
  }

  SLUICE_PORTABLE static state identity() { return {{}, maximum::neutral()}; }
  SLUICE_PORTABLE static state merge(state a, state b) {
    if (a.reference != b.reference) {
      const F common = math::max(a.reference, b.reference);
      a.sum.multiply(static_cast<wide>(exponential(a.reference - common)));
      b.sum.multiply(static_cast<wide>(exponential(b.reference - common)));
      a.reference = common;
    }
    a.sum.add(b.sum);
    return a;
  }

  SLUICE_PORTABLE static auto finish(const state& s, like<F, i64> /*count*/) {
    const wide sum = s.sum.value();
    const auto rounded = static_cast<F>(sum);
    if (rounded == F(0)) return outcome_of(-infinity<F>());
    if (!is_in_range(rounded)) return outcome_of(rounded);
    const logarithm<wide> log_sum = log_of_total<F>(sum);
    const wide rough = math::fma(log_sum.whole, wide(ln_of_2), static_cast<wide>(s.reference));
    return outcome_of(static_cast<F>(math::fma(log_sum.fraction, wide(ln_of_2), rough)));
  }

 private:
  template <class X>
  SLUICE_LANEWISE static X exponential(X x) {
    return math::exp2_normal(x * X(static_cast<scalar>(log2_of_e)));
  }

  /// Whether or not this drops a NaN, the sum has it.
  struct maximum {
    SLUICE_PORTABLE static F neutral() { return F(-format<F>::largest); }
    template <class X>
    SLUICE_LANEWISE static X term(X x) {
      return x;
    }
    template <class X>
    SLUICE_LANEWISE static X join(X a, X b) {
      return math::max(a, b);
    }
  };

  template <class X>
  struct exponentials {
    X reference;

    SLUICE_PORTABLE static F neutral() { return F(0); }
    template <class Y>
    [[nodiscard]] SLUICE_LANEWISE Y term(Y x) const {
      return exponential(x - Y(reference));
    }
    template <class Y>
    SLUICE_LANEWISE static Y join(Y a, Y b) {
      return a + b;
    }
  };
};

struct logsumexp_reduction : reduction_defaults {
  static constexpr bool widens_integers = true;
  static constexpr bool takes_complex = false;

  template <class Value, class Use>
  static auto with_reducer(const reducer_params& /*params*/, Use use) {
    return use(log_sum_exp<Value>{});
  }
};

}  // namespace sluice::detail
