#include "cuda/reducer_list.hpp"

#include <cstring>

namespace sluice::detail::gpu {
namespace {

reducer_entry entry_for(const reducer_choice& choice, dtype type) {
  const auto describe = []<class Reducer>(const Reducer& reducer) {
    constexpr std::string_view name = type_name<Reducer>();
    reducer_entry entry{facts_of<Reducer>, name, results_of<Reducer>, {}};
    static_assert(sizeof reducer <= sizeof entry.object);
    std::memcpy(entry.object.data(), &reducer, sizeof reducer);
    return entry;
  };
  return with_reducer_for(choice, type, describe);
}

}  // namespace

reducer_list reducers_for(const reduce_problem<cuda>& problem, choice_list choices) {
  reducer_list reducers;
  for (const reducer_choice& choice : choices) {
    const dtype type = problem.inputs.type(reducers.size());
    reducers.push_back(entry_for(choice, type));
  }
  return reducers;
}

}  // namespace sluice::detail::gpu
