// The entry to the vector kernels, which exist once for each instruction set.
#pragma once

#include <sluice/cpu/reducer.hpp>

#include "recipe.hpp"

namespace sluice::detail {

/// Holds a built-in cpu_reducer, which needs no destruction.
struct reducer_room {
  alignas(8) std::array<std::byte, 96> bytes;

  template <class Kernel, class Reducer>
  cpu_reducer* hold(const Reducer& reducer) {
    static_assert(sizeof(Kernel) <= sizeof bytes && std::is_trivially_destructible_v<Kernel>);
    return ::new (bytes.data())
        Kernel(reducer, facts_of<Reducer>, dtype_of_value<typename Reducer::value_type>);
  }
};

const cpu_reducer& make_widening_reducer(reducer_room& room, const reducer_recipe& recipe,
                                         dtype type);
cpu_reducer* make_real_power_reducer(reducer_room& room, double p, ending form, dtype type);
const cpu_reducer& make_float_reducer(reducer_room& room, const reducer_recipe& recipe, dtype type);
const cpu_reducer& make_integer_reducer(reducer_room& room, const reducer_recipe& recipe,
                                        dtype type);

/// This is taken from their exact sum, where other integers are widened to doubles.
inline bool is_mean_of_bytes(const reducer_choice& choice, dtype type) noexcept {
  return choice.what == statistic::mean && size_of(type) == 1;
}

inline const cpu_reducer& make_reducer(reducer_room& room, const reducer_recipe& recipe,
                                       dtype type) {
  if (is_widening(recipe, type) && !is_mean_of_bytes(recipe, type))
    return make_widening_reducer(room, recipe, type);
  return is_integer(type) ? make_integer_reducer(room, recipe, type)
                          : make_float_reducer(room, recipe, type);
}

/// A rectangle of elements. Strides count elements, and may be anything.
struct patch {
  const std::byte* first;
  index rows;
  index columns;
  index row_stride;
  index column_stride;
};

/// Converts a patch into consecutive values, row after row.
using packer = void (*)(const patch& in, std::byte* out);

/// `to` is `from`, its carrier, a type that it carries, or one that a reducer widens it to.
[[nodiscard]] packer packer_for(dtype from, dtype to);

/// Whether values of one type can be read where they lie as the other.
constexpr bool same_bits(dtype a, dtype b) noexcept {
  return a == b || (is_integer(a) && is_integer(b) && size_of(a) == size_of(b));
}

/// Such as "AVX2".
[[nodiscard]] const char* instruction_set();

}  // namespace sluice::detail
