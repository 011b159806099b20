// A loader turns elements into the values that reducers take.
//
// `load` fetches an element of each of its `operands`, and `widen` converts that; they are apart so
// that several loads can be in flight. A pack of each operand holds rounds() * per_round values,
// and `unpack` converts number i * rounds() + round. `neighbours` is how many outputs a thread of
// the column kernel owns, or 0 if there is no such kernel.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>

namespace sluice::detail::gpu {

/// Piece i of a pack that is cut into pieces of type Piece, which has 4 or 8 bytes.
template <class Piece>
SLUICE_DEVICE Piece piece_of(const uint4& pack, int i) {
  if constexpr (sizeof(Piece) == 4) {
    return __builtin_bit_cast(Piece, i == 0 ? pack.x : i == 1 ? pack.y : i == 2 ? pack.z : pack.w);
  } else {
    const u64 bits = u64{piece_of<u32>(pack, 2 * i + 1)} << 32U | piece_of<u32>(pack, 2 * i);
    return __builtin_bit_cast(Piece, bits);
  }
}

/// float, double and their complex pairs.
template <class Value>
struct plain_loader {
  using value = Value;
  using raw = Value;
  using real = real_of<Value>;
  static constexpr int operands = 1;
  static constexpr int per_round = pack_bytes / sizeof(Value);
  static constexpr int neighbours = is_complex_value<Value> ? 0 : per_round;

  SLUICE_DEVICE static u32 size() { return sizeof(Value); }
  SLUICE_DEVICE static int rounds() { return 1; }
  SLUICE_DEVICE static value widen(raw element) { return element; }

  /// A complex element is aligned only as its parts are.
  template <class Memory>
  SLUICE_DEVICE static raw load(const char* const* at) {
    if constexpr (is_complex_value<Value>) {
      return {Memory::template load<real>(*at), Memory::template load<real>(*at + sizeof(real))};
    } else {
      return Memory::template load<real>(*at);
    }
  }

  SLUICE_DEVICE static value unpack(const uint4* pack, int /*round*/, int i) {
    if constexpr (is_complex_value<Value>) {
      return {piece_of<real>(*pack, 2 * i), piece_of<real>(*pack, 2 * i + 1)};
    } else {
      return piece_of<real>(*pack, i);
    }
  }
};

template <bool Brain>
struct half_loader {
  using value = float;
  using raw = u32;
  static constexpr int operands = 1;
  static constexpr int per_round = 8;
  static constexpr int neighbours = 4;

  SLUICE_DEVICE static u32 size() { return 2; }
  SLUICE_DEVICE static int rounds() { return 1; }

  template <class Memory>
  SLUICE_DEVICE static raw load(const char* const* at) {
    return Memory::template load<unsigned short>(*at);
  }

  /// The element is in the low bits; the others are ignored.
  SLUICE_DEVICE static value widen(raw bits) {
    if constexpr (Brain) return widen_bfloat16(bits);
#ifdef __CUDA_ARCH__
    // One instruction instead of ten, which would keep float16 from memory speed.
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(static_cast<unsigned short>(bits)));
    return wide;
#else
    return widen_float16(bits);
#endif
  }
  SLUICE_DEVICE static value unpack(const uint4* pack, int /*round*/, int i) {
    const u32 pair = piece_of<u32>(*pack, i / 2);
    if (Brain && i % 2 == 1) return from_bits<float>(pair & 0xffff0000U);
    return widen(pair >> (16 * (i % 2)));
  }
};

/// Every integer type and bool share this one, and so one set of kernels. Value is double, or u64
/// for the integer extended to 64 bits.
template <class Value>
struct integer_loader {
  using value = Value;
  using raw = u64;
  static constexpr int operands = 1;
  static constexpr int per_round = 2;
  static constexpr int neighbours = 4;

  u32 bytes;
  bool is_signed;
  bool is_bool;  ///< then any byte but 0 is 1

  [[nodiscard]] SLUICE_DEVICE u32 size() const { return bytes; }
  [[nodiscard]] SLUICE_DEVICE int rounds() const { return static_cast<int>(8 / bytes); }

  template <class Memory>
  [[nodiscard]] SLUICE_DEVICE raw load(const char* const* at) const {
    if (bytes == 1) return Memory::template load<unsigned char>(*at);
    if (bytes == 2) return Memory::template load<unsigned short>(*at);
    if (bytes == 4) return Memory::template load<u32>(*at);
    return Memory::template load<u64>(*at);
  }

