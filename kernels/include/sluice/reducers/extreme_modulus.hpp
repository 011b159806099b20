// The inf- and -inf-norms.
#pragma once

#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

template <class Value>
class extreme_modulus {
 public:
  using value_type = Value;
  using real = real_of<Value>;
  static constexpr const char* name = "extreme magnitude";

  /// Magnitudes order as their bit patterns do, with NaN above infinity. For the smallest, a key
  /// is infinity's pattern minus the magnitude's, and NaN wraps round to the top again. Either way
  /// the largest key wins, so one kernel serves both norms.
  using state = typename format<real>::bits;
  using part = state;

  SLUICE_PORTABLE extreme_modulus(bool smallest, ending form)
      : sign_(smallest ? ~state{0} : 1), form_(form) {
    origin_ = smallest ? pattern_of(infinity<real>()) : 0;
  }

  [[nodiscard]] SLUICE_PORTABLE bool seeks_smallest() const { return origin_ != 0; }
  [[nodiscard]] SLUICE_PORTABLE ending form() const { return form_; }

  /// A divisor must be right where a complex modulus overflows or is subnormal, so the exponents
  /// of its patterns take the sign bit too.
  [[nodiscard]] SLUICE_PORTABLE bool has_wide_patterns() const {
    return is_complex_value<Value> && form_ == ending::divisor;
  }

  /// With wide patterns, the magnitude must not be subnormal.
  [[nodiscard]] SLUICE_PORTABLE part key_of(real magnitude, int exponent = 0) const {
    return pattern_of(magnitude, exponent) * sign_ + origin_;
  }

  SLUICE_PORTABLE static part neutral() { return 0; }
  [[nodiscard]] SLUICE_PORTABLE part term(Value x) const {
    if constexpr (is_complex_value<Value>) {
      const split_modulus<real> split(x);
      return has_wide_patterns() ? key_of(split.scaled, split.exponent) : key_of(split.rounded());
    } else {
      return key_of(modulus(x));
    }
  }
  SLUICE_PORTABLE static part join(part a, part b) { return math::max(a, b); }
  SLUICE_PORTABLE static void settle(state& s, part key) { s = join(s, key); }

  SLUICE_PORTABLE static state identity() { return 0; }
  SLUICE_PORTABLE static state merge(state a, state b) { return join(a, b); }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(state key, i64 repeats) const {
    return norm_outcome<real>(number_of(repeats == 0 ? 0 : (key - origin_) * sign_), form_);
  }

 private:
  static constexpr state unit = state{1} << format<real>::mantissa;
  /// Added to a finite pattern's exponent, and twice to the others.
  static constexpr int headroom = 64;

  [[nodiscard]] SLUICE_PORTABLE state pattern_of(real magnitude, int exponent = 0) const {
    const state bits = to_bits(magnitude);
    const int shift = bits >= format<real>::infinity_bits ? 2 * headroom : exponent + headroom;
    return has_wide_patterns() && bits != 0 ? bits + static_cast<state>(shift) * unit : bits;
  }

  [[nodiscard]] SLUICE_PORTABLE scaled_number number_of(state pattern) const {
    if (!has_wide_patterns() || pattern == 0) return {from_bits<real>(pattern)};
    if (pattern >= pattern_of(infinity<real>()))
      return {from_bits<real>(pattern - 2 * headroom * unit)};
    return {from_bits<real>(pattern % unit + to_bits(real{1})),
            static_cast<int>(pattern / unit) - format<real>::bias - headroom};
  }

  state sign_;
  state origin_ = 0;
  ending form_;
};

}  // namespace sluice::detail
