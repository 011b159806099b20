// Copies and fills on the device. Nothing here waits, so all of it can be captured.
#include <algorithm>
#include <cstring>

#include "cuda/call.hpp"
#include "cuda/shapes.hpp"

namespace sluice::detail {
namespace {

using gpu::call;

template <class Launch, class Source>
result<void> run_kernel(const call& current, const copy_plan& plan, Launch launch,
                        char* destination, const Source& source) {
  const auto walk = gpu::shape_of(plan);
  return current.site_for(gpu::divide_up(walk.items, gpu::block_threads))
      .and_then([&](gpu::launch_site site) {
        return current.check(launch(destination, source, walk, static_cast<u32>(plan.word), site),
                             "launching a kernel");
      });
}

}  // namespace

result<void> backend<cuda>::map(std::string_view operation, const raw_view<cuda>& destination,
                                const raw_view<cuda>& source) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (destination.shape.size() == 0) return {};
    for (const std::byte* data : {destination.data, source.data}) {
      if (auto reachable = current.check_reachable(data); !reachable) return reachable;
    }
    const copy_plan plan = plan_copy(destination.shape, address_of(destination.data), source.shape,
                                     address_of(source.data), destination.element_size());
    char* to = handle_cast<char>(destination.data) + plan.walks[copy_plan::destination].offset;
    const char* from = handle_cast<char>(source.data) + plan.walks[copy_plan::source].offset;
    // The runtime copies a run well at any alignment, but must be able to classify both addresses.
    const auto capturing = current.is_capturing();
    if (!capturing) return pass_on(capturing);
    if (*capturing || !plan.is_one_run())
      return run_kernel(current, plan, gpu::launch_copy, to, from);
    const auto bytes = static_cast<std::size_t>(plan.loops.size() * plan.word);
    return current.check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current.stream()),
                         "copying on the device");
  });
}

result<void> backend<cuda>::map(std::string_view operation, const raw_view<cuda>& destination,
                                const raw_value& value) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (destination.shape.size() == 0) return {};
    if (auto reachable = current.check_reachable(destination.data); !reachable) return reachable;
    const std::size_t size = destination.element_size();
    const bool one_byte_repeated = std::ranges::all_of(
        std::span(value.bytes).first(size), [&](std::byte b) { return b == value.bytes[0]; });
    if (one_byte_repeated && destination.shape.is_dense()) {
      return current.check(
          cudaMemsetAsync(destination.data, static_cast<int>(value.bytes[0]),
                          static_cast<std::size_t>(destination.shape.size()) * size,
                          current.stream()),
          "filling memory");
    }
    const copy_plan plan = plan_fill(destination.shape, address_of(destination.data), size);
    u64 element[2];
    std::memcpy(element, value.bytes.data(), sizeof element);
    char* to = handle_cast<char>(destination.data) + plan.walks[copy_plan::destination].offset;
    return run_kernel(current, plan, gpu::launch_fill, to, element);
  });
}

}  // namespace sluice::detail
