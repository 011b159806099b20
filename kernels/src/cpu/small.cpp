// The shortcut for an input that is one batch. It folds that as the norms' kernels would, and
// finishes it with no state.
#include <sluice/cpu/small.hpp>

#include "cpu/root.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/accumulate-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

template <class Reducer, class F>
HWY_INLINE bool is_one_batch(const batch<F>& values) {
  constexpr index per_sweep = index{accumulator<Reducer>::ways} * lanes<F>;
  return values.columns > 0 && values.columns <= per_sweep * cpu_tuning::chain_length;
}

template <int Degree, class F>
HWY_INLINE small_result<F> norm_of(const batch<F>& values) {
  using reducer = sum_of_powers<F, Degree>;
  if (!is_one_batch<reducer>(values)) return {};
  const F sum = accumulator<reducer>::part_of(values);
  return {root_of<Degree>(sum), reducer::is_safe(sum)};
}

template <class F>
HWY_INLINE small_result<F> reduce_run(const reducer_choice& choice, const F* first, index count) {
  const batch<F> values{first, 1, count, 0};
  if (HWY_LIKELY(choice.what == statistic::norm)) {
    if (HWY_LIKELY(choice.p == 2)) return norm_of<2>(values);
    if (choice.p == 1) return norm_of<1>(values);
    if (choice.p == 3) return norm_of<3>(values);
    using largest = extreme_modulus<F>;
    if (choice.p != infinity<double>() || !is_one_batch<largest>(values)) return {};
    return {from_bits<F>(accumulator<largest>({false, ending::norm}).part_of(values)), true};
  }
  using adder = float_sum<F, summand::value>;
  if (choice.what != statistic::sum || !is_one_batch<adder>(values)) return {};
  return {accumulator<adder>::part_of(values), true};
}

// Highway 1.0 cannot export a template.
small_result<float> run_of_floats(const reducer_choice& choice, const float* first, index count) {
  return reduce_run(choice, first, count);
}
small_result<double> run_of_doubles(const reducer_choice& choice, const double* first,
                                    index count) {
  return reduce_run(choice, first, count);
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(run_of_floats);
HWY_EXPORT(run_of_doubles);

template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index count) noexcept {
  if (cpu_tuning::steps == step_choice::two) return {};
  if constexpr (std::is_same_v<F, float>) {
    return HWY_DYNAMIC_DISPATCH(run_of_floats)(choice, first, count);
  } else {
    return HWY_DYNAMIC_DISPATCH(run_of_doubles)(choice, first, count);
  }
}

/// A view that is transposed, permuted or reversed is still one run, in which each axis's stride
/// is the length of what the smaller strides span.
template <class F>
small_result<F> reduce_small(const reducer_choice& choice, const F* first, index_span extents,
                             const index* strides) noexcept {
  index count = 1;
  for (const index extent : extents) count *= extent;
  if (count == 0) return {};
  for (index length = 1; length != count;) {
    std::size_t axis = 0;
    while (extents[axis] == 1 || (strides[axis] != length && strides[axis] != -length)) {
      if (++axis == extents.size()) return {};
    }
    if (strides[axis] < 0) first -= (extents[axis] - 1) * length;
    length *= extents[axis];
  }
  return reduce_small(choice, first, count);
}

template small_result<float> reduce_small(const reducer_choice&, const float*, index) noexcept;
template small_result<double> reduce_small(const reducer_choice&, const double*, index) noexcept;
template small_result<float> reduce_small(const reducer_choice&, const float*, index_span,
                                          const index*) noexcept;
template small_result<double> reduce_small(const reducer_choice&, const double*, index_span,
                                           const index*) noexcept;

}  // namespace sluice::detail
#endif
