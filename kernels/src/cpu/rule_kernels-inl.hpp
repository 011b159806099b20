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

template <class F, int Degree, bool TakesRoots>
HWY_INLINE auto reducer_of(power_rule<F, Degree, TakesRoots> /*rule*/) {
  return sum_of_powers<F, Degree>{TakesRoots ? ending::norm : ending::sum};
}
template <class F>
HWY_INLINE auto reducer_of(largest_rule<F> /*rule*/) {
  return extreme_modulus<F>(false, ending::norm);
}
template <class F>
HWY_INLINE auto reducer_of(sum_rule<F> /*rule*/) {
  return float_sum<F, summand::value>{};
}

template <class F>
HWY_INLINE auto reducer_of(pair_sum_rule<F> /*rule*/) {
  return float_sum<complex_pair<F>, summand::value>{};
}

template <class T, class Reducer>
HWY_INLINE T result_of(const Reducer& reducer, const typename Reducer::state& state) {
  const outcome bits = reducer.finish(state, 1).item[0];
  T found;
  std::memcpy(&found, &bits, sizeof found);
  return found;
}

template <class T, class... Args>
T find_nothing(Args... /*args*/) noexcept {
  return not_found<T>;
}

/// Kernels has a `layout`, and `reduce<Rule, Stored>` is a kernel for it. It may `enter_more` for
/// real values.
template <class Kernels, class T, class F = real_of<T>>
constexpr auto table_of = [] {
  using layout = typename Kernels::layout;
  rule_table<layout, T> table{};
  table.fill({find_nothing<T>, find_nothing<T>});
  const auto enter = [&]<class Rule>(plain_rule place, Rule) {
    auto& both = table[static_cast<std::size_t>(place)];
    both[0] = Kernels::template reduce<Rule, F>;
    if constexpr (std::is_same_v<T, F>) both[1] = Kernels::template reduce<Rule, difference_of<F>>;
  };
  if constexpr (std::is_same_v<T, F>) {
    enter(plain_rule::squares, power_rule<F, 2>{});
    enter(plain_rule::magnitudes, power_rule<F, 1>{});
    enter(plain_rule::cubes, power_rule<F, 3>{});
    enter(plain_rule::largest, largest_rule<F>{});
    enter(plain_rule::sum, sum_rule<F>{});
    table[static_cast<std::size_t>(plain_rule::asum)] =
        table[static_cast<std::size_t>(plain_rule::magnitudes)];
    if constexpr (requires { Kernels::template enter_more<F>(table); })
      Kernels::template enter_more<F>(table);
  } else if constexpr (lanes<F> > 1) {
    enter(plain_rule::sum, pair_sum_rule<F>{});
  }
  return table;
}();

template <class Kernels>
constexpr rule_tables<typename Kernels::layout> tables_of{
    table_of<Kernels, float>, table_of<Kernels, double>, table_of<Kernels, complex_pair<float>>,
    table_of<Kernels, complex_pair<double>>};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
