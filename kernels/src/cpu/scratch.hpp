#pragma once

#include <cstdlib>
#include <memory>
#include <sluice/cpu/backend.hpp>

namespace sluice::detail {

/// Memory for the length of a call, aligned to a cache line. A little needs no allocation.
class scratch {
 public:
  static constexpr index line = 64;

  static index whole_lines(index bytes) noexcept { return divide_up(bytes, line) * line; }

  /// Null if there is not that much. It may be called once.
  std::byte* reserve(index bytes) noexcept {
    if (bytes <= index{sizeof own_}) return own_.data();
    heap_.reset(static_cast<std::byte*>(
        std::aligned_alloc(line, static_cast<std::size_t>(whole_lines(bytes)))));
    return heap_.get();
  }

 private:
  struct release {
    void operator()(std::byte* data) const noexcept { std::free(data); }
  };

  alignas(line) std::array<std::byte, 32768> own_;
  std::unique_ptr<std::byte, release> heap_;
};

}  // namespace sluice::detail
