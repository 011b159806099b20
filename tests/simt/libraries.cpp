// Code that is loaded while the program runs. Here that is a shared object, from nvrtc.cpp.
#include <dlfcn.h>
#include <elf.h>
#include <simt_module.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine.hpp"

using namespace simt::detail;

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, void* /*jit_options*/,
                                void** /*jit_values*/, unsigned /*jit_count*/, void* /*options*/,
                                void** /*values*/, unsigned /*count*/) {
  return runtime_call([&] {
    if (std::memcmp(code, ELFMAG, SELFMAG) != 0) return cudaErrorInvalidKernelImage;
    Elf64_Ehdr header;
    std::memcpy(&header, code, sizeof header);
    const std::size_t size = header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
    // The file stays open, so that no other library gets its name.
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (write(file, code, size) != static_cast<ssize_t>(size)) return cudaErrorMemoryAllocation;
    *library = static_cast<cudaLibrary_t>(
        dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW | RTLD_LOCAL));
    if (*library == nullptr) return cudaErrorInvalidKernelImage;
    ++the_machine().handles;
    return cudaSuccess;
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return runtime_call([&] {
    *kernel = static_cast<cudaKernel_t>(dlsym(library, "simt_entry"));
    return *kernel != nullptr && dlsym(library, name) != nullptr ? cudaSuccess
                                                                 : cudaErrorInvalidValue;
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return runtime_call([&] {
    --the_machine().handles;
    return dlclose(library) == 0 ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** parameters) {
  const auto& entry = *static_cast<const simt::kernel_entry*>(kernel);
  std::array<std::vector<std::byte>, 3> held;
  for (std::size_t i = 0; i != held.size(); ++i) {
    const auto* first = static_cast<const std::byte*>(parameters[i]);
    held.at(i).assign(first, first + entry.sizes[i]);
  }
  return launch(*config, [run = entry.run, held]() mutable {
    run(std::array<void*, 3>{held[0].data(), held[1].data(), held[2].data()}.data());
  });
}
