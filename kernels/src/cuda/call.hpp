// One call into the CUDA runtime on the caller's behalf: its device, its stream and its errors.
#pragma once

#include <cuda_runtime_api.h>

#include <sluice/cuda/backend.hpp>
#include <sluice/cuda/launch.hpp>

namespace sluice::detail::gpu {

class call {
 public:
  /// Runs `work(call)` with the space's device current, and restores the caller's afterwards. The
  /// thread's capture mode is relaxed meanwhile, so that a capture on another stream is left alone.
  template <class Work>
  static auto on(std::string_view operation, const cuda& space, Work work) {
    call current(operation, space);
    using outcome = decltype(work(current));
    const result<void> entered = current.enter();
    return entered ? work(current) : outcome(pass_on(entered));
  }

  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  [[nodiscard]] std::string_view operation() const noexcept { return operation_; }
  [[nodiscard]] int device() const noexcept { return space_.device; }
  [[nodiscard]] cudaStream_t stream() const noexcept { return space_.stream; }

  /// Runs `undo()`, which returns a cudaError_t, where no failure can be reported. It is tried
  /// twice, and leaves no error for the caller to find.
  template <class Undo>
  static void clean_up(Undo undo) noexcept {
    for (int tries = 0; tries != 2 && undo() != cudaSuccess; ++tries) cudaGetLastError();
  }

  /// The error for a cudaError_t, if it is one. `step` says what was being done.
  [[nodiscard]] result<void> check(int status, std::string_view step) const;

  /// Refuses a pointer that would make a kernel fault, which would ruin the whole CUDA context.
  [[nodiscard]] result<void> check_reachable(const void* data) const;
  [[nodiscard]] result<void> check_reachable(const operand_list<cuda>& inputs) const;

  [[nodiscard]] result<bool> is_capturing() const;
  [[nodiscard]] result<unsigned long long> stream_id() const;

  /// Whether the work before the event has finished.
  [[nodiscard]] result<bool> has_passed(cudaEvent_t event) const;

  /// Refuses, leaving the capture intact, if the stream is being captured into a graph.
  [[nodiscard]] result<void> check_not_capturing(std::string_view why) const;

  [[nodiscard]] result<void> wait() const;

  /// Enough blocks to fill the device this many times, or all that are useful if that is fewer.
  [[nodiscard]] result<launch_site> site_for(u64 useful_blocks, u64 waves = 1) const;

 private:
  call(std::string_view operation, const cuda& space) : operation_(operation), space_(space) {}
  result<void> enter();

  std::string_view operation_;
  cuda space_;
  int device_to_restore_ = cuda::current_device;
  cudaStreamCaptureMode mode_to_restore_ = cudaStreamCaptureModeRelaxed;
  bool relaxed_ = false;
};

}  // namespace sluice::detail::gpu
