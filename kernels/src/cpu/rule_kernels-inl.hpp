// What the kernels that give one plain result share: each rule's reducer, and their tables.
#if defined(SLUICE_CPU_RULE_KERNELS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_RULE_KERNELS_INL
#undef SLUICE_CPU_RULE_KERNELS_INL
#else
#define SLUICE_CPU_RULE_KERNELS_INL
#endif

#include <sluice/reducers/choose.hpp>

#include "cpu/line_rules-inl.hpp"
#include "cpu/rule_tables.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class F, int Degree>
HWY_INLINE auto reducer_of(power_rule<F, Degree> /*rule*/) {
  return sum_of_powers<F, Degree>{ending::norm};
}
template <class F>
HWY_INLINE auto reducer_of(largest_rule<F> /*rule*/) {
  return extreme_modulus<F>(false, ending::norm);
}
template <class F>
HWY_INLINE auto reducer_of(sum_rule<F> /*rule*/) {
  return float_sum<F, summand::value>{};
}

template <class F, class Reducer>
HWY_INLINE F result_of(const Reducer& reducer, const typename Reducer::state& state) {
  const outcome bits = reducer.finish(state, 1).item[0];
  F found;
  std::memcpy(&found, &bits, sizeof found);
  return found;
}

template <class F, class... Args>
F find_nothing(Args... /*args*/) noexcept {
  return not_found<F>;
}

/// A Layout has a type of `kernel<F>`, and `reduce<Rule, Stored, F>` is one.
template <class Layout, class F>
constexpr auto table_of = [] {
  using kernel = typename Layout::template kernel<F>;
  const auto both = []<class Rule>(Rule) {
    return std::array<kernel*, 2>{Layout::template reduce<Rule, F, F>,
                                  Layout::template reduce<Rule, difference_of<F>, F>};
  };
  kernel* const decline = find_nothing<F>;
  return rule_table<kernel>{{both(power_rule<F, 2>{}),
                             both(power_rule<F, 1>{}),
                             both(power_rule<F, 3>{}),
                             both(largest_rule<F>{}),
                             both(sum_rule<F>{}),
                             {decline, decline},
                             {decline, decline}}};
}();

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
