#include "cuda/launch_kernel.hpp"
// The kernels need the runtime's declarations first.
#include <sluice/cuda/device/map_kernels.hpp>

namespace sluice::detail::gpu {
namespace {

template <class Source>
int launch_map(char* destination, const Source& source, const strided_walk<2>& walk, u32 word,
               launch_site site) {
  const auto kernel = word == 1   ? map_words<unsigned char, Source>
                      : word == 2 ? map_words<unsigned short, Source>
                      : word == 4 ? map_words<u32, Source>
                      : word == 8 ? map_words<u64, Source>
                                  : map_words<uint4, Source>;
  return launch(kernel, site, destination, source, walk);
}

}  // namespace

int launch_copy(char* destination, const char* source, const strided_walk<2>& walk, u32 word,
                launch_site site) {
  return launch_map(destination, memory_source{source}, walk, word, site);
}

int launch_fill(char* destination, const u64 (&element)[2], const strided_walk<2>& walk, u32 word,
                launch_site site) {
  return launch_map(destination, constant_source{element[0], element[1]}, walk, word, site);
}

}  // namespace sluice::detail::gpu
