// The 0-"norm".
#pragma once

#include <sluice/reducers/values.hpp>

namespace sluice::detail {

template <class Value>
struct count_nonzero {
  using value_type = Value;
  using real = real_of<Value>;
  static constexpr const char* name = "count of non-zeros";

  struct state {
    i64 count;
  };

  SLUICE_PORTABLE static state identity() { return {}; }
  SLUICE_PORTABLE static real padding() { return 0; }

  template <int Count>
  SLUICE_PORTABLE static void accumulate(state& s, const Value (&batch)[Count]) {
    int found = 0;
    SLUICE_UNROLL
    for (const Value& x : batch) found += largest_part(x) != 0 ? 1 : 0;
    s.count += found;
  }

  SLUICE_PORTABLE static state merge(state a, state b) { return {a.count + b.count}; }

  SLUICE_PORTABLE static real finish(const state& s, i64 repeats) {
    return static_cast<real>(s.count * repeats);
  }
};

}  // namespace sluice::detail
