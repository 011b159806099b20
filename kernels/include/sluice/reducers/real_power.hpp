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
#include <sluice/reducers/reducer.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

template <class Value>
class real_power {
 public:
  using value_type = Value;
  using real = real_of<Value>;
  using wide = wide_of<real>;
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
  SLUICE_PORTABLE real_power(double p, norm_output output)
      : real_power(math::abs(p) >= tiny_order ? p : (p > 0 ? tiny_order : -tiny_order) / 2,
                   output == norm_output::divisor) {}

  [[nodiscard]] SLUICE_PORTABLE real p_high() const { return p_high_; }
  [[nodiscard]] SLUICE_PORTABLE real p_low() const { return p_low_; }
  [[nodiscard]] SLUICE_PORTABLE bool gives_divisor() const { return as_divisor_; }
  [[nodiscard]] SLUICE_PORTABLE real padding() const { return p_high_ > 0 ? 0 : infinity<real>(); }
  [[nodiscard]] SLUICE_PORTABLE state identity() const {
    return {{}, {with_sign_of_p(real(-log_type::unbounded)), real(0)}};
  }

  [[nodiscard]] SLUICE_PORTABLE log_type reference(log_type leader) const {
    return {math::rint(leader.whole * inverse_grid_) * grid_,
            math::rint(leader.fraction * inverse_grid_) * grid_};
  }

  /// Whichever has the larger term; `a` if they tie or `b` is NaN.
  [[nodiscard]] SLUICE_PORTABLE log_type dominant(log_type a, log_type b) const {
    const auto b_leads = with_sign_of_p(difference(b, a)) > real(0);
    return {math::select(b_leads, b.whole, a.whole), math::select(b_leads, b.fraction, a.fraction)};
  }

  /// Converts the sum to the reference of a leader that the present one does not dominate.
  SLUICE_PORTABLE void follow(state& s, log_type leader) const {
    const log_type from = reference(s.leader);
    const log_type to = reference(leader);
    s.leader = leader;
    if (both_hold(from.whole == to.whole, from.fraction == to.fraction)) return;
    s.sum.multiply(capped_term(widened(from), widened(to), p_, wide(0.0)));
  }

  SLUICE_PORTABLE static bool needs_new_leader(real batch_sum) {
    return batch_sum >= power_of_two<real>(ceiling_exponent);
  }

  /// The CPU has a tuned loop in place of this.
  template <class Batch>
  SLUICE_PORTABLE void add_batch(state& s, const Batch& batch) const {
    real sum = infinity<real>();
    if (s.sum.high != wide(0.0)) sum = batch.fold(plain_terms{{}, *this, reference(s.leader)});
    if (!(sum < power_of_two<real>(ceiling_exponent))) {
      follow(s, batch.fold(leaders{*this, s.leader}));
      sum = batch.fold(any_terms{{}, *this, reference(s.leader)});
    }
    s.sum.add(static_cast<wide>(sum));
  }

  [[nodiscard]] SLUICE_PORTABLE state merge(state a, state b) const {
    const log_type leader = dominant(a.leader, b.leader);
    follow(a, leader);
    follow(b, leader);
    a.sum.add(b.sum);
    return a;
  }

  [[nodiscard]] SLUICE_PORTABLE auto finish(const state& s, like<real, i64> /*count*/) const {
    return norm_outcome<real>(root_of(s), as_divisor_);
  }

 private:
  using scalar = scalar_of<real>;
  static constexpr double tiny_order = 0x1p-12;

  SLUICE_PORTABLE real_power(double p, bool as_divisor)
      : p_(p),
        p_high_(static_cast<scalar>(p)),
        p_low_(static_cast<scalar>(p - double{static_cast<scalar>(p)})),
        grid_(power_of_two<scalar>(3 - exponent_of(math::abs(p)))),
        inverse_grid_(power_of_two<scalar>(exponent_of(math::abs(p)) - 3)),
        as_divisor_(as_divisor) {}

  struct adder {
    SLUICE_PORTABLE static real neutral() { return real(0); }
    SLUICE_PORTABLE static real join(real a, real b) { return a + b; }
  };

  /// For ordinary numbers, and zeros if p > 0. Any other makes the sum infinite.
  struct plain_terms : adder {
    const real_power& owner;
    log_type base;

