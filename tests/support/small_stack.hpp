// Runs the conformance suite with the stack that a thread of 64 KiB has left beside glibc's own
// data.
#pragma once

#include <alloca.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include <bit>
#include <cstdint>

namespace test {

/// Returns the exit status.
inline int run_tests_on_small_stack() {
#ifdef SLUICE_SANITIZED
  return RUN_ALL_TESTS();  // a sanitizer's frames are several times as large
#else
  constexpr std::size_t left = 56 * 1024;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // The guard is wider than any frame, so that none can step over it.
  pthread_attr_setguardsize(&attributes, std::size_t{1} << 20);
  const auto run = [](void* status) -> void* {
    pthread_attr_t own;
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_getattr_np(pthread_self(), &own);
    pthread_attr_getstack(&own, &lowest, &size);
    pthread_attr_destroy(&own);
    const auto room = std::bit_cast<std::uintptr_t>(&own) - std::bit_cast<std::uintptr_t>(lowest);
    *static_cast<volatile char*>(alloca(room - left)) = 0;
    *static_cast<int*>(status) = RUN_ALL_TESTS();
    return nullptr;
  };
  int status = 1;
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, run, &status) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return status;
#endif
}

}  // namespace test
