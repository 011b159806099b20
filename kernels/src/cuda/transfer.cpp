// Copies between the host and a device, and waiting for a stream.
#include "cuda/staging.hpp"

namespace sluice::detail {

using gpu::call;

bool backend<cuda>::available() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  cudaGetLastError();
  return false;
}

result<void> backend<cuda>::synchronize() const {
  return call::on("synchronize", space, [](const call& current) {
    return current.check_not_capturing("waits for it").and_then([&] { return current.wait(); });
  });
}

result<void> backend<cuda>::check_may_wait(std::string_view operation) const {
  return call::on(operation, space, [](const call& current) {
    return current.check_not_capturing("returns a value or a new array");
  });
}

result<void> backend<cuda>::upload(std::string_view operation, std::byte* destination,
                                   const std::byte* source, std::size_t bytes,
                                   bool source_is_temporary) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (bytes == 0) return {};
    if (auto reachable = current.check_reachable(destination); !reachable) return reachable;
    // A graph keeps the address, and reads it at each replay.
    if (current.is_capturing() && !source_is_temporary)
      return gpu::queue_upload(current, destination, {source, bytes});
    cudaPointerAttributes found{};
    return current.check_not_capturing("reads host memory that is temporary or not dense")
        .and_then([&] {
          return current.check(cudaPointerGetAttributes(&found, source), "examining a pointer");
        })
        .and_then([&] {
          return source_is_temporary || found.type == cudaMemoryTypeUnregistered
                     ? gpu::upload_staged(current, destination, {source, bytes})
                     : gpu::queue_upload(current, destination, {source, bytes});
        });
  });
}

result<void> backend<cuda>::download(std::string_view operation, std::byte* destination,
                                     const std::byte* source, std::size_t bytes) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (bytes == 0) return {};
    return current.check_reachable(source)
        .and_then([&] { return current.check_not_capturing("returns values to the host"); })
        .and_then([&] {
          return current.check(
              cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, current.stream()),
              "copying from the device");
        })
        .and_then([&] { return current.wait(); });
  });
}

}  // namespace sluice::detail
