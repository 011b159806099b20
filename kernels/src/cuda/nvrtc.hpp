// Compiles generated source with NVRTC, which is loaded when it is first needed.
#pragma once

#include <sluice/result.hpp>
#include <string>

#include "generator/embedded.hpp"

namespace sluice::detail::gpu {

/// The kernel templates.
extern const embedded_files embedded;

/// Code for a device of this compute capability, such as 90, from the disk cache if it is there.
[[nodiscard]] result<std::string> compile(std::string_view operation, const std::string& source,
                                          int capability);

}  // namespace sluice::detail::gpu
