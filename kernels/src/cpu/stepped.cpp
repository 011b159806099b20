#include "cpu/stepped.hpp"

#include <numeric>

#include "cpu/plain_inputs.hpp"
#include "cpu/regions.hpp"
#include "cpu/rule_tables.hpp"
#include "cpu/tuning.hpp"
#include "recipe.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/stepped.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/rule_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

using cpu_tuning::streams_of;

/// A sweep gives each of this many accumulators one vector.
constexpr index ways = 4;

/// All bits for a kept place and none for a gap, for a sweep that starts anywhere in a period.
template <class F>
struct gap_masks {
  static constexpr std::size_t longest_period = cpu_tuning::longest_step / sizeof(F);
  static constexpr std::size_t places = longest_period + ways * lanes<F>;
  using bits = typename format<F>::bits;

  index period;
  F of_place[places];

  HWY_INLINE gap_masks(index length, index kept) : period(length) {
    const auto& phase = phases[static_cast<std::size_t>(length) - 1];
    for (std::size_t i = 0; i != places; ++i)
      of_place[i] = std::bit_cast<F>(mask_if<bits>(phase[i] < static_cast<bits>(kept)));
  }

 private:
  static constexpr auto phases = [] {
    std::array<std::array<bits, places>, longest_period> all{};
    for (std::size_t length = 1; length <= longest_period; ++length) {
      for (std::size_t i = 0; i != places; ++i) all[length - 1][i] = static_cast<bits>(i % length);
    }
    return all;
  }();
};

/// `length` places of each stream, gaps included. Streams are whole periods apart.
template <class F>
struct stretch {
  const F* first;
  const F* subtrahend;  ///< null if there is none
  index length;
  index between_streams;  ///< 0 if there is only one
  index phase;
};

/// Several streams must hold whole sweeps. A copy of `values` would wait for the stores that had
/// just made it, and so for the batch before.
template <class Rule, bool Subtracts, index Streams, class F = typename Rule::real>
HWY_NOINLINE typename Rule::result fold_streams(const stretch<F>& values,
                                                const gap_masks<F>& masks) {
  constexpr index width = lanes<F>;
  constexpr index stride = ways / Streams * width;
  vec<F> way[ways] = {Rule::start(), Rule::start(), Rule::start(), Rule::start()};
  // Gaps may hold anything, so they are zeroed before any arithmetic.
  const auto take = [&](vec<F>& into, index phase, auto load_from) HWY_ATTR {
    const vec<F> mask = load<F>(+masks.of_place, phase);
    vec<F> x = hn::And(mask, load_from(values.first));
    if constexpr (Subtracts) x = x - hn::And(mask, load_from(values.subtrahend));
    into = Rule::step(into, x, splat_word<F>(0));
  };
  const auto take_whole = [&](vec<F>& into, index phase, index place) HWY_ATTR {
    take(into, phase, [place](const F* from) HWY_ATTR { return load<F>(from, place); });
  };
  const index period = masks.period;
  const index turn = stride % period;
  index phase = values.phase;
  index done = 0;
  HWY_UNROLL(1)
  for (; done + stride <= values.length; done += stride) {
    HWY_UNROLL(4)
    for (index i = 0; i != ways; ++i) {
      const index along = i / Streams * width;
      take_whole(way[i], phase + along, i % Streams * values.between_streams + done + along);
    }
    phase += turn - (phase + turn >= period ? period : 0);
  }
  if constexpr (Streams == 1) {
    for (; done + width <= values.length; done += width, phase += width)
      take_whole(way[0], phase, done);
    if (const index left = values.length - done; left != 0) {
      const index last = std::max<index>(0, values.length - width);
      take(way[1], (values.phase + last) % period,
           [&](const F* from) HWY_ATTR { return load_rest<F>(from, values.length, left, F{0}); });
    }
  }
  return Rule::across_lanes(Rule::join(Rule::join(way[0], way[1]), Rule::join(way[2], way[3])));
}

