// The entry to the vector kernels, which exist once for each instruction set.
#pragma once

#include <sluice/cpu/backend.hpp>

namespace sluice::detail {

/// Reduces `count` iterations of the input's loops, from number `first`. `state` points to the
/// state of the reducer that with_norm_reducer chooses for p, and is updated.
void reduce_chunk(const reduce_input<cpu>& input, double p, index first, index count, void* state);

/// Whether reduce_chunk reads this input where it lies, rather than through a tile.
[[nodiscard]] bool reads_in_place(const reduce_input<cpu>& input, double p);

/// Such as "AVX2".
[[nodiscard]] const char* instruction_set();

}  // namespace sluice::detail
