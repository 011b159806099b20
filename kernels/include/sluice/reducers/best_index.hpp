// argmin, argmax, iamin and iamax. Each value becomes an unsigned key, and the largest key wins.
// Every NaN has the top key, and the two zeros share one. Positions are looked at only in a batch
// whose best key can win.
#pragma once

#include <sluice/reducers/extremes.hpp>
#include <sluice/reducers/sums.hpp>

namespace sluice::detail {

template <class Value>
class best_index {
 public:
  using value_type = Value;
  using part = key_for<Value>;
  static constexpr const char* name = "index of the extreme";
  static constexpr bool needs_index = true;

  struct state {
    part key;
    i64 index;
  };

  /// `origin` is added to the result. With `only_top_key`, that is -1 unless the best key is the
  /// top.
  SLUICE_PORTABLE best_index(bool by_magnitude, bool smallest, bool is_signed, int origin,
                             bool only_top_key)
      : sign_(is_signed),
        keeps_sign_(mask_if<part>(!by_magnitude)),
        reverses_(mask_if<part>(smallest)),
        least_key_(mask_if<part>(only_top_key)),
        origin_(origin) {}

  [[nodiscard]] SLUICE_PORTABLE bool by_magnitude() const { return keeps_sign_ == 0; }
  [[nodiscard]] SLUICE_PORTABLE bool seeks_smallest() const { return reverses_ != 0; }
  [[nodiscard]] SLUICE_PORTABLE bool only_top_key() const { return least_key_ != 0; }
  [[nodiscard]] SLUICE_PORTABLE bool seeks_largest_magnitude() const {
    return (keeps_sign_ | reverses_) == 0;
  }

  SLUICE_PORTABLE static part neutral() { return 0; }
  SLUICE_PORTABLE static part join(part a, part b) { return math::max(a, b); }

  [[nodiscard]] SLUICE_PORTABLE part term(Value x) const {
    if constexpr (is_word<Value>) {
      const part ordered = (x ^ sign_.sign_bit) & keeps_sign_;
      return static_cast<part>((ordered | (sign_.magnitude(x) & ~keeps_sign_)) ^ reverses_);
    } else if constexpr (is_complex_value<Value>) {
      return complex_key(math::abs(x.re), math::abs(x.im));
    } else {
      const part magnitude = to_bits(math::abs(x));
      const part negates = (mask_if<part>(to_bits(x) >= top_bit<part>) & keeps_sign_) ^ reverses_;
      return (negate_where(negates, magnitude) ^ top_bit<part>) |
             mask_if<part>(magnitude > format<Value>::infinity_bits);
    }
  }

  /// Whether a candidate with this key and index would replace the state.
  SLUICE_PORTABLE static bool beats(state candidate, const state& s) {
    return candidate.key > s.key || (candidate.key == s.key && candidate.index < s.index);
  }

  SLUICE_PORTABLE static state identity() { return {0, static_cast<i64>(top_bit<u64> - 1)}; }
  SLUICE_PORTABLE static state merge(state a, state b) { return beats(b, a) ? b : a; }

  /// The index, and for an output of 16 bytes, the key.
  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(const state& s, i64 /*repeats*/) const {
    return {{{static_cast<u64>(s.key < least_key_ ? -1 : s.index + origin_), widest_key(s.key)}}};
  }

 private:
  /// An integer's key as it is in a word of 64 bits, so that it is the same on every backend.
  [[nodiscard]] SLUICE_PORTABLE u64 widest_key(part key) const {
    if constexpr (is_word<Value> && sizeof(Value) < sizeof(u64)) {
      const u64 ordered = static_cast<part>(key ^ reverses_);
      const u64 bias = keeps_sign_ != 0 && sign_.sign_bit != 0 ? top_bit<u64> - sign_.sign_bit : 0;
      return (ordered + bias) ^ mask_if<u64>(reverses_ != 0);
    } else {
      return key;
    }
  }

  /// |re| + |im|, in a format with one more exponent so that it cannot overflow.
  template <class F>
  [[nodiscard]] SLUICE_PORTABLE part complex_key(F re, F im) const {
    const F sum = re + im;
    const part doubled = to_bits(re / 2 + im / 2) + (part{1} << format<F>::mantissa);
    const part key = sum <= format<F>::largest ? to_bits(sum) : doubled;
    // Adding one keeps a reversed zero below NaN.
    return ((key + 1) ^ reverses_) | mask_if<part>(!(sum >= 0));
  }

  signedness<part> sign_;
  part keeps_sign_;
  part reverses_;
  part least_key_;
  int origin_;
};

}  // namespace sluice::detail