template <class Rule, class F>
HWY_INLINE typename Rule::result fold(const stretch<F>& values, const gap_masks<F>& masks) {
  const bool is_one = values.between_streams == 0;
  if (values.subtrahend == nullptr) {
    return is_one ? fold_streams<Rule, false, 1>(values, masks)
                  : fold_streams<Rule, false, streams_of(false)>(values, masks);
  }
  return is_one ? fold_streams<Rule, true, 1>(values, masks)
                : fold_streams<Rule, true, streams_of(true)>(values, masks);
}

// Each add_batch returns false if the values need a scale.

template <class Value, int Degree, class F>
  requires(Degree == 2 || !is_complex_value<Value>)
HWY_INLINE bool add_batch(const sum_of_powers<Value, Degree>& reducer,
                          typename sum_of_powers<Value, Degree>::state& state,
                          const stretch<F>& values, const gap_masks<F>& masks) {
  const F sum = fold<power_rule<F, Degree>>(values, masks);
  if (!reducer.trusts(state, sum)) return sum == 0 && fold<largest_rule<F>>(values, masks) == 0;
  state.sum.add(sum);
  return true;
}

template <class F>
HWY_INLINE bool add_batch(const extreme_modulus<F>& reducer,
                          typename extreme_modulus<F>::state& state, const stretch<F>& values,
                          const gap_masks<F>& masks) {
  reducer.settle(state, reducer.key_of(fold<largest_rule<F>>(values, masks)));
  return true;
}

template <class F>
HWY_INLINE bool add_batch(const float_sum<F, summand::value>& reducer,
                          typename float_sum<F, summand::value>::state& state,
                          const stretch<F>& values, const gap_masks<F>& masks) {
  reducer.settle(state, fold<sum_rule<F>>(values, masks));
  return true;
}

template <class F>
  requires(lanes<F> > 1)
HWY_INLINE bool add_batch(const float_sum<complex_pair<F>, summand::value>& reducer,
                          typename float_sum<complex_pair<F>, summand::value>::state& state,
                          const stretch<F>& values, const gap_masks<F>& masks) {
  reducer.settle(state, std::bit_cast<complex_pair<F>>(fold<pair_sum_rule<F>>(values, masks)));
  return true;
}

/// Cuts one stream, which starts with a period, into batches. It stops at one that `add` refuses.
template <class F, class Add>
HWY_INLINE bool for_each_batch(const stretch<F>& run, index period, Add add) {
  constexpr index batch_length = ways * lanes<F> * cpu_tuning::chain_length;
  const index streams = streams_of(run.subtrahend != nullptr);
  index share = run.length / streams;
  if (share * index{sizeof(F)} < cpu_tuning::shortest_stream) {
    share = 0;
  } else {
    share -= share % std::lcm(period, ways * lanes<F>);
  }
  for (index done = 0; done != run.length;) {
    const bool in_step = done < share;
    const index length = in_step ? std::min(batch_length / streams, share - done)
                                 : std::min(batch_length, run.length - done);
    const F* subtrahend = run.subtrahend != nullptr ? run.subtrahend + done : nullptr;
    if (!add(stretch<F>{run.first + done, subtrahend, length, in_step ? share : 0, done % period}))
      return false;
    done += length;
    if (in_step && done == share) done *= streams;
  }
  return true;
}

template <class Reducer, class F = real_of<typename Reducer::value_type>>
bool reduce_with(const Reducer& reducer, const operand_list<cpu>& inputs, step_pattern pattern,
                 cursor& next, void* into) {
  if constexpr (requires(typename Reducer::state state, stretch<F> values, gap_masks<F> masks) {
                  add_batch(reducer, state, values, masks);
                }) {
    constexpr index parts = value_traits<typename Reducer::value_type>::parts;
    const gap_masks<F> masks(pattern.period * parts, pattern.kept * parts);
    auto state = reducer.identity();
    const auto add = [&](const stretch<F>& values)
                         HWY_ATTR { return add_batch(reducer, state, values, masks); };
    while (!next.done()) {
      const auto [rows, columns] = next.next(everything, everything);
      // With several kept, the rows are the periods of one run.
      const index runs = pattern.kept > 1 ? 1 : rows;
      const index length = pattern.kept > 1 ? (rows - 1) * pattern.period + columns
                                            : (columns - 1) * pattern.period + 1;
      for (index r = 0; r != runs; ++r) {
        const auto start = [&](std::size_t i) {
          return reinterpret_cast<const F*>(inputs[i].data) +
                 (next.offsets()[i] + r * next.row_stride(i)) * parts;
        };
        const stretch<F> run{start(0), inputs.size() > 1 ? start(1) : nullptr, length * parts, 0,
                             0};
        if (!for_each_batch(run, masks.period, add)) return false;
      }
    }
    *static_cast<decltype(state)*>(into) = state;
    return true;
  }
  return false;
}

