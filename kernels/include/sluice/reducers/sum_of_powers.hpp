// The 1-, 2- and 3-norms, and the sum of squares.
//
// A batch is summed the cheap way. Only if that sum is too large or too small to trust is the scale
// changed and the batch, still in registers or L1, summed again. Scales are powers of two, so
// changing one is exact.
#pragma once

#include <sluice/reducers/outcome.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

template <class Value, int Degree>
struct sum_of_powers {
  static_assert(Degree >= 1 && Degree <= 3);
  using value_type = Value;
  using real = real_of<Value>;
  static constexpr const char* name = Degree == 1   ? "sum of magnitudes"
                                      : Degree == 2 ? "sum of squares"
                                                    : "sum of cubes";

  /// sum = the sum of (|x| / 2^exponent)^Degree
  struct state {
    total<real> sum;
    int exponent;
  };

  static constexpr bool single = sizeof(real) == 4;
  // A square root doubles the significance of what underflowed beneath it.
  static constexpr bool takes_root = value_traits<Value>::parts == 2 && Degree == 1;
  static constexpr real lowest_trusted = static_cast<real>(
      single ? (takes_root ? 0x1p-20 : 0x1p-90) : (takes_root ? 0x1p-400 : 0x1p-900));
  // A total of 2^63 such batches still fits a double.
  static constexpr real highest_trusted = static_cast<real>(single ? 0x1p127 : 0x1p900);

  ending form;

  SLUICE_PORTABLE static state identity() { return {}; }
  SLUICE_PORTABLE static real scale(const state& s) { return power_of_two<real>(-s.exponent); }

  /// Whether nothing overflowed, and what underflowed is negligible.
  SLUICE_PORTABLE static bool trusts(const state& s, real batch_sum) {
    return both_hold(
        batch_sum <= highest_trusted,
        either_holds(batch_sum >= lowest_trusted, s.sum.high >= double{lowest_trusted}));
  }

  /// Whether a sum can be trusted by itself.
  SLUICE_PORTABLE static bool is_safe(real sum) {
    return both_hold(sum <= highest_trusted, sum >= lowest_trusted);
  }

  /// Fits the scale to a batch's largest part. Returns false if the batch needs no second sum.
  SLUICE_PORTABLE static bool rescale(state& s, real largest) {
    if (largest == 0) return false;
    if (!(largest <= format<real>::largest)) {
      s.sum.add(double{largest});
      return false;
    }
    constexpr int limit = format<real>::bias - 1;
    const int wanted = math::max(-limit, math::min(limit, exponent_of(largest)));
    if (s.sum.high == 0 || wanted > s.exponent) move_to(s, wanted);
    return true;
  }

  /// Most data needs no scale, so the first sum has none.
  template <int Count, class Has>
  SLUICE_PORTABLE static void accumulate(state& s, const Value (&batch)[Count], Has has) {
    real sum = sum_batch(batch, has, 1);
    if (!both_hold(s.exponent == 0, trusts(s, sum))) {
      real largest = 0;
      SLUICE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (has(i)) largest = larger_magnitude(largest, largest_part(batch[i]));
      }
      if (!rescale(s, largest)) return;
      sum = sum_batch(batch, has, scale(s));
    }
    s.sum.add(double{sum});
  }

  SLUICE_PORTABLE static state merge(state a, state b) {
    if (a.exponent != b.exponent) {
      if (b.sum.high == 0) return a;
      if (a.sum.high == 0) return b;
      const int common = math::max(a.exponent, b.exponent);
      move_to(a, common);
      move_to(b, common);
    }
    a.sum.add(b.sum);
    return a;
  }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(const state& s, i64 repeats) const {
    const double sum = s.sum.value() * static_cast<double>(repeats);
    const bool roots = form != ending::sum;
    const double root = Degree == 1 || !roots ? sum
                        : Degree == 2         ? math::sqrt(sum)
                                              : math::cbrt(sum);
    return norm_outcome<real>({root, roots ? s.exponent : Degree * s.exponent}, form);
  }

  /// Whether the result is a norm whose sum needed no scale.
  [[nodiscard]] SLUICE_PORTABLE bool has_plain_norm(const state& s) const {
    return both_hold(form == ending::norm,
                     both_hold(s.exponent == 0, s.sum.high <= double{highest_trusted}));
  }

  /// The root of such a sum in its own precision, which for floats takes a quarter of the
  /// instructions of `finish`.
  SLUICE_PORTABLE static real plain_root(real sum) {
    return Degree == 1 ? sum : Degree == 2 ? math::sqrt(sum) : math::cbrt(sum);
  }

  template <int Count, class Has>
  SLUICE_PORTABLE static real sum_batch(const Value (&batch)[Count], Has has, real factor) {
    real sum = 0;
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (has(i)) sum += term(batch[i], factor);
    }
    return sum;
  }

  /// (|x| * factor)^Degree
  SLUICE_PORTABLE static real term(real x, real factor) {
    const real scaled = (Degree == 2 ? x : math::abs(x)) * factor;
    return Degree == 1 ? scaled : Degree == 2 ? scaled * scaled : scaled * scaled * scaled;
  }

  SLUICE_PORTABLE static real term(complex_pair<real> z, real factor) {
    const real square = squared_modulus(z, factor);
    return Degree == 2 ? square : Degree == 1 ? math::sqrt(square) : math::sqrt(square) * square;
  }

 private:
  SLUICE_PORTABLE static void move_to(state& s, int exponent) {
    s.sum.shift(Degree * (s.exponent - exponent));
    s.exponent = exponent;
  }
};

}  // namespace sluice::detail
