// Source files that the build copied into the library, for a compiler that runs later.
#pragma once

#include <span>
#include <string_view>

namespace sluice::detail {

struct embedded_file {
  const char* name;
  const char* text;
};

struct embedded_files {
  std::span<const embedded_file> files;
  std::string_view digest;
};

}  // namespace sluice::detail
