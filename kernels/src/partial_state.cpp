#include <cstring>
#include <sluice/partial_state.hpp>

#include "host_state.hpp"
#include "reducer_params.hpp"

namespace sluice::detail {
namespace {

/// Calls `use(reducer, its state)`.
template <class Use>
auto with_own_reducer(const partial_state& state, Use use) {
  return with_reducer_for(state.choice, state.type, [&]<class Reducer>(const Reducer& reducer) {
    auto own = reducer.identity();
    static_assert(sizeof own <= sizeof state.bytes);
    if (state.count != 0) std::memcpy(static_cast<void*>(&own), state.bytes.data(), sizeof own);
    return use(reducer, own);
  });
}

template <class State>
void keep(partial_state& state, const State& own) {
  std::memcpy(state.bytes.data(), &own, sizeof own);
}

result<void> check_mergeable(const partial_state& state, const partial_state& later) {
  if (state.choice.parameter != later.choice.parameter) {
    const std::string_view name =
        with_reduction(state.choice, [](auto reduction) { return reduction.parameter_name; });
    return fail(errc::invalid_argument, "merge",
                {"one state has ", name, " = ", state.choice.parameter, " and another ", name,
                 " = ", later.choice.parameter, "; take them all with one ", name});
  }
  if (state.choice.origin != later.choice.origin) {
    return fail(errc::invalid_argument, "merge",
                {"only some of the states count from 1; pass sluice::one_based to all or none"});
  }
  if (state.count != 0 && later.count != 0 && state.is_placed != later.is_placed) {
    return fail(errc::invalid_argument, "merge",
                {"only some of the positions have been placed; place all of them or none"});
  }
  if (later.count > std::numeric_limits<index>::max() - state.count) {
    return fail(errc::too_large, "merge",
                {state.count, " and ", later.count, " elements overflow 64 bits; merge fewer"});
  }
  return {};
}

}  // namespace

index best_position(const partial_state& state) noexcept {
  return with_own_reducer(state, []<class Reducer>(const Reducer&, const auto& own) -> index {
    if constexpr (needs_index<Reducer>) return own.index;
    return 0;
  });
}

void set_best_position(partial_state& state, index position) noexcept {
  with_own_reducer(state, [&]<class Reducer>(const Reducer&, auto own) {
    if constexpr (needs_index<Reducer>) own.index = position;
    keep(state, own);
  });
}

result<void> merge_into(partial_state& state, const partial_state& later) {
  const quiet_arithmetic quietly;
  if (!state.is_blank && !later.is_blank) {
    if (auto valid = check_mergeable(state, later); !valid) return valid;
  }
  if (state.count == 0 && !later.is_blank) {
    state = later;
  } else if (later.count != 0) {
    with_own_reducer(state, [&]<class Reducer, class State>(const Reducer& reducer, State own) {
      State other = own;
      std::memcpy(static_cast<void*>(&other), later.bytes.data(), sizeof other);
      if constexpr (needs_index<Reducer>) other.index += later.is_placed ? 0 : state.count;
      keep(state, reducer.merge(own, other));
    });
    state.count += later.count;
  }
  return {};
}

result<outcomes<2>> outcomes_of(std::string_view operation, const partial_state& state) {
  if (state.count == 0 && state.choice.needs_elements) {
    return fail(errc::empty, operation,
                {"no part has an element, and this reduction has no value for none; test the "
                 "state's count() first"});
  }
  const quiet_arithmetic quietly;
  return with_own_reducer(state, [&]<class Reducer>(const Reducer& reducer, const auto& own) {
    const auto found = reducer.finish(own, state.count);
    return outcomes<2>{{found.item[0], found.item[results_of<Reducer> - 1]}};
  });
}

}  // namespace sluice::detail