    [[nodiscard]] SLUICE_PORTABLE real step(real sum, Value x) const {
      const real own = power(log_of_plain(x), base, owner.p_high_, owner.p_low_).term;
      const real checked = math::select(has_plain_log(x), own, infinity<real>());
      const real adds_nothing = math::select(owner.p_high_ > real(0), real(0), real(-1));
      return math::select(largest_part(x) == adds_nothing, sum, sum + checked);
    }
  };

  struct any_terms : adder {
    const real_power& owner;
    log_type base;

    [[nodiscard]] SLUICE_PORTABLE real term(Value x) const {
      return capped_term(log_modulus(x), base, owner.p_high_, owner.p_low_);
    }
  };

  struct leaders {
    const real_power& owner;
    log_type so_far;

    [[nodiscard]] SLUICE_PORTABLE log_type neutral() const { return so_far; }
    SLUICE_PORTABLE static log_type term(Value x) { return log_modulus(x); }
    [[nodiscard]] SLUICE_PORTABLE log_type join(log_type a, log_type b) const {
      return owner.dominant(a, b);
    }
  };

  [[nodiscard]] SLUICE_PORTABLE real with_sign_of_p(real x) const {
    return math::select(p_high_ > real(0), x, -x);
  }

  SLUICE_PORTABLE static logarithm<wide> widened(log_type x) {
    return {static_cast<wide>(x.whole), static_cast<wide>(x.fraction)};
  }

  [[nodiscard]] SLUICE_PORTABLE scaled_number<real> root_of(const state& s) const {
    const wide sum = s.sum.value();
    const wide zero(0.0);
    const wide one(1.0);
    const wide infinite(infinity<double>());
    const auto is_unbounded = math::abs(s.leader.whole) == real(log_type::unbounded);
    // With a tiny p every term is within 10% of 1, and the root of two of them is beyond any range.
    const auto is_tiny = math::abs(p_) < wide(tiny_order);
    const auto is_beyond = either_holds(is_unbounded, both_hold(is_tiny, sum >= wide(1.5)));
    if (either_holds(!(sum > zero), is_beyond)) {
      const auto grows = math::select(is_unbounded, s.leader.whole, p_high_) > real(0);
      return {math::select(sum > zero, math::select(grows, infinite, zero), sum)};
    }
    const log_type on_grid = reference(s.leader);
    const logarithm<wide> base =
        widened({math::select(is_tiny, s.leader.whole, on_grid.whole),
                 math::select(is_tiny, s.leader.fraction, on_grid.fraction)});
    const logarithm<wide> log_sum = log_of_total<real>(math::select(is_tiny, one, sum));
    const wide large = log_sum.whole / p_;
    const wide small =
        base.fraction + (math::fma(-large, p_, log_sum.whole) + log_sum.fraction) / p_;
    const wide whole = math::rint(base.whole + large + small);
    return {math::exp2(((base.whole - whole) + large) + small), static_cast<like<real, int>>(whole),
            math::select(is_tiny, one, math::max(one, one / math::abs(p_)))};
  }

  template <class F>
  struct exponential {
    F exponent;
    F term;  // which may be NaN if it overflows
  };

  /// 2^((high + low) * (x - base)), with the rounding errors of the exponent put back.
  template <class F>
  SLUICE_PORTABLE static exponential<F> power(logarithm<F> x, logarithm<F> base, F high, F low) {
    const F wholes = x.whole - base.whole;
    const F fractions = x.fraction - base.fraction;
    const F distance = wholes + fractions;
    const F exponent = high * distance;
    const F lost = math::fma(high, (wholes - distance) + fractions,
                             math::fma(low, distance, math::fma(high, distance, -exponent)));
    const F rough = math::exp2_normal(exponent);
    const F ln2(static_cast<if_else<is_single<F>, float, double>>(ln_of_2));
    return {exponent, math::fma(rough, lost * ln2, rough)};
  }

  template <class F>
  SLUICE_PORTABLE static F capped_term(logarithm<F> x, logarithm<F> base, F high, F low) {
    const exponential<F> found = power(x, base, high, low);
    return math::select(found.exponent > F(float{ceiling_exponent}),
                        F(power_of_two<float>(ceiling_exponent)), found.term);
  }

  wide p_;
  real p_high_;
  real p_low_;
  real grid_;
  real inverse_grid_;
  like<real, bool> as_divisor_;
};

}  // namespace sluice::detail
