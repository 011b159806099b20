// From the number of a slot in a run_walk to the pack and the edge element that go with it.
#pragma once

#include <sluice/cuda/device/locate.hpp>

namespace sluice::detail::gpu {

SLUICE_DEVICE u32 bytes_before_pack(const char* address, u32 pack = pack_bytes) {
  return (0U - static_cast<u32>(reinterpret_cast<u64>(address))) % pack;
}

template <int Count>
struct run_slot {
  i64 offset[Count];  // of the run, on each track
  u32 slot;           // within the run
  bool exists;
};

/// The walk has axes 0 to `outermost`.
template <int Count>
SLUICE_DEVICE run_slot<Count> locate_slot(const run_walk& walk, int outermost, const track* on,
                                          u32 number) {
  run_slot<Count> found{};
  found.exists = number < static_cast<u32>(walk.slots);
  found.slot = divide(number, walk.slots_per_run);
  const auto move = [&](int axis, u32 coordinate) {
    SLUICE_UNROLL
    for (int k = 0; k < Count; ++k) found.offset[k] += coordinate * on[k].stride[axis];
  };
  SLUICE_KEEP_LOOP
  for (int a = 1; a < outermost; ++a) move(a, divide(number, walk.extent[a]));
  move(outermost, number);
  return found;
}

/// A pack or an element, by its distance from the start of its run, which Unsigned must hold.
template <class Unsigned>
struct piece_of_run {
  Unsigned byte;
  bool exists;
};

/// `head` is the bytes of the run that lie before its first pack.
template <class Unsigned = u32>
SLUICE_DEVICE piece_of_run<Unsigned> pack_in_slot(const run_walk& walk, u32 slot, u32 head,
                                                  u32 pack = pack_bytes) {
  const Unsigned byte = head + Unsigned{slot} * pack;
  return {byte, byte + pack <= static_cast<Unsigned>(walk.run_bytes)};
}

/// A run's first slots each have an element of its head, and its last slots one of its tail. The
/// host made sure that no slot is among both.
template <class Unsigned = u32>
SLUICE_DEVICE piece_of_run<Unsigned> edge_in_slot(const run_walk& walk, u32 slot, u32 head,
                                                  u32 size, u32 pack = pack_bytes) {
  const auto run_bytes = static_cast<Unsigned>(walk.run_bytes);
  const Unsigned from_front = Unsigned{slot} * size;
  const Unsigned from_back = Unsigned{walk.slots_per_run.value - slot} * size;
  const bool in_head = from_front < head;
  return {in_head ? from_front : run_bytes - from_back,
          either_holds(in_head, from_back <= (run_bytes - head) % pack)};
}

}  // namespace sluice::detail::gpu
