// Every load from and store to global memory goes through here, where the simulator can watch.
#pragma once

#include <sluice/reducers/portable.hpp>

#define SLUICE_DEVICE __device__ __forceinline__

namespace sluice::detail::gpu {

/// For memory that nothing writes while the kernel runs.
template <class Word>
SLUICE_DEVICE Word load_input(const char* address) {
  return __ldg(reinterpret_cast<const Word*>(address));
}

template <class Word>
SLUICE_DEVICE void store(char* address, Word word) {
  __stcg(reinterpret_cast<Word*>(address), word);
}

/// Any trivially copyable object, as the words that shuffles and memory accesses move.
template <class T>
struct words_of {
  static_assert(sizeof(T) % sizeof(u32) == 0);
  static constexpr u32 count = sizeof(T) / sizeof(u32);
  u32 word[count];
};

template <class T>
SLUICE_DEVICE void store_object(char* address, const T& object) {
  const auto words = __builtin_bit_cast(words_of<T>, object);
  SLUICE_UNROLL
  for (u64 i = 0; i < words.count; ++i) store(address + i * sizeof(u32), words.word[i]);
}

/// Reads what another block wrote in this launch, past the caches that are not coherent.
template <class T>
SLUICE_DEVICE T load_object(const char* address) {
  words_of<T> words;
  SLUICE_UNROLL
  for (u64 i = 0; i < words.count; ++i) {
    words.word[i] = __ldcg(reinterpret_cast<const u32*>(address) + i);
  }
  return __builtin_bit_cast(T, words);
}

}  // namespace sluice::detail::gpu
