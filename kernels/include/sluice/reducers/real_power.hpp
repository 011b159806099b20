// The p-norm for any other p, positive or negative.
//
// A term is 2^(p * (log2|x| - reference)). Working on logarithms keeps terms that a division by a
// scale would flush to zero, which matters for |p| < 1.
//
// The reference is the logarithm of a dominant element, rounded to a grid on which one step changes
// a term by 2^8 to 2^16. Most states therefore share it, and merge with no conversion; and a sum
// can be converted only a few times before it is negligible, so those errors do not pile up.
#pragma once

#include <sluice/reducers/logarithm.hpp>
#include <sluice/reducers/outcome.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

template <class Value>
class real_power {
 public:
  using value_type = Value;
  using real = real_of<Value>;
  using log_type = logarithm<real>;
  static constexpr const char* name = "sum of real powers";
  static constexpr bool is_heavy = true;

  /// A term stops at 2^this. A batch whose sum gets there needs a new reference.
  static constexpr int ceiling_exponent = 40;

  struct state {
    total<real> sum;
    log_type leader;  // a large element if p > 0, a small one if p < 0
  };

  /// For 0 < |p| < 2^64.
  SLUICE_PORTABLE real_power(double p, ending form)
      : p_(math::abs(p) >= tiny_order ? p : (p > 0 ? tiny_order : -tiny_order) / 2),
        p_high_(static_cast<real>(p_)),
        p_low_(static_cast<real>(p_ - double{p_high_})),
        grid_(power_of_two<real>(3 - exponent_of(math::abs(p_)))),
        inverse_grid_(1 / grid_),
        form_(form) {}

  [[nodiscard]] SLUICE_PORTABLE real p_high() const { return p_high_; }
  [[nodiscard]] SLUICE_PORTABLE real p_low() const { return p_low_; }
  [[nodiscard]] SLUICE_PORTABLE real grid() const { return grid_; }
  [[nodiscard]] SLUICE_PORTABLE ending form() const { return form_; }
  [[nodiscard]] SLUICE_PORTABLE real padding() const { return p_high_ > 0 ? 0 : infinity<real>(); }
  [[nodiscard]] SLUICE_PORTABLE state identity() const {
    return {{}, {p_high_ > 0 ? -log_type::unbounded : log_type::unbounded, 0}};
  }

  [[nodiscard]] SLUICE_PORTABLE log_type reference(log_type leader) const {
    return {math::rint(leader.whole * inverse_grid_) * grid_,
            math::rint(leader.fraction * inverse_grid_) * grid_};
  }

  /// Whichever has the larger term; `a` if they tie or `b` is NaN.
  [[nodiscard]] SLUICE_PORTABLE log_type dominant(log_type a, log_type b) const {
    const real lead = difference(b, a);
    return (p_high_ > 0 ? lead : -lead) > 0 ? b : a;
  }

  /// Converts the sum to the reference of a leader that the present one does not dominate.
  SLUICE_PORTABLE void follow(state& s, log_type leader) const {
    const log_type from = reference(s.leader);
    const log_type to = reference(leader);
    s.leader = leader;
    if (from.whole == to.whole && from.fraction == to.fraction) return;
    s.sum.multiply(term<double>({from.whole, from.fraction}, {to.whole, to.fraction}, p_, 0, true));
  }

  SLUICE_PORTABLE static bool needs_new_leader(real batch_sum) {
    return batch_sum >= power_of_two<real>(ceiling_exponent);
  }

