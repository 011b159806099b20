// Device addresses lie in a range that the host cannot touch, and are never reused. The bytes live
// elsewhere, and only the watched loads, stores and copies reach them.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "machine.hpp"

namespace simt::detail {
namespace {

constexpr std::size_t arena_bytes = std::size_t{1} << 38U;
constexpr std::size_t granule = 256;
constexpr std::uintptr_t sector_bytes = 32;

char* arena = nullptr;
std::size_t arena_used = 0;
struct sigaction earlier_action;

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool in_arena(const void* address) {
  return arena != nullptr && number_of(address) - number_of(arena) < arena_bytes;
}

void on_segmentation_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (!in_arena(info->si_addr)) {
    sigaction(SIGSEGV, &earlier_action, nullptr);  // perhaps a sanitizer's; the access repeats
    return;
  }
  constexpr std::string_view text = "simt: device memory was dereferenced directly\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
  std::abort();
}

void* reserve_addresses(std::size_t bytes) {
  if (arena == nullptr) {
    void* range =
        mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) return nullptr;
    arena = static_cast<char*>(range);
    struct sigaction action{};
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_action);
  }
  const std::size_t first = arena_used + granule;
  arena_used = first + (bytes + granule - 1) / granule * granule;
  return arena_used <= arena_bytes ? arena + first : nullptr;
}

cudaError_t allocate(void** data, std::size_t bytes, int device, bool pinned) {
  machine& m = the_machine();
  if (bytes > memory_bytes - m.bytes_in_use) return cudaErrorMemoryAllocation;
  std::vector<std::byte> contents(bytes, std::byte{0xff});  // NaN in every floating-point type
  void* first = pinned ? contents.data() : reserve_addresses(bytes);
  if (first == nullptr) return cudaErrorMemoryAllocation;
  m.allocations[number_of(first)] = {number_of(first), std::move(contents), device, false, pinned};
  m.bytes_in_use += bytes;
  ++m.counted.allocations;
  *data = first;
  return cudaSuccess;
}

cudaError_t release(void* data) {
  machine& m = the_machine();
  const auto found = m.allocations.find(number_of(data));
  if (found == m.allocations.end()) return cudaErrorInvalidValue;
  m.bytes_in_use -= found->second.bytes.size();
  if (found->second.pool != nullptr) found->second.pool->used -= found->second.bytes.size();
  m.allocations.erase(found);
  m.last_used = nullptr;
  return cudaSuccess;
}

/// The allocation that holds all of these bytes, or null.
allocation* holder_of(const void* address, std::size_t bytes) {
  machine& m = the_machine();
  const std::uintptr_t first = number_of(address);
  const auto holds = [&](const allocation& a) {
    return first >= a.first && first + bytes <= a.first + a.bytes.size();
  };
  if (m.last_used != nullptr && holds(*m.last_used)) return m.last_used;
  const auto after = m.allocations.upper_bound(first);
  if (after == m.allocations.begin() || !holds(std::prev(after)->second)) return nullptr;
  return m.last_used = &std::prev(after)->second;
}

/// Where a copy finds the bytes at a host or device address. Null after recording a fault.
void* bytes_at(const void* address, std::size_t bytes) {
  if (!in_arena(address)) return const_cast<void*>(address);
  if (allocation* holder = holder_of(address, bytes)) {
    return holder->bytes.data() + (number_of(address) - holder->first);
  }
  raise_fault(cudaErrorIllegalAddress, "a copy outside any allocation");
  return nullptr;
}

cudaError_t free_now(void* data) {
  return runtime_call([&] {
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    finish_all_streams();
    trim_pools();
    return release(data);
  });
}

cudaError_t allocate_now(void** data, std::size_t bytes, bool pinned) {
  return runtime_call([&] {
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    return allocate(data, bytes, current_device(), pinned);
  });
}

}  // namespace

void* access(const void* address, std::size_t bytes, bool is_store) {
  machine& m = the_machine();
  allocation* holder = holder_of(address, bytes);
  const bool aligned = number_of(address) % bytes == 0;
  if (aligned && holder != nullptr && (holder->pinned || holder->device == m.running_device)) {
    ++m.counted.accesses;
    (is_store ? m.stored_sectors : m.loaded_sectors).insert(number_of(address) / sector_bytes);
    return holder->bytes.data() + (number_of(address) - holder->first);
  }
  const std::string what = std::to_string(bytes) + (is_store ? "-byte store" : "-byte load");
  raise_fault(aligned ? cudaErrorIllegalAddress : cudaErrorMisalignedAddress,
              aligned ? what + " outside the device's allocations" : "misaligned " + what);
  static uint4 scratch{};
  return &scratch;
}

