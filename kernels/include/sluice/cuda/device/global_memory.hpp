// Every load from and store to global memory goes through here, where the simulator can watch.
#pragma once

#include <sluice/cuda/device/walks.hpp>
#include <sluice/reducers/outcome.hpp>

#define SLUICE_DEVICE __device__ __forceinline__

namespace sluice::detail::gpu {

/// It may leave the array, as long as nothing is read or written there.
template <class Byte>
SLUICE_DEVICE Byte* moved(Byte* address, i64 bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): arithmetic on the pointer would be undefined
  return reinterpret_cast<Byte*>(reinterpret_cast<u64>(address) + static_cast<u64>(bytes));
}

/// Global memory that nothing writes while the kernel runs.
struct input_memory {
  template <class Word>
  SLUICE_DEVICE static Word load(const char* address) {
    return __ldg(reinterpret_cast<const Word*>(address));
  }
};

/// Global memory that the kernel may write too.
struct coherent_memory {
  template <class Word>
  SLUICE_DEVICE static Word load(const char* address) {
    return __ldcg(reinterpret_cast<const Word*>(address));
  }
};

struct shared_memory {
  template <class Word>
  SLUICE_DEVICE static Word load(const char* address) {
    return *reinterpret_cast<const Word*>(address);
  }
};

template <class Word>
SLUICE_DEVICE void store(char* address, Word word) {
  __stcg(reinterpret_cast<Word*>(address), word);
}

SLUICE_DEVICE void store_element(char* address, outcome bits, element_format format) {
  // Tests of bits do not become a jump table, as those of equality would.
  if ((format.unit & 4U) != 0) {
    store(address, static_cast<u32>(bits.low));
    if (format.units == 2) store(address + 4, static_cast<u32>(bits.low >> 32U));
  } else if ((format.unit & 8U) != 0) {
    store(address, bits.low);
    if (format.units == 2) store(address + 8, bits.high);
  } else if ((format.unit & 2U) != 0) {
    store(address, static_cast<unsigned short>(bits.low));
  } else if (format.unit == 1) {
    store(address, static_cast<unsigned char>(bits.low));
  }
}

template <u64 Alignment>
using widest_word =
    if_else<(Alignment >= 4), u32, if_else<Alignment == 2, unsigned short, unsigned char>>;

/// Any trivially copyable object, as the words that shuffles and memory accesses move.
template <class T>
struct words_of {
  using word_type = widest_word<alignof(T)>;
  static constexpr u32 word_bytes = sizeof(word_type);
  static constexpr u32 count = sizeof(T) / word_bytes;
  word_type word[count];
};

template <class T>
SLUICE_DEVICE void store_object(char* address, const T& object) {
  const auto words = __builtin_bit_cast(words_of<T>, object);
  SLUICE_UNROLL
  for (u64 i = 0; i < words.count; ++i) store(address + i * words.word_bytes, words.word[i]);
}

/// The default reads what another block wrote in this launch, past the caches that are not
/// coherent.
template <class T, class Memory = coherent_memory>
SLUICE_DEVICE words_of<T> load_words(const char* address) {
  using word_type = typename words_of<T>::word_type;
  words_of<T> words;
  SLUICE_UNROLL
  for (u64 i = 0; i < words.count; ++i) {
    words.word[i] = Memory::template load<word_type>(address + i * words.word_bytes);
  }
  return words;
}

/// Reads what was written before this launch.
template <class T>
SLUICE_DEVICE T load_object(const char* address) {
  return __builtin_bit_cast(T, load_words<T, input_memory>(address));
}

}  // namespace sluice::detail::gpu
