// A loader widens one kind of element to the values that reducers take.
//
// `load` fetches one element and `widen` converts it; they are apart so that several loads can be
// in flight. A pack holds rounds() * per_round elements, and `unpack` converts one of them.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>
#include <sluice/cuda/device/walks.hpp>
#include <sluice/reducers/values.hpp>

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
  static constexpr bool is_real = value_traits<Value>::parts == 1;
  static constexpr int per_round = pack_bytes / sizeof(Value);

  SLUICE_DEVICE static u32 size() { return sizeof(Value); }
  SLUICE_DEVICE static int rounds() { return 1; }
  SLUICE_DEVICE static value widen(raw element) { return element; }

  /// A complex element is aligned only as its parts are.
  SLUICE_DEVICE static raw load(const char* address) {
    if constexpr (is_real) {
      return load_input<real>(address);
    } else {
      return {load_input<real>(address), load_input<real>(address + sizeof(real))};
    }
  }

  SLUICE_DEVICE static value unpack(const uint4& pack, int /*round*/, int i) {
    if constexpr (is_real) {
      return piece_of<real>(pack, i);
    } else {
      return {piece_of<real>(pack, 2 * i), piece_of<real>(pack, 2 * i + 1)};
    }
  }
};

template <bool Brain>
struct half_loader {
  using value = float;
  using raw = u32;
  static constexpr int per_round = 4;

  SLUICE_DEVICE static u32 size() { return 2; }
  SLUICE_DEVICE static int rounds() { return 2; }
  SLUICE_DEVICE static raw load(const char* address) { return load_input<unsigned short>(address); }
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
  SLUICE_DEVICE static value unpack(const uint4& pack, int round, int i) {
    return widen(piece_of<u32>(pack, i) >> (16 * round));
  }
};

/// Every integer type and bool share this one, and so one set of kernels.
struct integer_loader {
  using value = double;
  using raw = u64;
  static constexpr int per_round = 2;

  u32 bytes;
  bool is_signed;

  [[nodiscard]] SLUICE_DEVICE u32 size() const { return bytes; }
  [[nodiscard]] SLUICE_DEVICE int rounds() const { return static_cast<int>(8 / bytes); }

  [[nodiscard]] SLUICE_DEVICE raw load(const char* address) const {
    if (bytes == 1) return load_input<unsigned char>(address);
    if (bytes == 2) return load_input<unsigned short>(address);
    return bytes == 4 ? load_input<u32>(address) : load_input<u64>(address);
  }

  /// The element is in the low bits; the others are ignored.
  [[nodiscard]] SLUICE_DEVICE value widen(raw bits) const {
    if (bytes == 8)
      return is_signed ? static_cast<double>(static_cast<i64>(bits)) : static_cast<double>(bits);
    const u32 spare = 32 - 8 * bytes;
    const u32 raised = static_cast<u32>(bits) << spare;
    return is_signed ? static_cast<double>(static_cast<int>(raised) >> spare)
                     : static_cast<double>(raised >> spare);
  }

  [[nodiscard]] SLUICE_DEVICE value unpack(const uint4& pack, int round, int i) const {
    return widen(piece_of<u64>(pack, i) >> (8 * bytes * static_cast<u32>(round)));
  }
};

}  // namespace sluice::detail::gpu
