// From a reduction's layouts to its loops. Host code, shared by every backend.
#pragma once

#include <boost/container/small_vector.hpp>
#include <sluice/reduce_primitive.hpp>

namespace sluice::detail {

/// The loops that tell the results apart, and within them those that are reduced. There is at least
/// one of each, and in each group the first input that moves does so forwards and fastest last.
struct reduce_plan {
  loop_nest loops;
  std::size_t kept_rank = 0;
  std::size_t inputs = 0;
  /// In elements: of the inputs, then of the logical index if it is needed, then of the outputs.
  boost::container::small_vector<operand_walk, 5> walks;
  /// How often each result's elements hold what the loops visit, through strides of 0. It is 0 if
  /// there are none.
  index repeats = 1;

  [[nodiscard]] std::size_t inner() const noexcept { return loops.rank - 1; }
  [[nodiscard]] std::size_t inner_kept() const noexcept { return kept_rank - 1; }
  [[nodiscard]] std::size_t reduced_rank() const noexcept { return loops.rank - kept_rank; }
  [[nodiscard]] index run_length() const noexcept { return loops.extent[inner()]; }

  /// The first input's stride, or the next one's where that stands still.
  [[nodiscard]] index stride(std::size_t loop) const noexcept;
  /// Whether every input has this stride.
  [[nodiscard]] bool all_step_by(index step, std::size_t loop) const noexcept;

  [[nodiscard]] index results() const noexcept { return product(0, kept_rank); }
  /// The iterations for one result.
  [[nodiscard]] index length() const noexcept { return product(kept_rank, loops.rank); }

  /// Whether memory is nearer along a reduced loop than along any kept one.
  [[nodiscard]] bool reduces_fastest() const noexcept;

 private:
  [[nodiscard]] index product(std::size_t first, std::size_t last) const noexcept;
};

/// `inputs` and `outputs` have a stride for every axis.
[[nodiscard]] reduce_plan plan_reduction(index_span extents, unsigned reduced,
                                         std::span<const index* const> inputs,
                                         std::span<const operand_walk> outputs,
                                         const reducer_facts& reducer);

template <class Space>
reduce_plan plan_reduction(const reduce_problem<Space>& problem, const reducer_facts& reducer) {
  boost::container::small_vector<const index*, 2> inputs;
  for (const auto& input : problem.inputs) inputs.push_back(input.strides);
  boost::container::small_vector<operand_walk, 2> outputs(problem.to_host.size());
  for (const auto& output : problem.outputs) {
    operand_walk& walk = outputs.emplace_back();
    const bool has_every_axis = output.shape.rank == problem.extents.size();
    for (std::size_t axis = 0, kept = 0; axis != problem.extents.size(); ++axis) {
      if (!problem.reduces(axis))
        walk.stride[axis] = output.shape.stride[has_every_axis ? axis : kept++];
    }
  }
  return plan_reduction(problem.extents, problem.reduced, {inputs.data(), inputs.size()},
                        {outputs.data(), outputs.size()}, reducer);
}

/// The facts that every backend's explanation of a reduction has.
[[nodiscard]] std::vector<fact> explain_reduction(const reduce_plan& plan, std::string_view reducer,
                                                  dtype type, std::size_t bytes_per_iteration,
                                                  std::string kernel, std::string steps);

/// How a backend chooses between one step and two. Tests and benchmarks force either.
enum class step_choice : std::uint8_t { by_size, one, two };

}  // namespace sluice::detail
