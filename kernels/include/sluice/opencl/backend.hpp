// Sluice has no OpenCL kernels, so every call on that space reports errc::unavailable.
#pragma once

#include <sluice/reduce_primitive.hpp>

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

  [[nodiscard]] static result<void> reduce(const reduce_problem<opencl>& problem,
                                           const auto& /*reducer*/) {
    return absent(problem.operation);
  }
  [[nodiscard]] static result<std::vector<fact>> explain(const reduce_problem<opencl>& problem,
                                                         const auto& /*reducer*/) {
    return absent(problem.operation);
  }

  [[nodiscard]] static result<std::vector<fact>> explain(std::string_view operation,
                                                         const auto&... /*args*/) {
    return absent(operation);
  }
  [[nodiscard]] static result<void> check_may_wait(std::string_view operation) {
    return absent(operation);
  }

  template <class Spec>
  static reducer_choice adapt(const Spec& /*spec*/) {
    static_assert(
        sizeof(Spec) == 0,
        "a C++ function or reducer cannot run on sluice::opencl; use a built-in reduction");
    return {};
  }

  static constexpr auto methods_for(reduce_primitive_fn /*function*/) {
    return method_table(reduce_method<opencl, is::strided>("opencl.unavailable"),
                        reduce_method<opencl, is::expression>("opencl.unavailable"));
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
