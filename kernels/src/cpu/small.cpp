// The shortcut for a norm or a sum of one batch, or of a small block, with no state and no scale. A
// batch is folded as the norms' kernels would.
#include <sluice/cpu/small.hpp>

#include "cpu/plain_inputs.hpp"
#include "cpu/root.hpp"
#include "cpu/small_view.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/accumulate-inl.hpp"
#include "cpu/line_rules-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// `total(reducer, rule)` gives the sum of the terms, or the largest, if it can.
template <class F, class Total>
HWY_INLINE small_result<F> reduce_as_chosen(const reducer_choice& choice, Total total) {
  const auto norm = [&]<int Degree>(sum_of_powers<F, Degree> reducer) HWY_ATTR -> small_result<F> {
    const small_result<F> sum = total(reducer, power_rule<F, Degree>{});
    if (HWY_UNLIKELY(!sum.is_found || !reducer.is_safe(sum.value))) return {};
    return {root_of<Degree>(sum.value), true};
  };
  if (HWY_LIKELY(choice.what == statistic::norm)) {
    if (HWY_LIKELY(choice.p == 2)) return norm(sum_of_powers<F, 2>{});
    if (choice.p == 1) return norm(sum_of_powers<F, 1>{});
    if (choice.p == 3) return norm(sum_of_powers<F, 3>{});
    if (choice.p != infinity<double>()) return {};
    return total(extreme_modulus<F>(false, ending::norm), largest_rule<F>{});
  }
  if (choice.what != statistic::sum) return {};
  return total(float_sum<F, summand::value>{}, sum_rule<F>{});
}

template <class F, class Stored>
HWY_INLINE small_result<F> reduce_run(const reducer_choice& choice, const Stored* first,
                                      const Stored* subtrahend, index count) {
  return reduce_as_chosen<F>(
      choice, [&]<class Reducer>(const Reducer& reducer, auto) HWY_ATTR -> small_result<F> {
        if (count < 1 || count > longest_batch<Reducer>) return {};
        const batch<F, Stored> values{first, 1, count, 0, subtrahend};
        return {std::bit_cast<F>(accumulator<Reducer>(reducer).part_of(values)), true};
      });
}

/// Goes down a plane for each vector's worth of columns, four rows at a time.
template <class Rule, class F, class Stored>
HWY_INLINE vec<F> fold_block(batch<F, Stored> plane, const small_view& view) {
  vec<F> all = Rule::start();
  const auto go_down = [&](auto load_from) HWY_ATTR {
    vec<F> ways[4] = {Rule::start(), Rule::start(), Rule::start(), Rule::start()};
    const auto take = [&](vec<F>& way, index r) HWY_ATTR {
      way = Rule::step(way, load_from(plane.row(r)), splat_word<F>(r));
    };
    index r = 0;
    for (; r + 4 <= plane.rows; r += 4) {
      take(ways[0], r);
      take(ways[1], r + 1);
      take(ways[2], r + 2);
      take(ways[3], r + 3);
    }
    for (; r < plane.rows; ++r) take(ways[0], r);
    all = Rule::join(all, Rule::join(Rule::join(ways[0], ways[1]), Rule::join(ways[2], ways[3])));
  };
  const index columns = plane.columns;
  for (index left = view.planes;;) {
    index column = 0;
    for (; column + lanes<F> <= columns; column += lanes<F>)
      go_down([&](auto row) HWY_ATTR { return load<F>(row, column); });
    if (column != columns)
      go_down([&](auto row)
                  HWY_ATTR { return load_rest<F>(row, columns, columns - column, F{0}); });
    if (--left == 0) return all;
    plane.data += view.plane_stride;
    plane.subtrahend += view.plane_stride;
  }
}

