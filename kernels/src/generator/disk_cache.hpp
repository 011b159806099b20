// Compiled kernels, kept between runs. The cache is disposable: whatever goes wrong with it is a
// miss, and never an error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::detail::disk_cache {

/// Whether there is a folder to keep them in.
[[nodiscard]] bool is_on();

/// The key is everything that the binary depends on. It is stored and compared whole.
[[nodiscard]] std::optional<std::string> find(std::string_view key);
void store(std::string_view key, std::string_view binary);

}  // namespace sluice::detail::disk_cache
