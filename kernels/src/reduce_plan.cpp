#include "reduce_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace sluice::detail {
namespace {

using walk_list = decltype(reduce_plan::walks);

bool stands_still(const walk_list& walks, std::size_t inputs, std::size_t loop) {
  return std::all_of(walks.begin(), walks.begin() + static_cast<std::ptrdiff_t>(inputs),
                     [loop](const operand_walk& walk) { return walk.stride[loop] == 0; });
}

/// Adds to the plan the simplified loops of these axes. `by_axis` is like the plan's walks, and
/// only the first `moving` of them move along these axes.
void append_loops(reduce_plan& plan, index_span extents, unsigned axes, const walk_list& by_axis,
                  std::size_t moving) {
  axes &= (1U << extents.size()) - 1;
  const std::size_t first = plan.loops.rank;
  if (axes != 0) {
    loop_nest loops;
    walk_list walks(moving);
    for (std::size_t axis = 0; axis != extents.size(); ++axis) {
      if ((axes >> axis & 1U) == 0) continue;
      for (std::size_t i = 0; i != moving; ++i)
        walks[i].stride[loops.rank] = by_axis[i].stride[axis];
      loops.extent[loops.rank++] = extents[axis];
    }
    simplify(loops, {walks.data(), moving});
    // Loops along which no input moves sort innermost, and would hide the fastest one.
    std::size_t still = loops.rank;
    while (still != 0 && stands_still(walks, plan.inputs, still - 1)) --still;
    for (std::size_t n = 0; n != loops.rank; ++n, ++plan.loops.rank) {
      const std::size_t loop = still + n < loops.rank ? still + n : still + n - loops.rank;
      for (std::size_t i = 0; i != moving; ++i)
        plan.walks[i].stride[plan.loops.rank] = walks[i].stride[loop];
      plan.loops.extent[plan.loops.rank] = loops.extent[loop];
    }
    for (std::size_t i = 0; i != moving; ++i) plan.walks[i].offset += walks[i].offset;
  }
  if (plan.loops.rank != first) return;
  for (std::size_t i = 0; i != plan.inputs; ++i) plan.walks[i].stride[first] = 1;
  plan.loops.extent[plan.loops.rank++] = 1;
}

std::string describe_loops(const reduce_plan& plan, std::size_t first, std::size_t last) {
  loop_nest loops{.rank = last - first};
  walk_list walks(plan.inputs);
  for (std::size_t loop = first; loop != last; ++loop) {
    loops.extent[loop - first] = plan.loops.extent[loop];
    for (std::size_t i = 0; i != plan.inputs; ++i)
      walks[i].stride[loop - first] = plan.walks[i].stride[loop];
  }
  return describe(loops, {walks.data(), walks.size()});
}

}  // namespace

index reduce_plan::stride(std::size_t loop) const noexcept {
  for (std::size_t i = 0; i != inputs; ++i) {
    if (walks[i].stride[loop] != 0) return walks[i].stride[loop];
  }
  return 0;
}

bool reduce_plan::all_step_by(index step, std::size_t loop) const noexcept {
  return std::ranges::all_of(std::span(walks.data(), inputs),
                             [&](const operand_walk& walk) { return walk.stride[loop] == step; });
}

bool reduce_plan::reduces_fastest() const noexcept {
  if (results() == 1 || stride(inner_kept()) == 0) return true;
  return length() > 1 && stride(inner()) != 0 && stride(inner()) <= stride(inner_kept());
}

index reduce_plan::product(std::size_t first, std::size_t last) const noexcept {
  index count = 1;
  for (; first != last; ++first) count *= loops.extent[first];
  return count;
}

reduce_plan plan_reduction(index_span extents, unsigned reduced,
                           std::span<const index* const> inputs,
                           std::span<const operand_walk> outputs, const reducer_facts& reducer) {
  reduce_plan plan;
  plan.inputs = inputs.size();
  walk_list by_axis(inputs.size() + 1);
  for (std::size_t i = 0; i != inputs.size(); ++i)
    std::copy_n(inputs[i], extents.size(), by_axis[i].stride.begin());
  by_axis.insert(by_axis.end(), outputs.begin(), outputs.end());
  plan.walks.resize(by_axis.size());

  unsigned walked = reduced;
  index weight = 1;
  for (std::size_t axis = extents.size(); axis-- != 0;) {
    if ((reduced >> axis & 1U) == 0) continue;
    if (reducer.needs_index) by_axis[plan.inputs].stride[axis] = weight;
    weight *= extents[axis];
    if (reducer.folds_repeats && extents[axis] > 1 && stands_still(by_axis, plan.inputs, axis)) {
      plan.repeats *= extents[axis];
      walked &= ~(1U << axis);
    }
  }
  if (weight == 0) plan.repeats = 0;

  append_loops(plan, extents, ~reduced, by_axis, by_axis.size());
  plan.kept_rank = plan.loops.rank;
  append_loops(plan, extents, walked, by_axis, plan.inputs + (reducer.needs_index ? 1 : 0));
  return plan;
}

std::vector<fact> explain_reduction(const reduce_plan& plan, std::string_view reducer, dtype type,
                                    std::size_t bytes_per_iteration, std::string kernel,
                                    std::string steps) {
  std::string loops = describe_loops(plan, plan.kept_rank, plan.loops.rank);
  if (plan.repeats > 1) loops += concat({", counted ", plan.repeats, " times"});
  index bytes = 0;  // overlapping strides can visit more bytes than they span
  const bool countable = !__builtin_mul_overflow(plan.loops.size(), bytes_per_iteration, &bytes);
  std::vector<fact> facts{{"reducer", concat({reducer, " over ", to_string(type)})},
                          {"kernel", std::move(kernel)},
                          {"loops", std::move(loops)},
                          {"steps", std::move(steps)},
                          {"bytes read", countable ? concat({bytes}) : "2^63 or more"}};
  if (plan.results() != 1)
    facts.insert(facts.begin() + 2, {"results", describe_loops(plan, 0, plan.kept_rank)});
  return facts;
}

}  // namespace sluice::detail
