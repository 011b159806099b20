// Memory for the length of a call. A little comes from the stack, of which a thread may have only
// 64 KiB, and the rest from the heap.
#pragma once

#include <cstdlib>
#include <memory>
#include <sluice/cpu/backend.hpp>

namespace sluice::detail::scratch {

inline constexpr index line = 64;

/// The sizes that may be taken from the stack.
inline constexpr index little = 2048;
inline constexpr index most = 12288;

inline index whole_lines(index bytes) noexcept { return divide_up(bytes, line) * line; }

template <index Bytes, class Use>
[[gnu::noinline]] void on_stack(const Use& use) {
  alignas(line) std::array<std::byte, Bytes> room;
  use(room.data());
}

/// Calls `use(memory)`, which is aligned to a line. `limit` is the most to take from the stack.
template <class Use>
result<void> lend(std::string_view operation, index bytes, const Use& use, index limit = most) {
  if (bytes <= limit) {
    bytes <= little ? on_stack<little>(use) : on_stack<most>(use);
    return {};
  }
  const auto size = static_cast<std::size_t>(whole_lines(bytes));
  const std::unique_ptr<void, void (*)(void*)> heap(std::aligned_alloc(line, size), std::free);
  if (!heap) return no_host_memory(operation, size);
  use(static_cast<std::byte*>(heap.get()));
  return {};
}

}  // namespace sluice::detail::scratch
