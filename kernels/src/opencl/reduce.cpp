// A reduction is one launch or two. Only one whose results go to the host waits for them.
#include <cstring>

#include "formulas.hpp"
#include "opencl/launch.hpp"
#include "opencl/program.hpp"
#include "opencl/workspace.hpp"
#include "same_order.hpp"

namespace sluice::detail {
namespace {

using ocl::call;

/// Makes the elements of one array a formula's result, or those of two its factors.
void add_inputs(formula_builder& to, const reduce_problem<opencl>& problem) {
  const auto load = [&](const reduce_operand<opencl>& x) {
    return detail::load<opencl>(
        to, {handle_cast<std::byte>(x.data),
             layout(problem.extents, {x.strides, problem.extents.size()}), x.type});
  };
  const auto x = load(problem.inputs[0]);
  problem.inputs.size() == 1 ? to.add_result(x) : to.add_factors(x, load(problem.inputs[1]));
}

/// Returns `use(call, problem, spec, plan)`, where the problem's inputs have become a formula.
template <class Use>
auto with_plan(const opencl& space, reduce_problem<opencl> problem, choice_list choices, Use use) {
  const layout_family family = known_family(problem.inputs);
  const auto of_formula = [&](const operand_list<opencl>& inputs) {
    problem.inputs = inputs;
    const ocl::reducer_list reducers = ocl::reducers_for(inputs, choices);
    return call::on(problem.operation, space, [&](const call& current) {
      const ocl::kernel_spec spec{
          inputs, {reducers.data(), reducers.size()}, {}, current.in_groups()};
      return use(current, problem, spec, plan_reduction(problem, facts_of_all(reducers), family));
    });
  };
  if (problem.inputs.expression != nullptr) return of_formula(problem.inputs);
  return with_formula_of<opencl>(
      problem.operation, problem.extents, [&](formula_builder& to) { add_inputs(to, problem); },
      of_formula);
}

/// How a result of this size is stored. Only the extremes give halves, and they give them as
/// floats.
long format_of(const reduce_problem<opencl>& problem, std::size_t k, std::size_t size) {
  const dtype type =
      problem.inputs.type(std::min<std::size_t>(k, problem.inputs.expression->results.back().part));
  if (size != 2 || !is_half(type)) return static_cast<long>(size);
  return type == dtype::float16 ? ocl::stored_as_float16 : ocl::stored_as_bfloat16;
}

result<void> check_operands(const call& current, const reduce_problem<opencl>& problem) {
  const auto reads = ocl::ranges_of(problem.inputs, problem.extents);
  boost::container::small_vector<ocl::buffer_range, 2> writes;
  for (const raw_view<opencl>& output : problem.outputs) writes.push_back(ocl::range_of(output));
  return current.check_access({reads.data(), reads.size()}, {writes.data(), writes.size()});
}

result<void> run(const call& current, const reduce_problem<opencl>& problem,
                 const ocl::kernel_spec& spec, const reduce_plan& plan) {
  if (plan.results() == 0) return {};
  const auto kernel =
      check_operands(current, problem).and_then([&] { return ocl::launcher::make(current, spec); });
  if (!kernel) return pass_on(kernel);
  ocl::job work = ocl::job_of_reduction(spec, plan, kernel->limits());
  work.share.gives_state = static_cast<long>(problem.keeps_state);
  std::array<cl_mem, most_parts> buffers{};
  for (std::size_t k = 0; const raw_view<opencl>& output : problem.outputs) {
    const std::size_t size = output.element_size();
    work.tracks.push_back(
        ocl::track_of(plan, plan.inputs + 1 + k, output.data.offset, static_cast<index>(size)));
    work.tracks.back().step = format_of(problem, k, size);
    buffers.at(k++) = output.data.buffer;
  }
  for (std::size_t k = 0; k != problem.to_host.size(); ++k) {
    work.tracks.push_back({static_cast<long>(k * sizeof(outcome)),
                           format_of(problem, k, problem.to_host[k].size),
                           {}});
  }
  const auto outputs = std::span(buffers).first(spec.outputs());
  const bool in_two_steps = work.share.splits > 1;
  if (!in_two_steps && problem.to_host.empty()) return kernel->launch(work, outputs, nullptr);

  const auto states = static_cast<std::size_t>(work.share.results * work.share.splits);
  const std::size_t bytes = ocl::host_result_bytes + states * spec.state_bytes();
  return ocl::with_workspace(current, bytes, [&](const ocl::khronos::Buffer& workspace) {
    if (!problem.to_host.empty()) buffers.fill(workspace());
    result<void> done = kernel->launch(work, outputs, workspace());
    if (done && in_two_steps)
      done = kernel->launch(ocl::merging_job(spec, work, kernel->limits()), outputs, workspace());
    if (!done || problem.to_host.empty()) return done;
    std::array<std::byte, ocl::host_result_bytes> results{};
    done = current.submit("reading a result", [&] {
      return current.queue().enqueueReadBuffer(workspace, CL_TRUE, 0, results.size(),
                                               results.data());
    });
    if (done && problem.keeps_state) spec.reducers[0].adopt_state(results.data());
    for (std::size_t k = 0; done && k != problem.to_host.size(); ++k) {
      std::memcpy(problem.to_host[k].object, results.data() + k * sizeof(outcome),
                  problem.to_host[k].size);
    }
    return done;
  });
}

std::string describe_kernel(const ocl::kernel_spec& spec, const ocl::job& work) {
  const ocl::job_share& share = work.share;
  const bool is_narrow = share.results < ocl::column_strip;
  return concat({"reduce, in ", spec.in_groups ? "groups" : "chunks",
                 share.results == 1 ? ""
                 : !work.by_columns ? "; rows"
                 : is_narrow        ? "; narrow columns"
                                    : "; columns",
                 spec.in_groups ? concat({"; ", share.lanes, " of a group's ",
                                          share.lanes * share.width, " work-items to each result"})
                                : ""});
}

result<std::vector<fact>> facts_of_call(const call& current, const reduce_problem<opencl>& problem,
                                        const ocl::kernel_spec& spec, const reduce_plan& plan) {
  std::string names;
  for (std::size_t k = 0; k != spec.reducers.size(); ++k)
    describe_reducer(names, spec.reducers[k].facts.name, problem.inputs.type(k));
  if (plan.results() == 0) return explain_plan(plan, problem.inputs, names, "none", "none");
  return ocl::check_supported(current, spec).map([&] {
    const ocl::job work = ocl::job_of_reduction(spec, plan, ocl::limits_for(current, spec));
    return explain_plan(plan, problem.inputs, names, describe_kernel(spec, work),
                        work.share.splits == 1
                            ? "one"
                            : concat({"two: ", work.groups, " work-groups, then a merge"}));
  });
}

}  // namespace

result<void> backend<opencl>::reduce(const reduce_problem<opencl>& problem,
                                     choice_list choices) const {
  if (auto valid = check_choices(problem.operation, choices); !valid) return valid;
  // Only the kept loops matter here, and those are the same for any reducer.
  return reduce_in_same_order(problem, {}, [&](const reduce_problem<opencl>& ordered) {
    return with_plan(space, ordered, choices, run);
  });
}

result<std::vector<fact>> backend<opencl>::explain(const reduce_problem<opencl>& problem,
                                                   choice_list choices) const {
  auto facts = with_plan(space, problem, choices, facts_of_call);
  if (facts && problem.inputs.expression == nullptr)
    std::erase_if(*facts, [](const fact& each) { return each.topic == "expression"; });
  return facts;
}

}  // namespace sluice::detail
