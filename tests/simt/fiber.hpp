// A Boost.Context fiber that tells AddressSanitizer of each change of stack.
#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace simt::detail {

/// It never ends, and must not be destroyed: a new stack costs the sanitizer a mapping of its own.
class fiber {
 public:
  /// `round` is called over and over, from the first `resume` on.
  explicit fiber(std::function<void()> round);
  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  /// Runs the fiber until it calls `suspend`.
  void resume();
  void suspend();

 private:
  struct side {
    boost::context::fiber context;
    const void* stack = nullptr;
    std::size_t stack_bytes = 0;
  };

  static void switch_to(side& other);

  side own_;
  side resumer_;
};

}  // namespace simt::detail
