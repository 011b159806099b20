// The inf- and -inf-norms.
#pragma once

#include <sluice/reducers/values.hpp>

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
  struct state {
    typename format<real>::bits key;
  };

  SLUICE_PORTABLE explicit extreme_modulus(bool smallest)
      : sign_(smallest ? ~bits{0} : 1), origin_(smallest ? format<real>::infinity_bits : 0) {}

  [[nodiscard]] SLUICE_PORTABLE bool seeks_smallest() const { return origin_ != 0; }
  SLUICE_PORTABLE static state identity() { return {}; }
  [[nodiscard]] SLUICE_PORTABLE real padding() const { return from_bits<real>(origin_); }

  SLUICE_PORTABLE void include(state& s, real magnitude) const {
    s.key = math::max(s.key, to_bits(magnitude) * sign_ + origin_);
  }

  template <int Count>
  SLUICE_PORTABLE void accumulate(state& s, const Value (&batch)[Count]) const {
    SLUICE_UNROLL
    for (const Value& x : batch) include(s, modulus(x));
  }

  SLUICE_PORTABLE static state merge(state a, state b) { return {math::max(a.key, b.key)}; }

  [[nodiscard]] SLUICE_PORTABLE real finish(const state& s, i64 /*repeats*/) const {
    return from_bits<real>((s.key - origin_) * sign_);
  }

 private:
  using bits = typename format<real>::bits;

  bits sign_;
  bits origin_;
};

}  // namespace sluice::detail
