// Which reducer computes which norm. Every backend chooses through this.
//
// A reducer has a trivially copyable `state` and keeps three things apart: `accumulate` maps a
// batch of values into a state, `merge` joins two states and never maps, and `finish` gives the
// result. `identity()` is the state of nothing, and a value made of `padding()` changes no result.
#pragma once

#include <sluice/reducers/count_nonzero.hpp>
#include <sluice/reducers/extreme_modulus.hpp>
#include <sluice/reducers/real_power.hpp>
#include <sluice/reducers/sum_of_powers.hpp>

namespace sluice::detail {

/// Calls `use` with the reducer of the p-norm. p is not NaN.
template <class Value, class Use>
auto with_norm_reducer(double p, Use use) {
  if (p == 2) return use(sum_of_powers<Value, 2>{});
  if (p == 1) return use(sum_of_powers<Value, 1>{});
  if (p == 3) return use(sum_of_powers<Value, 3>{});
  if (p == 0) return use(count_nonzero<Value>{});
  // From here on, the root of any count of elements rounds to 1.
  if (math::abs(p) >= 0x1p64) return use(extreme_modulus<Value>(p < 0));
  return use(real_power<Value>(p));
}

}  // namespace sluice::detail
