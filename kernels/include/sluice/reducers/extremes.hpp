// minimum, maximum and extrema. Values become unsigned keys in the same order, with -0 below +0
// and the NaNs beyond both infinities, so one pair of integer comparisons serves all three.
#pragma once

#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

/// The unsigned integer as wide as a value's part.
template <class Value>
using key_for = if_else<is_word<Value>, Value, if_else<sizeof(real_of<Value>) == 4, u32, u64>>;

template <class Value>
struct extremes {
  using value_type = Value;
  using key = key_for<Value>;
  static constexpr const char* name = "extremes";
  static constexpr int results = 2;

  struct state {
    key lowest;
    key highest;
  };
  using part = state;

  bool highest_first;
  bool is_signed;
  narrowing half;

  SLUICE_PORTABLE static part neutral() { return {mask_if<key>(true), 0}; }
  [[nodiscard]] SLUICE_PORTABLE part term(Value x) const {
    const key k = key_of(x);
    return {k, k};
  }
  SLUICE_PORTABLE static part join(part a, part b) {
    return {math::min(a.lowest, b.lowest), math::max(a.highest, b.highest)};
  }
  SLUICE_PORTABLE static void settle(state& s, part p) { s = join(s, p); }

  SLUICE_PORTABLE static state identity() { return neutral(); }
  SLUICE_PORTABLE static state merge(state a, state b) { return join(a, b); }

  [[nodiscard]] SLUICE_PORTABLE outcomes<2> finish(state s, i64 /*repeats*/) const {
    if constexpr (!is_word<Value>) {
      if (s.lowest < key_of(-infinity<Value>())) s.highest = s.lowest;
      if (s.highest > key_of(infinity<Value>())) s.lowest = s.highest;
    }
    return {{element_of(highest_first ? s.highest : s.lowest), element_of(s.highest)}};
  }

 private:
  [[nodiscard]] SLUICE_PORTABLE key key_of(Value x) const {
    if constexpr (is_word<Value>) {
      return static_cast<key>(x ^ (is_signed ? top_bit<key> : key{0}));
    } else {
      return to_bits(x) ^ (mask_if<key>(to_bits(x) >= top_bit<key>) | top_bit<key>);
    }
  }

  [[nodiscard]] SLUICE_PORTABLE outcome element_of(key k) const {
    if constexpr (is_word<Value>) {
      return {key_of(k), 0};
    } else {
      const key bits = k ^ (mask_if<key>(k < top_bit<key>) | top_bit<key>);
      return outcome_of(from_bits<Value>(bits), half).item[0];
    }
  }
};

}  // namespace sluice::detail