  template <int Count, class Has>
  SLUICE_PORTABLE void accumulate(state& s, const Value (&batch)[Count], Has has) const {
    if (s.sum.high != 0 && accumulate_plain(s, batch, has)) return;
    log_type logs[Count];
    log_type best = s.leader;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      logs[i] = log_modulus(batch[i]);
      if (has(i)) best = dominant(best, logs[i]);
    }
    follow(s, best);
    const log_type base = reference(s.leader);
    real sum = 0;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      const real own = term(logs[i], base, p_high_, p_low_, true);
      if (has(i)) sum += own;
    }
    s.sum.add(double{sum});
  }

  [[nodiscard]] SLUICE_PORTABLE state merge(state a, state b) const {
    const log_type leader = dominant(a.leader, b.leader);
    follow(a, leader);
    follow(b, leader);
    a.sum.add(b.sum);
    return a;
  }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(const state& s, i64 repeats) const {
    return norm_outcome<real>(root_of(s, repeats), form_);
  }

 private:
  static constexpr double tiny_order = 0x1p-12;

  /// Adds a batch of ordinary numbers, and zeros if p > 0, that needs no new reference. For any
  /// other it returns false.
  template <int Count, class Has>
  SLUICE_PORTABLE bool accumulate_plain(state& s, const Value (&batch)[Count], Has has) const {
    const log_type base = reference(s.leader);
    const real adds_nothing = p_high_ > 0 ? 0 : -1;
    real sum = 0;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      const real own = term(log_of_plain(batch[i]), base, p_high_, p_low_, false);
      const real checked = has_plain_log(batch[i]) ? own : infinity<real>();
      if (both_hold(has(i), largest_part(batch[i]) != adds_nothing)) sum += checked;
    }
    if (!(sum < power_of_two<real>(ceiling_exponent))) return false;
    s.sum.add(double{sum});
    return true;
  }

  [[nodiscard]] SLUICE_PORTABLE scaled_number root_of(const state& s, i64 repeats) const {
    const double sum = s.sum.value() * static_cast<double>(repeats);
    if (!(sum > 0)) return {sum};
    if (s.leader.whole == log_type::unbounded) return {infinity<double>()};
    if (s.leader.whole == -log_type::unbounded) return {0};
    if (math::abs(p_) < tiny_order) {
      // Every term is within 10% of 1, and the root of two of them is beyond any double's range.
      if (sum < 1.5) return from_logarithm(s.leader.whole, 0, s.leader.fraction, 1);
      return {p_ > 0 ? infinity<double>() : 0};
    }
    const log_type base = reference(s.leader);
    const logarithm<double> log_sum = log_of_normal(sum);
    const double quotient = log_sum.whole / p_;
    const double rest = (math::fma(-quotient, p_, log_sum.whole) + log_sum.fraction) / p_;
    return from_logarithm(base.whole, quotient, double{base.fraction} + rest,
                          math::max(1.0, 1 / math::abs(p_)));
  }

  /// 2^((high + low) * (x - base)), with the rounding errors of the exponent put back. Unless it
  /// `is_capped`, one that overflows may be NaN.
  template <class F>
  SLUICE_PORTABLE static F term(logarithm<F> x, logarithm<F> base, F high, F low, bool is_capped) {
    const F wholes = x.whole - base.whole;
    const F fractions = x.fraction - base.fraction;
    const F distance = wholes + fractions;
    const F exponent = high * distance;
    const F lost = math::fma(high, (wholes - distance) + fractions,
                             math::fma(low, distance, math::fma(high, distance, -exponent)));
    const F rough = math::exp2_normal(exponent);
    constexpr double ln2 = 0.69314718055994531;  // NOLINT(modernize-use-std-numbers): no headers
    const F exact = math::fma(rough, lost * static_cast<F>(ln2), rough);
    return is_capped && exponent > ceiling_exponent ? power_of_two<F>(ceiling_exponent) : exact;
  }

  /// 2^(exact + large + small), where `exact` is a multiple of 1/2.
  SLUICE_PORTABLE static scaled_number from_logarithm(double exact, double large, double small,
                                                      double sensitivity) {
    const double whole = math::rint(exact + large + small);
    return {math::exp2(((exact - whole) + large) + small), static_cast<int>(whole), sensitivity};
  }

  double p_;
  real p_high_;
  real p_low_;
  real grid_;
  real inverse_grid_;
  ending form_;
};

}  // namespace sluice::detail
