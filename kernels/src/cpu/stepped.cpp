#include "cpu/stepped.hpp"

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
#include "cpu/stepped_folds-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

// Each add_batch returns false if the values need a scale.

template <class Value, int Degree, class F = real_of<Value>>
  requires(Degree == 2 || !is_complex_value<Value>)
HWY_INLINE bool add_batch(const sum_of_powers<Value, Degree>& reducer,
                          typename sum_of_powers<Value, Degree>::state& state, const auto& values,
                          const auto& gaps) {
  const F sum = fold<power_rule<F, Degree>>(values, gaps);
  if (!reducer.trusts(state, sum)) return sum == 0 && fold<largest_rule<F>>(values, gaps) == 0;
  state.sum.add(sum);
  return true;
}

template <std::floating_point F>
HWY_INLINE bool add_batch(const extreme_modulus<F>& reducer,
                          typename extreme_modulus<F>::state& state, const auto& values,
                          const auto& gaps) {
  reducer.settle(state, reducer.key_of(fold<largest_rule<F>>(values, gaps)));
  return true;
}

template <std::floating_point F>
HWY_INLINE bool add_batch(const float_sum<F, summand::value>& reducer,
                          typename float_sum<F, summand::value>::state& state, const auto& values,
                          const auto& gaps) {
  reducer.settle(state, fold<sum_rule<F>>(values, gaps));
  return true;
}

template <class F>
  requires(lanes<F> > 1)
HWY_INLINE bool add_batch(const float_sum<complex_pair<F>, summand::value>& reducer,
                          typename float_sum<complex_pair<F>, summand::value>::state& state,
                          const auto& values, const auto& gaps) {
  reducer.settle(state, fold<pair_sum_rule<F>>(values, gaps));
  return true;
}

template <class Reducer, class Stored>
HWY_INLINE bool add_run(const Reducer& reducer, typename Reducer::state& state,
                        const stretch<Stored>& run, const auto& gaps) {
  return for_each_batch(run, gaps, [&](const stretch<Stored>& values) HWY_ATTR {
    return add_batch(reducer, state, values, gaps);
  });
}

template <class Stored, class Reducer>
HWY_INLINE bool add_runs(const Reducer& reducer, typename Reducer::state& state,
                         const operand_list<cpu>& inputs, step_pattern pattern, cursor& next,
                         const auto& gaps) {
  constexpr index parts = value_traits<typename Reducer::value_type>::parts;
  while (!next.done()) {
    const auto [rows, columns] = next.next(everything, everything);
    // With several kept, the rows are the periods of one run.
    const index runs = pattern.kept > 1 ? 1 : rows;
    const index length = pattern.kept > 1 ? (rows - 1) * pattern.period + columns
                                          : (columns - 1) * pattern.period + 1;
    for (index r = 0; r != runs; ++r) {
      const auto start = [&](std::size_t i) {
        return reinterpret_cast<const Stored*>(inputs[i].data) +
               (next.offsets()[i] + r * next.row_stride(i)) * parts;
      };
      const stretch<Stored> run{start(0), inputs.size() > 1 ? start(1) : nullptr, length * parts, 0,
                                0};
      if (!add_run(reducer, state, run, gaps)) return false;
    }
  }
  return true;
}

template <class Stored, class Reducer>
bool reduce_with(const Reducer& reducer, const operand_list<cpu>& inputs, step_pattern pattern,
                 cursor& next, void* into) {
  auto state = reducer.identity();
  if constexpr (requires(stretch<Stored> values) {
                  add_batch(reducer, state, values, long_gaps{});
                }) {
    constexpr index parts = value_traits<typename Reducer::value_type>::parts;
    const auto add = [&](const auto& gaps) HWY_ATTR {
      return add_runs<Stored>(reducer, state, inputs, pattern, next, gaps);
    };
    if (with_gaps<Stored>({pattern.period * parts, pattern.kept * parts}, add)) {
      *static_cast<decltype(state)*>(into) = state;
      return true;
    }
  }
  return false;
}

bool reduce_stepped_here(const reducer_choice& choice, const operand_list<cpu>& inputs,
                         step_pattern pattern, cursor& next, void* state) {
  const dtype type = inputs.front().type;
  return with_wide_value(type, [&]<class Value>(Value) {
    // The count matters only to `finish`.
    return with_widening_reducer<Value>(recipe_for(choice, type, 1), [&](const auto& reducer) {
      return with_stored_type<real_of<Value>, std::is_same_v<Value, float>>(
          type, [&]<class Stored>() {
            return reduce_with<Stored>(reducer, inputs, pattern, next, state);
          });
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
    auto state = reducer.identity();
    const auto add = [&](const auto& gaps) HWY_ATTR { return add_run(reducer, state, run, gaps); };
    return with_gaps<F>(pattern, add) ? result_of<T>(reducer, state) : not_found<T>;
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
  if (is_integer(type) || !is_array_or_difference(inputs) || !ignores_zeros(choice, type))
    return {};
  const std::size_t inner = plan.inner();
  const auto size = static_cast<index>(size_of(type));
  const index parts = is_complex(type) ? 2 : 1;
  const auto steps_along = [&](std::size_t loop, index kept) -> step_pattern {
    const index period = plan.walks[0].stride[loop];
    const index extent = plan.loops.extent[loop];
    const step_pattern of_parts{period * parts, kept * parts};
    const bool fits = of_parts.has_loop(static_cast<index>(size_of(carrier_of(type))) / parts) &&
                      extent >= cpu_tuning::fewest_columns &&
                      extent * period * size >= cpu_tuning::shortest_stepped_run;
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
