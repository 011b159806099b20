// Which reducer computes which statistic. Every backend chooses through this.
//
// A reducer has a trivially copyable `state`. `identity()` is the state of nothing, `merge` joins
// two states and never maps, and `finish(state, repeats)` gives the result for that many copies of
// what was accumulated, or for nothing if that is 0. Values get into a state in one of three ways:
//   - lane by lane: `term` maps a value to a `part`, `join` and `neutral` fold a batch of those,
//     and `settle` adds the batch to the state;
//   - a batch at a time: `accumulate(state, values, has)`, where `has(i)` says if value i counts;
//   - one at a time, with `add(state, value, index)`, as users' reducers do.
#pragma once

#include <sluice/reducers/best_index.hpp>
#include <sluice/reducers/count_nonzero.hpp>
#include <sluice/reducers/extreme_modulus.hpp>
#include <sluice/reducers/product.hpp>
#include <sluice/reducers/real_power.hpp>
#include <sluice/reducers/statistic.hpp>
#include <sluice/reducers/sum_of_powers.hpp>

namespace sluice::detail {

template <class Reducer>
concept lanewise = requires { typename Reducer::part; };

template <class Reducer>
concept needs_index = requires { requires Reducer::needs_index; };

/// Limited by arithmetic, so that few loops are worth compiling for it.
template <class Reducer>
concept heavy = requires { requires Reducer::is_heavy; };

template <class Reducer>
concept takes_pairs = requires(typename Reducer::value_type v) { v.y; };

/// A choice, with what reducers must know of the input.
struct reducer_recipe : reducer_choice {
  i64 count;  ///< of the elements that make one result
  bool is_signed;
  bool is_bool;
  narrowing half;
};

/// Norms with a p other than 0.
template <class Value, class Use>
auto with_power_reducer(double p, ending form, Use& use) {
  if (p == 2) return use(sum_of_powers<Value, 2>{form});
  if (p == 1) return use(sum_of_powers<Value, 1>{form});
  if (p == 3) return use(sum_of_powers<Value, 3>{form});
  // From here on, the root of any count of elements rounds to 1.
  if (math::abs(p) >= 0x1p64) return use(extreme_modulus<Value>(p < 0, form));
  return use(real_power<Value>(p, form));
}

/// A norm or a divisor, with any p. Integers come here as doubles.
template <class Value, class Use>
auto with_norm_reducer(const reducer_choice& choice, Use use) {
  const ending form = choice.what == statistic::divisor ? ending::divisor : ending::norm;
  if (choice.p != 0) return with_power_reducer<Value>(choice.p, form, use);
  return use(count_nonzero<Value>{count_nonzero<Value>::report::norm, form, 1});
}

/// Norms and the mean. Integers come here as doubles.
template <class Value, class Use>
auto with_widening_reducer(const reducer_recipe& recipe, Use use) {
  using enum statistic;
  if (recipe.what == sum || recipe.what == mean) {
    const double count = recipe.what == mean ? static_cast<double>(recipe.count) : 1;
    return use(float_sum<Value, summand::value>{count});
  }
  const double p = recipe.what == sum_sq ? 2 : recipe.what == asum ? 1 : recipe.p;
  const ending form = recipe.what == sum_sq    ? ending::sum
                      : recipe.what == divisor ? ending::divisor
                                               : ending::norm;
  return with_power_reducer<Value>(p, form, use);
}

/// Whether with_widening_reducer has the reducer. If not, with_exact_reducer has.
inline bool is_widening(const reducer_choice& choice, bool of_integers, bool of_complex) {
  using enum statistic;
  if (choice.what == norm || choice.what == divisor) return choice.p != 0;
  if (choice.what == sum || choice.what == sum_sq) return !of_integers;
  return choice.what == mean || (choice.what == asum && !of_integers && !of_complex);
}

/// Counts, products, extremes and indices. Integers come here as words, and as u64 for a product.
template <class Value, class Use>
auto with_exact_reducer(const reducer_recipe& recipe, Use use) {
  using enum statistic;
  const statistic what = recipe.what;
  if constexpr (is_word<Value>) {
    const signedness<Value> sign(recipe.is_signed);
    if (what == sum) return use(integer_sum<Value, summand::value>{sign});
    if (what == asum) return use(integer_sum<Value, summand::magnitude>{sign});
    if (what == sum_sq) return use(integer_sum<Value, summand::square>{sign});
    if (what == dot) return use(integer_sum<Value, summand::product>{sign});
    if constexpr (is_same<Value, u64>) {
      if (what == prod) return use(integer_product{});
    }
  } else {
    if (what == dot) return use(float_sum<Value, summand::product>{});
    if (what == prod) return use(float_product<Value>{});
  }
  if constexpr (is_complex_value<Value>) {
    if (what == asum) return use(float_sum<Value, summand::magnitude>{});
  } else {
    if (what == minimum || what == maximum || what == extrema) {
      return use(extremes<Value>{what == maximum, recipe.is_signed, recipe.half});
    }
  }
  if (what >= argmin) {
    return use(best_index<Value>(what >= iamin, what != argmax && what != iamax, recipe.is_signed,
                                 recipe.origin, what == first_false));
  }
  using report = typename count_nonzero<Value>::report;
  const report gives = what == count                ? report::number
                       : what == any || what == all ? report::reaches_threshold
                                                    : report::norm;
  return use(count_nonzero<Value>{gives, what == divisor ? ending::divisor : ending::norm,
                                  what == all ? recipe.count : 1});
}

}  // namespace sluice::detail
