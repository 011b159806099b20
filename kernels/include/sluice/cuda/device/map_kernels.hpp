// Copies and fills, a word at a time. Operand 0 of the walk is the destination.
#pragma once

#include <sluice/cuda/device/locate.hpp>

namespace sluice::detail::gpu {

struct memory_source {
  const char* first;

  template <class Word>
  [[nodiscard]] SLUICE_DEVICE Word read(i64 offset) const {
    return load_input<Word>(first + offset);
  }
};

/// One element, passed by value so that a captured graph keeps it.
struct constant_source {
  u64 low;
  u64 high;

  template <class Word>
  [[nodiscard]] SLUICE_DEVICE Word read(i64 offset) const {
    if constexpr (sizeof(Word) == sizeof(constant_source)) {
      return __builtin_bit_cast(Word, *this);
    } else {
      return static_cast<Word>((offset < 8 ? low : high) >> (8 * (offset % 8)));
    }
  }
};

template <class Word, class Source>
__global__ void __launch_bounds__(block_threads)
    map_words(char* destination, const Source source,
              const __grid_constant__ strided_walk<2> walk) {
  constexpr int count = scalars_in_flight(sizeof(Word));
  for (u64 number = thread_in_grid(); number < walk.items; number += threads_in_grid()) {
    const work_item<2> item = locate(walk, number);
    Word word[count]{};
    SLUICE_UNROLL
    for (int j = 0; j < count; ++j) {
      if (static_cast<u64>(j) * walk.spacing < item.room) {
        word[j] = source.template read<Word>(item.offset[1] + j * walk.step[1]);
      }
    }
    SLUICE_UNROLL
    for (int j = 0; j < count; ++j) {
      if (static_cast<u64>(j) * walk.spacing < item.room) {
        store(destination + item.offset[0] + j * walk.step[0], word[j]);
      }
    }
  }
}

}  // namespace sluice::detail::gpu