bool reduce_stepped_here(const reducer_choice& choice, const operand_list<cpu>& inputs,
                         step_pattern pattern, cursor& next, void* state) {
  const dtype type = inputs.front().type;
  return with_wide_value(type, [&]<class Value>(Value) {
    // The count matters only to `finish`.
    return with_widening_reducer<Value>(recipe_for(choice, type, 1), [&](const auto& reducer) {
      return reduce_with(reducer, inputs, pattern, next, state);
    });
  });
}

struct of_steps {
  using layout = steps_layout;

  template <class Rule, class Stored, class F = typename Rule::real>
  static typename Rule::result reduce(const F* first, const F* subtrahend, index length,
                                      step_pattern pattern) noexcept {
    return reduce_either<Rule>({first, subtrahend, length, 0, 0}, pattern);
  }

  template <class Rule, class F = typename Rule::real, class T = typename Rule::result>
  static HWY_NOINLINE T reduce_either(const stretch<F>& run, step_pattern pattern) noexcept {
    const auto reducer = reducer_of(Rule{});
    const gap_masks<F> masks(pattern.period, pattern.kept);
    auto state = reducer.identity();
    const auto add = [&](const stretch<F>& values)
                         HWY_ATTR { return add_batch(reducer, state, values, masks); };
    return for_each_batch(run, pattern.period, add) ? result_of<T>(reducer, state) : not_found<T>;
  }
};

const rule_tables<steps_layout>* steps_tables() { return &tables_of<of_steps>; }

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {
namespace {

/// Whether the result is a sum, or the largest, of terms of the parts, to which zeros add nothing.
bool ignores_zeros(const reducer_choice& choice, dtype type) {
  using enum statistic;
  const bool is_norm = choice.what == norm || choice.what == divisor;
  if (choice.what == sum || choice.what == mean || choice.what == sum_sq ||
      (is_norm && choice.p == 2))
    return true;
  if (is_complex(type)) return false;
  if (is_norm) return choice.p == 1 || choice.p == 3 || choice.p == infinity<double>();
  return choice.what == asum;
}

}  // namespace

step_pattern find_steps(const reducer_choice& choice, const operand_list<cpu>& inputs,
                        const reduce_plan& plan) {
  const dtype type = inputs.front().type;
  if (is_integer(type) || is_half(type) || !is_array_or_difference(inputs) ||
      !ignores_zeros(choice, type))
    return {};
  const std::size_t inner = plan.inner();
  const auto size = static_cast<index>(size_of(type));
  const auto steps_along = [&](std::size_t loop, index kept) -> step_pattern {
    const index period = plan.walks[0].stride[loop];
    const bool fits = period >= kept && period * size <= cpu_tuning::longest_step &&
                      plan.loops.extent[loop] * period * size >= cpu_tuning::shortest_stepped_run;
    return fits && plan.all_step_by(period, loop) ? step_pattern{period, kept} : step_pattern{};
  };
  if (plan.reduced_rank() > 1 && plan.all_step_by(1, inner)) {
    const step_pattern channels = steps_along(inner - 1, plan.run_length());
    if (channels.period != 0) return channels;
  }
  return steps_along(inner, 1);
}

HWY_EXPORT(reduce_stepped_here);
HWY_EXPORT(steps_tables);

const rule_tables<steps_layout>* find_tables(steps_layout /*layout*/) noexcept {
  return HWY_DYNAMIC_DISPATCH(steps_tables)();
}

bool reduce_stepped(const reducer_choice& choice, const operand_list<cpu>& inputs,
                    step_pattern pattern, cursor next, void* state) {
  return HWY_DYNAMIC_DISPATCH(reduce_stepped_here)(choice, inputs, pattern, next, state);
}

}  // namespace sluice::detail
#endif
