#include <cstdlib>
#include <sluice/cpu/backend.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "cpu/driver/threads.hpp"

namespace sluice::detail {

tl::unexpected<error> no_host_memory(std::string_view operation, std::size_t bytes) {
  return fail(
      errc::out_of_memory, operation,
      {"cannot allocate ", bytes, " bytes of host memory; free some or use a smaller array"});
}

result<storage<cpu>> backend<cpu>::allocate(std::string_view operation, std::size_t bytes,
                                            lifetime /*use*/) const {
  if (const auto valid = check_threads(operation, space); !valid) return pass_on(valid);
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const bool large = bytes >= 2 * huge_page;
  void* data = nullptr;
  if (bytes > 0 && posix_memalign(&data, large ? huge_page : cache_line, bytes) != 0) {
    return no_host_memory(operation, bytes);
  }
#ifdef MADV_HUGEPAGE
  if (large) madvise(data, bytes, MADV_HUGEPAGE);  // a hint, so failure does not matter
#endif
  return storage<cpu>(static_cast<std::byte*>(data), space,
                      [](std::byte* held, const cpu& /*space*/) noexcept { std::free(held); });
}

}  // namespace sluice::detail
