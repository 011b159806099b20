// How a kernel's threads cover a view. The host fills these in; they are kernel parameters.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail::gpu {

inline constexpr u32 block_threads = 256;
inline constexpr u32 warp_threads = 32;
inline constexpr u32 pack_bytes = 16;
inline constexpr int most_axes = 9;

/// Independent loads that a thread issues before it uses any.
inline constexpr int packs_in_flight = 4;
SLUICE_PORTABLE constexpr int scalars_in_flight(u32 element_size) {
  return element_size > 8 ? 4 : 8;
}

/// n / value = (high half of 2 n * multiplier) >> shift, for n with its top bit clear.
template <class Unsigned>
struct divisor {
  Unsigned value;
  Unsigned multiplier;
  u32 shift;
};

/// Contiguous runs, read as aligned 16-byte packs. Each run has `slots_per_run` slots; a run that
/// starts between packs may leave its last one empty. What lies before the first pack and after
/// the last is read element by element, by the threads of the run's first and last slots.
struct run_walk {
  struct axis {
    divisor<u32> extent;
    i64 stride;  // bytes
  };

  const char* first;
  u64 run_bytes;
  u64 slots;  // below 2^31 if there are several runs
  divisor<u32> slots_per_run;
  bool ragged;           // whether any run starts or ends between packs
  int rank;              // of the loops around a run; 0 for a single run
  axis axes[most_axes];  // innermost first
};

/// Any strides. One axis is cut so that a work item is several elements a fixed step apart, which
/// one set of divisions locates.
template <int Operands>
struct strided_walk {
  struct axis {
    divisor<u64> extent;
    i64 stride[Operands];  // bytes
  };

  u64 items;
  int rank;
  axis axes[most_axes];  // innermost first

  // At coordinate c of the cut axis, element j is number c * lead + j * spacing of cut_extent.
  int cut_axis;
  u64 cut_extent;
  u64 lead;
  u64 spacing;
  i64 step[Operands];  // bytes from element j to element j + 1
};

/// Where a reduction's blocks meet. Each place holds one reducer state.
struct meeting_place {
  static constexpr u32 state_bytes = 32;

  u32* arrivals;  // zero between launches
  char* partials;
  char* result;
};

}  // namespace sluice::detail::gpu
