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
      : sign_(smallest ? ~state{0} : 1),
        origin_(smallest ? format<real>::infinity_bits : 0),
        form_(form) {}

  [[nodiscard]] SLUICE_PORTABLE bool seeks_smallest() const { return origin_ != 0; }
  [[nodiscard]] SLUICE_PORTABLE ending form() const { return form_; }
  [[nodiscard]] SLUICE_PORTABLE part key_of(real magnitude) const {
    return to_bits(magnitude) * sign_ + origin_;
  }

  SLUICE_PORTABLE static part neutral() { return 0; }
  [[nodiscard]] SLUICE_PORTABLE part term(Value x) const { return key_of(modulus(x)); }
  SLUICE_PORTABLE static part join(part a, part b) { return math::max(a, b); }
  SLUICE_PORTABLE static void settle(state& s, part key) { s = join(s, key); }

  SLUICE_PORTABLE static state identity() { return 0; }
  SLUICE_PORTABLE static state merge(state a, state b) { return join(a, b); }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(state key, i64 repeats) const {
    return norm_outcome<real>({repeats == 0 ? 0 : from_bits<real>((key - origin_) * sign_)}, form_);
  }

 private:
  state sign_;
  state origin_;
  ending form_;
};

}  // namespace sluice::detail
