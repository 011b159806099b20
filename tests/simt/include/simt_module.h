// What the stand-in for NVRTC adds to a source, so that the simulator can launch its kernel.
#pragma once

#include <simt_device.h>

namespace simt {

struct kernel_entry {
  std::size_t sizes[3];
  void (*run)(void* const* parameters);
};

template <auto Kernel, class A, class B, class C>
constexpr kernel_entry entry_of(void (* /*kernel*/)(A, B, C)) {
  return {{sizeof(A), sizeof(B), sizeof(C)}, [](void* const* parameters) {
            Kernel(*static_cast<A*>(parameters[0]), *static_cast<B*>(parameters[1]),
                   *static_cast<C*>(parameters[2]));
          }};
}

}  // namespace simt
