// var and stddev. A batch is folded twice, for its mean and then for the deviations from that.
// States merge by the formula of Chan, Golub and LeVeque. A mean is kept as a value near it and an
// offset, so that it stays exact to a small part of the spread, however large it is.
#pragma once

#include <sluice/reducers/reducer.hpp>
#include <sluice/reducers/total.hpp>

namespace sluice::detail {

/// The sums of x - center, and of its squared modulus.
template <class Value>
struct deviation_sums {
  Value sum;
  real_of<Value> squares;
};

template <class Value>
struct centered_sums {
  Value center;
  deviation_sums<Value> from_center;
};

template <class Value>
class moments {
  using real = real_of<Value>;
  using wide = wide_of<real>;
  using wide_value = with_parts_t<Value, wide>;
  using integer = like<real, int>;

 public:
  using value_type = Value;
  using part = centered_sums<Value>;
  static constexpr const char* name = "moments";
  static constexpr bool is_heavy = true;

  /// Of values that were divided by 2^exponent.
  struct state {
    wide count;
    total<real> squares;  // of deviations from the mean
    wide_value offset;    // the mean, less the center
    Value center;
    integer exponent;
  };

  SLUICE_PORTABLE moments(double correction, bool takes_root)
      : correction_(correction), takes_root_(takes_root) {}

  /// No element is much nearer to the mean than the center is, so little cancels in state_of.
  template <class Batch>
  SLUICE_LANEWISE static auto summarize(const Batch& batch) {
    const auto first = batch.first();
    using X = decltype(batch.first());
    const auto count = static_cast<real>(math::max(batch.size(), integer(1)));
    const X center = first + batch.fold(differences<X>{first}) * real_of<X>(real(1) / count);
    return centered_sums<X>{center, batch.fold(deviations<X>{center})};
  }

  /// Any two values that differ then have a difference whose square is a normal number.
  template <class X, class F = real_of<X>>
  SLUICE_LANEWISE static auto is_safe(centered_sums<X> sums) {
    constexpr int lowest = is_single<F> ? -20 : -400;
    constexpr int highest = safe_sums<real>::highest / 2 - 2;
    const F size = sum_of_parts(sums.center);
    const F squares = sums.from_center.squares;
    return both_hold(
        both_hold(size <= power_of_two<F>(highest), squares <= power_of_two<F>(2 * highest)),
        either_holds(size >= power_of_two<F>(lowest), squares >= power_of_two<F>(2 * lowest)));
  }
  SLUICE_PORTABLE static auto accepts(const state& s, part sums) {
    return both_hold(s.exponent == 0, is_safe(sums));
  }
  SLUICE_PORTABLE static void settle(state& s, part sums, integer count) {
    s = merge_at_one_scale(s, state_of(sums, count, 0));
  }

  template <class X>
  SLUICE_LANEWISE static auto magnitude(X x) {
    return largest_part(x);
  }
  SLUICE_PORTABLE static integer exponent_for(real largest) {
    return math::within(exponent_of(largest), format<real>::bias - 1);
  }
  SLUICE_PORTABLE static state state_of(part sums, integer count, integer exponent) {
    const auto& [sum, squares] = sums.from_center;
    const real inverse = real(1) / static_cast<real>(math::max(count, integer(1)));
    const real excess = add_square(real(0), sum) * inverse;
    const real own = math::select(squares < excess, real(0), squares - excess);
    return {static_cast<wide>(count), total<real>::of(static_cast<wide>(own)),
            with_parts<wide>(sum * inverse), sums.center, exponent};
  }

  SLUICE_PORTABLE static state identity() { return {}; }
  SLUICE_PORTABLE static state merge(state a, state b) {
    if (a.exponent != b.exponent) {
      // Zeros fit any scale.
      const integer common =
          math::select(is_zeros(a), b.exponent,
                       math::select(is_zeros(b), a.exponent, math::max(a.exponent, b.exponent)));
      a = at_scale(a, common);
      b = at_scale(b, common);
    }
    return merge_at_one_scale(a, b);
  }

  [[nodiscard]] SLUICE_PORTABLE auto finish(const state& s, like<real, i64> /*count*/) const {
    const wide freedom = s.count - correction_;
    const wide variance = math::select(freedom > wide(0.0), s.squares.value() / freedom,
                                       wide(not_a_number<double>()));
    return norm_outcome<real>({math::select(takes_root_, math::sqrt(variance), variance),
                               math::select(takes_root_, s.exponent, s.exponent * 2)},
                              false);
  }

 private:
  template <class X>
  struct differences {
    X origin;

    SLUICE_PORTABLE static Value neutral() { return from_real<Value>(0); }
    template <class Y>
    [[nodiscard]] SLUICE_LANEWISE Y term(Y x) const {
      return x - with_parts<real_of<Y>>(origin);
    }
    template <class Y>
    SLUICE_LANEWISE static Y join(Y a, Y b) {
      return a + b;
    }
  };

  template <class X>
  struct deviations {
    X center;

    SLUICE_PORTABLE static deviation_sums<Value> neutral() {
      return {from_real<Value>(0), real(0)};
    }
    template <class Y>
    [[nodiscard]] SLUICE_LANEWISE deviation_sums<Y> step(deviation_sums<Y> sums, Y x) const {
      const Y deviation = x - with_parts<real_of<Y>>(center);
      return {sums.sum + deviation, add_square(sums.squares, deviation)};
    }
    template <class Y>
    SLUICE_LANEWISE static deviation_sums<Y> join(deviation_sums<Y> a, deviation_sums<Y> b) {
      return {a.sum + b.sum, a.squares + b.squares};
    }
  };

  SLUICE_PORTABLE static auto is_zeros(const state& s) {
    return both_hold(s.squares.high == wide(0.0), sum_of_parts(s.center) == real(0));
  }

  SLUICE_PORTABLE static state at_scale(state s, integer exponent) {
    // Only zeros would be scaled up.
    const integer shift = math::min(s.exponent - exponent, integer(0));
    const wide factor = math::ldexp(wide(1.0), shift);
    s.squares.shift(shift * 2);
    return {s.count, s.squares, s.offset * factor,
            with_parts<real>(with_parts<wide>(s.center) * factor), exponent};
  }

  SLUICE_PORTABLE static state merge_at_one_scale(state a, const state& b) {
    if (a.count == wide(0.0)) return b;
    const wide count = a.count + b.count;
    const auto share = static_cast<wide>(static_cast<real>(b.count) / static_cast<real>(count));
    const wide_value center = with_parts<wide>(a.center);
    const wide_value apart = (with_parts<wide>(b.center) - center) + (b.offset - a.offset);
    a.squares.add(b.squares);
    a.squares.add(add_square(wide(0.0), apart) * (a.count * share));
    const wide_value offset = a.offset + apart * share;
    const Value moved = with_parts<real>(center + offset);
    return {count, a.squares, (center - with_parts<wide>(moved)) + offset, moved, a.exponent};
  }

  wide correction_;
  like<real, bool> takes_root_;
};

template <bool TakesRoot>
struct spread_reduction : reduction_defaults {
  static constexpr bool widens_integers = true;
  static constexpr bool needs_elements = true;
  static constexpr const char* parameter_name = "correction";

  template <class Value, class Use>
  static auto with_reducer(const reducer_params& params, Use use) {
    return use(moments<Value>(params.parameter, TakesRoot));
  }
};

struct var_reduction : spread_reduction<false> {};
struct stddev_reduction : spread_reduction<true> {};

}  // namespace sluice::detail
