// The GPU backends' tuning values by name, for sweeps.
#pragma once

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "cuda/tuning.hpp"
#include "opencl/tuning.hpp"

namespace bench {

/// Restores the defaults, and then sets those in a text such as "waves=8,enough_tiles=528".
inline void apply_setting(const std::string& setting) {
  auto& cuda = sluice::detail::gpu::tuning = {};
  auto& opencl = sluice::detail::ocl::tuning = {};
  const std::map<std::string, std::int64_t*> values{
      {"one_step_bytes", &cuda.one_step_bytes},
      {"enough_tiles", &cuda.enough_tiles},
      {"blocks", &cuda.blocks_per_multiprocessor},
      {"waves", &cuda.waves},
      {"shared_waves", &cuda.shared_waves},
      {"wave_block_bytes", &cuda.wave_block_bytes},
      {"bytes_per_lane", &cuda.bytes_per_lane},
      {"whole_block_bytes", &cuda.whole_block_bytes},
      {"short_length", &cuda.short_length},
      {"narrow_bytes", &cuda.narrow_bytes},
      {"groups_per_unit", &opencl.for_groups.groups_per_unit}};
  std::istringstream text(setting);
  for (std::string name, value; std::getline(text, name, '=') && std::getline(text, value, ',');) {
    if (!values.contains(name)) throw std::invalid_argument("no tuning value is called " + name);
    *values.at(name) = std::stoll(value);
  }
}

}  // namespace bench