  /// The element is in the low bits; the others are ignored.
  [[nodiscard]] SLUICE_DEVICE value widen(raw bits) const {
    if (bytes == 8)
      return is_signed ? static_cast<value>(static_cast<i64>(bits)) : static_cast<value>(bits);
    const u32 spare = 32 - 8 * bytes;
    const u32 raised = static_cast<u32>(bits) << spare;
    return is_signed ? static_cast<value>(static_cast<int>(raised) >> spare)
                     : static_cast<value>(math::min(raised >> spare, is_bool ? 1U : ~0U));
  }

  [[nodiscard]] SLUICE_DEVICE value unpack(const uint4* pack, int round, int i) const {
    return widen(piece_of<u64>(*pack, i) >> (8 * bytes * static_cast<u32>(round)));
  }
};

/// For runs of bytes, such as masks, which integer_loader would keep from memory speed. A
/// reducer that only tests for zero needs no `ceiling`.
template <bool HasCeiling>
struct byte_loader {
  using value = unsigned char;
  using raw = u32;
  static constexpr int operands = 1;
  static constexpr int per_round = 4;

  value ceiling;

  SLUICE_DEVICE static u32 size() { return 1; }
  SLUICE_DEVICE static int rounds() { return 4; }

  template <class Memory>
  SLUICE_DEVICE static raw load(const char* const* at) {
    return Memory::template load<unsigned char>(*at);
  }
  [[nodiscard]] SLUICE_DEVICE value widen(raw bits) const {
    const auto byte = static_cast<value>(bits);
    return HasCeiling ? math::min(byte, ceiling) : byte;
  }
  [[nodiscard]] SLUICE_DEVICE value unpack(const uint4* pack, int round, int i) const {
    return widen(piece_of<u32>(*pack, i) >> (8 * round));
  }
};

/// Two arrays of one element type.
template <class Loader>
struct pair_loader {
  using value = operand_pair<typename Loader::value>;
  using raw = operand_pair<typename Loader::raw>;
  static constexpr int operands = 2;
  static constexpr int per_round = Loader::per_round;
  static constexpr int neighbours = 0;

  Loader each;

  [[nodiscard]] SLUICE_DEVICE u32 size() const { return each.size(); }
  [[nodiscard]] SLUICE_DEVICE int rounds() const { return each.rounds(); }

  template <class Memory>
  [[nodiscard]] SLUICE_DEVICE raw load(const char* const* at) const {
    return {each.template load<Memory>(at), each.template load<Memory>(at + 1)};
  }
  [[nodiscard]] SLUICE_DEVICE value widen(raw pair) const {
    return {each.widen(pair.x), each.widen(pair.y)};
  }
  [[nodiscard]] SLUICE_DEVICE value unpack(const uint4* packs, int round, int i) const {
    return {each.unpack(packs, round, i), each.unpack(packs + 1, round, i)};
  }
};

/// The elements of several neighbouring outputs, in one aligned load.
template <class Loader>
struct neighbour_loader {
  using value = typename Loader::value;
  using raw = uint4;
  static constexpr int operands = 1;
  static constexpr int outputs = Loader::neighbours;
  static constexpr int in_flight = groups_in_flight(is_same<typename Loader::raw, u32>);

  Loader each;

  template <class Memory>
  [[nodiscard]] SLUICE_DEVICE raw load(const char* const* at) const {
    if (each.size() >= 4) return Memory::template load<uint4>(*at);
    if (each.size() == 1) return {Memory::template load<u32>(*at), 0, 0, 0};
    const auto bits = Memory::template load<u64>(*at);
    return {static_cast<u32>(bits), static_cast<u32>(bits >> 32U), 0, 0};
  }

  [[nodiscard]] SLUICE_DEVICE value widen(const raw& group, int output) const {
    if constexpr (is_word<typename Loader::raw>) {
      const u32 bits = each.size() == 4   ? piece_of<u32>(group, output)
                       : each.size() == 2 ? piece_of<u32>(group, output / 2) >> (16 * (output % 2))
                                          : group.x >> (8 * output);
      return each.widen(bits);
    } else {
      return each.unpack(&group, 0, output);
    }
  }
};

}  // namespace sluice::detail::gpu
