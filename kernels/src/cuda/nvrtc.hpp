// Compiles generated source with NVRTC, which is loaded when it is first needed.
#pragma once

#include <sluice/result.hpp>
#include <span>
#include <string>

namespace sluice::detail::gpu {

struct embedded_header {
  const char* name;
  const char* text;
};

/// The kernel templates, as the build copied them into the library.
extern const std::span<const embedded_header> embedded_headers;
extern const std::string_view embedded_digest;

/// Code for a device of this compute capability, such as 90, from the disk cache if it is there.
[[nodiscard]] result<std::string> compile(std::string_view operation, const std::string& source,
                                          int capability);

}  // namespace sluice::detail::gpu
