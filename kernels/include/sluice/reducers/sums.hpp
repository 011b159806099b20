// sum, mean, dot, and the sums of magnitudes and squares that no norm's reducer covers.
#pragma once

#include <sluice/reducers/outcome.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

enum class summand : unsigned char { value, magnitude, square, product };

template <summand Term>
inline constexpr const char* name_of_sum = Term == summand::value       ? "sum"
                                           : Term == summand::magnitude ? "sum of magnitudes"
                                           : Term == summand::square    ? "sum of squares"
                                                                        : "sum of products";

template <class Value, summand Term>
using summed_value = if_else<Term == summand::product, operand_pair<Value>, Value>;

/// A complex magnitude is |re| + |im|.
template <class Value, summand Term>
struct float_sum {
  using value_type = summed_value<Value, Term>;
  using real = real_of<Value>;
  using part = if_else<Term == summand::magnitude, real, Value>;
  static constexpr const char* name = name_of_sum<Term>;

  struct state {
    total<real> of_part[value_traits<part>::parts];
  };

  double divisor = 1;

  SLUICE_PORTABLE static part neutral() { return {}; }
  SLUICE_PORTABLE static part term(value_type v) {
    if constexpr (Term == summand::product) {
      return conjugate(v.x) * v.y;
    } else if constexpr (Term == summand::magnitude) {
      return math::abs(v.re) + math::abs(v.im);
    } else {
      return v;
    }
  }
  SLUICE_PORTABLE static part join(part a, part b) { return a + b; }
  SLUICE_PORTABLE static void settle(state& s, part sum) {
    if constexpr (is_complex_value<part>) {
      s.of_part[0].add(double{sum.re});
      s.of_part[1].add(double{sum.im});
    } else {
      s.of_part[0].add(double{sum});
    }
  }

  SLUICE_PORTABLE static state identity() { return {}; }
  SLUICE_PORTABLE static state merge(state a, state b) {
    a.of_part[0].add(b.of_part[0]);
    if constexpr (is_complex_value<part>) a.of_part[1].add(b.of_part[1]);
    return a;
  }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(const state& s, i64 repeats) const {
    if constexpr (is_complex_value<part>) {
      return outcome_of(part{rounded(s.of_part[0], repeats), rounded(s.of_part[1], repeats)});
    } else {
      return outcome_of(rounded(s.of_part[0], repeats));
    }
  }

 private:
  [[nodiscard]] SLUICE_PORTABLE real rounded(const total<real>& sum, i64 repeats) const {
    const auto copies = static_cast<double>(repeats);
    return static_cast<real>(divisor == 1 ? sum.value() * copies
                                          : sum.value() / (divisor / copies));
  }
};

/// Reads a word as a signed or an unsigned integer, which is decided at run time.
template <class Word>
struct signedness {
  Word sign_bit;  // zero if unsigned

  SLUICE_PORTABLE explicit signedness(bool is_signed) : sign_bit(is_signed ? top_bit<Word> : 0) {}

  template <class Wide>
  [[nodiscard]] SLUICE_PORTABLE Wide widen(Word x) const {
    if constexpr (sizeof(Word) == sizeof(Wide)) return x;
    return static_cast<Wide>(static_cast<Word>(x ^ sign_bit)) - sign_bit;
  }
  [[nodiscard]] SLUICE_PORTABLE Word magnitude(Word x) const {
    return negate_where(mask_if<Word>((x & sign_bit) != 0), x);
  }
};

/// Modulo 2^64.
template <class Word, summand Term>
struct integer_sum {
  using value_type = summed_value<Word, Term>;
  using state = u64;
  /// 2^15 products of bytes fit an int, and no batch is longer.
  using part = if_else<sizeof(Word) == 1, u32, u64>;
  static constexpr const char* name = name_of_sum<Term>;

  signedness<Word> sign;

  SLUICE_PORTABLE static part neutral() { return 0; }
  [[nodiscard]] SLUICE_PORTABLE part term(value_type v) const {
    if constexpr (Term == summand::product) {
      return sign.template widen<part>(v.x) * sign.template widen<part>(v.y);
    } else if constexpr (Term == summand::value) {
      return sign.template widen<part>(v);
    } else {
      const part magnitude = sign.magnitude(v);
      return Term == summand::square ? magnitude * magnitude : magnitude;
    }
  }
  SLUICE_PORTABLE static part join(part a, part b) { return a + b; }
  SLUICE_PORTABLE static void settle(state& s, part sum) {
    s += signedness<part>(true).template widen<u64>(sum);
  }

  SLUICE_PORTABLE static state identity() { return 0; }
  SLUICE_PORTABLE static state merge(state a, state b) { return a + b; }
  SLUICE_PORTABLE static outcomes<1> finish(state s, i64 repeats) {
    return outcome_of(s * static_cast<u64>(repeats));
  }
};

}  // namespace sluice::detail
