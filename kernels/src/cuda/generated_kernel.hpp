// A formula's kernel, compiled when it is first needed and kept for the life of the process.
#pragma once

#include "cuda/call.hpp"
#include "cuda/kernel_source.hpp"

namespace sluice::detail::gpu {

class generated_kernel {
 public:
  [[nodiscard]] static result<generated_kernel> find(const call& current, const kernel_spec& spec);

  /// `job` is the spec's reduce_job or map_job. Returns a cudaError_t.
  [[nodiscard]] int launch(void* job, track_list& tracks, launch_site site) const;

 private:
  generated_kernel(const void* function, const kernel_spec& spec)
      : function_(function), spec_(spec) {}

  const void* function_;
  kernel_spec spec_;
};

}  // namespace sluice::detail::gpu
