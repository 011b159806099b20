// Every call must work on a thread with 64 KiB of stack, so the conformance suite runs on one.
#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <climits>

namespace test {

/// Returns the exit status.
inline int run_tests_on_small_stack() {
#ifdef SLUICE_SANITIZED
  return RUN_ALL_TESTS();  // a sanitizer's frames are several times as large
#else
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // The guard is wider than any frame, so that none can step over it.
  pthread_attr_setguardsize(&attributes, std::size_t{1} << 20);
  const auto size = static_cast<std::size_t>(std::max<long>(65536, PTHREAD_STACK_MIN));
  const auto run = [](void* status) -> void* {
    *static_cast<int*>(status) = RUN_ALL_TESTS();
    return nullptr;
  };
  int status = 1;
  pthread_t thread{};
  if (pthread_attr_setstacksize(&attributes, size) == 0 &&
      pthread_create(&thread, &attributes, run, &status) == 0)
    pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return status;
#endif
}

}  // namespace test
