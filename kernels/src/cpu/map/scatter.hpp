#pragma once

#include <cstring>
#include <sluice/arrays/spaces.hpp>

namespace sluice::detail {

/// Copies consecutive values to places that are `stride` bytes apart.
inline void scatter(const std::byte* from, std::byte* to, index stride, index count,
                    index size) noexcept {
  if (stride == size) {
    std::memcpy(to, from, static_cast<std::size_t>(count * size));
    return;
  }
  // Sizes that the compiler knows need no call.
  const auto copy = [=]<index Size>() {
    for (index i = 0; i != count; ++i) std::memcpy(to + i * stride, from + i * Size, Size);
  };
  switch (size) {
    case 1: copy.operator()<1>(); break;
    case 2: copy.operator()<2>(); break;
    case 4: copy.operator()<4>(); break;
    case 8: copy.operator()<8>(); break;
    default: copy.operator()<16>();
  }
}

}  // namespace sluice::detail