void flush_sectors() {
  machine& m = the_machine();
  m.counted.sectors_loaded += static_cast<std::int64_t>(std::exchange(m.loaded_sectors, {}).size());
  m.counted.sectors_stored += static_cast<std::int64_t>(std::exchange(m.stored_sectors, {}).size());
}

void trim_pools() {
  for (cudaMemPool_t pool : the_machine().pools)
    pool->reserved = std::max(pool->used, std::min(pool->reserved, pool->threshold));
}

}  // namespace simt::detail

std::int64_t simt::idle_pool_bytes() {
  const std::scoped_lock lock(detail::the_machine().mutex);
  std::uint64_t idle = 0;
  for (cudaMemPool_t pool : detail::the_machine().pools) idle += pool->reserved - pool->used;
  return static_cast<std::int64_t>(idle);
}

void simt::remove_pools() {
  const std::scoped_lock lock(detail::the_machine().mutex);
  detail::the_machine().has_pools = false;
}

using namespace simt::detail;

cudaError_t cudaMalloc(void** data, std::size_t bytes) { return allocate_now(data, bytes, false); }
cudaError_t cudaFree(void* data) { return free_now(data); }
cudaError_t cudaFreeHost(void* data) { return free_now(data); }

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  return allocate_now(data, bytes, true);
}

cudaError_t cudaHostGetDevicePointer(void** mapped, void* data, unsigned /*flags*/) {
  return runtime_call([&] {
    const allocation* holder = holder_of(data, 1);
    if (holder == nullptr || !holder->pinned) return cudaErrorInvalidValue;
    *mapped = data;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return runtime_call([&] {
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    if (!the_machine().has_pools) return cudaErrorNotSupported;
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice) {
      return cudaErrorInvalidValue;
    }
    ++the_machine().handles;
    *pool = new CUmemPoolHandle_st{properties->location.id};
    the_machine().pools.insert(*pool);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* value) {
  return runtime_call([&] {
    if (pool == nullptr || value == nullptr) return cudaErrorInvalidValue;
    std::memcpy(&pool->threshold, value, sizeof pool->threshold);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return runtime_call([&] {
    --the_machine().handles;
    the_machine().pools.erase(pool);
    delete pool;
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return runtime_call([&] {
    cudaError_t status = is_capturing(stream) ? cudaSuccess : refuse_during_capture();
    if (status == cudaSuccess) status = allocate(data, bytes, pool->device, false);
    if (status != cudaSuccess) return status;
    allocation& made = *holder_of(*data, bytes);
    made.in_graph = is_capturing(stream);
    if (!made.in_graph) {
      made.pool = pool;
      pool->used += bytes;
      const std::uint64_t lacking = pool->used - std::min(pool->used, pool->reserved);
      pool->reserved += lacking;
      the_machine().counted.bytes_mapped += static_cast<std::int64_t>(lacking);
    }
    return enqueue(stream, [] {});
  });
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
  return runtime_call([&] {
    if (!the_machine().has_pools) return cudaErrorNotSupported;
    if (is_capturing(stream)) {
      const allocation* holder = holder_of(data, 1);
      if (holder == nullptr || !holder->in_graph) return cudaErrorInvalidValue;
      // A graph owns such memory through every replay, so it goes with the last copy of the task.
      return enqueue(stream, [owned = std::shared_ptr<void>(data, release)] {});
    }
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    return enqueue(stream, [data] {
      if (release(data) != cudaSuccess) raise_fault(cudaErrorIllegalAddress, "a double free");
    });
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data) {
  return runtime_call([&] {
    const allocation* holder = holder_of(data, 1);
    *attributes = {cudaMemoryTypeUnregistered, -2};
    if (holder != nullptr && !holder->in_graph) {
      *attributes = {holder->pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice, holder->device};
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return runtime_call([&] {
    if (in_arena(to) != in_arena(from)) ++the_machine().counted.transfers;
    // Even a pageable source is read only when the stream gets here, which CUDA allows.
    return enqueue(stream, [to, from, bytes] {
      void* destination = bytes_at(to, bytes);
      const void* source = bytes_at(from, bytes);
      if (destination != nullptr && source != nullptr) std::memcpy(destination, source, bytes);
    });
  });
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  return runtime_call([&] {
    return enqueue(stream, [=] {
      if (void* destination = bytes_at(to, bytes)) std::memset(destination, byte, bytes);
    });
  });
}
