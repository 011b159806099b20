#include "fiber.hpp"

#include <boost/context/fixedsize_stack.hpp>

#if defined(__SANITIZE_ADDRESS__)
#define SIMT_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SIMT_ADDRESS_SANITIZER
#endif
#endif

#ifdef SIMT_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>

/// Otherwise each of thousands of fibers gets a second stack, and tests take three times as long.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }
#endif

namespace simt::detail {
namespace {

namespace context = boost::context;

// The odd KiB keeps the tops of the stacks in different sets of the cache.
#ifdef SIMT_ADDRESS_SANITIZER
constexpr std::size_t stack_bytes = std::size_t{257} << 10U;
constexpr auto start_switch = __sanitizer_start_switch_fiber;
constexpr auto finish_switch = __sanitizer_finish_switch_fiber;
#else
constexpr std::size_t stack_bytes = std::size_t{65} << 10U;
void start_switch(void** /*own_frames*/, const void* /*next_stack*/, std::size_t /*bytes*/) {}
void finish_switch(void* /*own_frames*/, const void** /*last_stack*/, std::size_t* /*bytes*/) {}
#endif

}  // namespace

fiber::fiber(std::function<void()> round) {
  context::fixedsize_stack allocator(stack_bytes);
  const context::stack_context stack = allocator.allocate();
  own_.stack = static_cast<const char*>(stack.sp) - stack.size;
  own_.stack_bytes = stack.size;
  own_.context = context::fiber(
      std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), allocator,
      [this, round = std::move(round)](context::fiber&& resumer) -> context::fiber {
        finish_switch(nullptr, &resumer_.stack, &resumer_.stack_bytes);
        resumer_.context = std::move(resumer);
        for (;;) round();
      });
}

void fiber::resume() { switch_to(own_); }

void fiber::suspend() { switch_to(resumer_); }

/// Control may come back from another thread's stack than the one that it went to.
void fiber::switch_to(side& other) {
  void* frames = nullptr;
  start_switch(&frames, other.stack, other.stack_bytes);
  context::fiber from = std::move(other.context).resume();
  finish_switch(frames, &other.stack, &other.stack_bytes);
  other.context = std::move(from);
}

}  // namespace simt::detail
