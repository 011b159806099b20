// Two reducers as one, each with its own value. The second may be another `both`.
#pragma once

#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

template <class A, class B>
struct one_for_each {
  A first;
  B second;
};

/// Of a reducer that is not a `both`, only the first result counts.
template <class First, class Second>
struct both {
  using value_type = one_for_each<typename First::value_type, typename Second::value_type>;
  using state = one_for_each<typename First::state, typename Second::state>;
  static constexpr int results =
      1 + (requires(Second reducer) { reducer.second; } ? results_of<Second> : 1);

  First first;
  Second second;

  [[nodiscard]] SLUICE_PORTABLE state identity() const {
    return {first.identity(), second.identity()};
  }

  [[nodiscard]] SLUICE_PORTABLE state merge(const state& a, const state& b) const {
    return {first.merge(a.first, b.first), second.merge(a.second, b.second)};
  }

  [[nodiscard]] SLUICE_PORTABLE outcomes<results> finish(const state& s, i64 count) const {
    outcomes<results> all{{first.finish(s.first, count).item[0]}};
    const auto others = second.finish(s.second, count);
    SLUICE_UNROLL
    for (int k = 1; k < results; ++k) all.item[k] = others.item[k - 1];
    return all;
  }
};

}  // namespace sluice::detail
