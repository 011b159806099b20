#include <sluice/backend.hpp>

#include "widening.hpp"

namespace sluice::detail {

std::vector<fact> explain_reduction(const norm_request& request, dtype type,
                                    const reduce_plan& plan, std::string kernel,
                                    std::string steps) {
  const char* reducer = with_norm_reducer(type, request.p, [](auto chosen) { return chosen.name; });
  std::string loops = describe(plan.loops, {&plan.walk, 1});
  if (plan.repeats > 1) loops += concat({", counted ", plan.repeats, " times"});
  index bytes = 0;  // overlapping strides can visit more bytes than they span
  const bool countable = !__builtin_mul_overflow(plan.loops.size(), size_of(type), &bytes);
  return {{"reducer", concat({reducer, " over ", to_string(type)})},
          {"kernel", std::move(kernel)},
          {"loops", std::move(loops)},
          {"steps", std::move(steps)},
          {"bytes read", countable ? concat({bytes}) : "2^63 or more"}};
}

}  // namespace sluice::detail