template <class F, class Stored>
HWY_NOINLINE small_result<F> reduce_block(const reducer_choice& choice, const Stored* first,
                                          const Stored* subtrahend, const small_view& view) {
  const index chain = view.rows / 4 + view.planes * divide_up(view.columns, lanes<F>);
  const index shortest = has_masked_loads<F, const F*> ? lanes<F> / 4 : lanes<F>;
  if (view.columns < shortest || chain > cpu_tuning::chain_length) return {};
  return reduce_as_chosen<F>(
      choice, [&]<class Rule>(const auto&, Rule) HWY_ATTR -> small_result<F> {
        const batch<F, Stored> plane{first,           view.rows,  view.columns,
                                     view.row_stride, subtrahend, view.row_stride};
        return {Rule::across_lanes(fold_block<Rule>(plane, view)), true};
      });
}

template <class F>
HWY_INLINE small_result<F> reduce_view(const reducer_choice& choice, index_span extents,
                                       const operand_list<cpu>& inputs) {
  const reduce_operand<cpu>& x = inputs.front();
  small_view view;
  if (x.type != dtype_of<F> || !are_plain(inputs) || !find_runs(extents, x.strides, view))
    return {};
  const bool is_run = view.rows == 1;
  if (!is_run && view.size() > cpu_tuning::small_block) return {};
  const auto reduce = [&]<class Stored>(Stored) HWY_ATTR {
    const auto* first = reinterpret_cast<const Stored*>(x.data) + view.offset;
    const auto* second = reinterpret_cast<const Stored*>(inputs.back().data) + view.offset;
    return is_run ? reduce_run<F>(choice, first, second, view.columns)
                  : reduce_block<F>(choice, first, second, view);
  };
  if (inputs.size() == 1) return reduce(F{});
  if (!move_alike(extents, x.strides, inputs[1].strides)) return {};
  return reduce(difference_of<F>{});
}

// Highway 1.0 cannot export a template.
HWY_FLATTEN small_result<float> run_of_floats(const reducer_choice& choice, const float* first,
                                              index count) {
  return reduce_run<float>(choice, first, first, count);
}
HWY_FLATTEN small_result<double> run_of_doubles(const reducer_choice& choice, const double* first,
                                                index count) {
  return reduce_run<double>(choice, first, first, count);
}
HWY_FLATTEN small_result<float> view_of_floats(const reducer_choice& choice, index_span extents,
                                               const operand_list<cpu>& inputs) {
  return reduce_view<float>(choice, extents, inputs);
}
HWY_FLATTEN small_result<double> view_of_doubles(const reducer_choice& choice, index_span extents,
                                                 const operand_list<cpu>& inputs) {
  return reduce_view<double>(choice, extents, inputs);
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(run_of_floats);
HWY_EXPORT(run_of_doubles);
HWY_EXPORT(view_of_floats);
HWY_EXPORT(view_of_doubles);

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index count) noexcept {
  if (cpu_tuning::steps == step_choice::two) return {};
  if constexpr (std::is_same_v<F, float>) {
    return HWY_DYNAMIC_DISPATCH(run_of_floats)(choice, first, count);
  } else {
    return HWY_DYNAMIC_DISPATCH(run_of_doubles)(choice, first, count);
  }
}

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, index_span extents,
                             const operand_list<cpu>& inputs) noexcept {
  if (cpu_tuning::steps == step_choice::two) return {};
  if constexpr (std::is_same_v<F, float>) {
    return HWY_DYNAMIC_DISPATCH(view_of_floats)(choice, extents, inputs);
  } else {
    return HWY_DYNAMIC_DISPATCH(view_of_doubles)(choice, extents, inputs);
  }
}

template small_result<float> reduce_small(const reducer_choice&, const float*, index) noexcept;
template small_result<double> reduce_small(const reducer_choice&, const double*, index) noexcept;
template small_result<float> reduce_small(const reducer_choice&, index_span,
                                          const operand_list<cpu>&) noexcept;
template small_result<double> reduce_small(const reducer_choice&, index_span,
                                           const operand_list<cpu>&) noexcept;

}  // namespace sluice::detail
#endif
