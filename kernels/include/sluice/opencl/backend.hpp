// Sluice has no OpenCL kernels, so every call on that space reports errc::unavailable.
#pragma once

#include <sluice/backend.hpp>

namespace sluice::detail {

template <>
struct backend<opencl> {
  opencl space;

  static bool available() noexcept { return false; }
  [[nodiscard]] static result<void> synchronize() { return absent("synchronize"); }
  [[nodiscard]] static result<storage<opencl>> allocate(std::string_view operation,
                                                        const auto&... /*args*/) {
    return absent(operation);
  }
  [[nodiscard]] static result<void> upload(std::string_view operation, const auto&... /*args*/) {
    return absent(operation);
  }
  [[nodiscard]] static result<void> download(std::string_view operation, const auto&... /*args*/) {
    return absent(operation);
  }

  static constexpr auto methods_for(reduce_primitive_fn /*function*/) {
    return method_table(method<backend, norm_request, is::strided<is::any, opencl>>(
        "opencl.unavailable",
        [](backend /*runner*/, const norm_request& request, const auto& /*x*/) -> result<double> {
          return absent(request.operation);
        }));
  }

  static constexpr auto methods_for(map_primitive_fn /*function*/) {
    return method_table(method<backend, is::varargs<>>(
        "opencl.unavailable",
        [](backend /*runner*/, std::string_view operation,
           const auto&... /*args*/) -> result<void> { return absent(operation); }));
  }

 private:
  static tl::unexpected<error> absent(std::string_view operation) {
    return fail(errc::unavailable, operation,
                {"this build of Sluice has no opencl backend; use sluice::cpu or sluice::cuda"});
  }
};

}  // namespace sluice::detail
