// count, any, all and the 0-"norm".
#pragma once

#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

template <class Value>
struct count_nonzero {
  using value_type = Value;
  using state = i64;
  using part = u32;
  static constexpr const char* name = "count of non-zeros";

  enum class report : unsigned char { number, reaches_threshold, norm };

  report gives;
  ending form;
  i64 threshold;

  SLUICE_PORTABLE static part neutral() { return 0; }
  SLUICE_PORTABLE static part term(Value x) {
    if constexpr (is_complex_value<Value>) {
      return static_cast<part>(x.re != 0) | static_cast<part>(x.im != 0);
    } else {
      return static_cast<part>(x != 0);
    }
  }
  SLUICE_PORTABLE static part join(part a, part b) { return a + b; }
  SLUICE_PORTABLE static void settle(state& s, part found) { s += found; }

  SLUICE_PORTABLE static state identity() { return 0; }
  SLUICE_PORTABLE static state merge(state a, state b) { return a + b; }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(state s, i64 repeats) const {
    const i64 count = s * repeats;
    if (gives == report::norm) {
      using real = if_else<is_word<Value>, double, real_of<Value>>;
      return norm_outcome<real>({static_cast<double>(count)}, form);
    }
    return outcome_of(gives == report::number ? static_cast<u64>(count) : u64{count >= threshold});
  }
};

}  // namespace sluice::detail
