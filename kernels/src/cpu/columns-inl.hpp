// Reduces each column of a block, for the reducers that work lane by lane. These are plain loops
// over independent columns, which the compiler vectorises without reordering any arithmetic.
#if defined(SLUICE_CPU_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_COLUMNS_INL
#undef SLUICE_CPU_COLUMNS_INL
#else
#define SLUICE_CPU_COLUMNS_INL
#endif

#include <sluice/reducers/choose.hpp>

#include "cpu/grid-inl.hpp"
#include "cpu/kernels.hpp"
#include "cpu/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Joins `term(value, column)` of every row into each column's part. Rows are joined in fours
/// first, which shortens the chains and spares loads and stores of the parts.
template <class Grid, bool InFours = true, class Part, class Term, class Join>
HWY_INLINE void sweep(Part* parts, const block& values, index first, index columns, Term term,
                      Join join) {
  row_sets<Grid> sets(values, first, columns);
  const index between = values.between_groups;
  index left = values.rows;
  if constexpr (InFours) {
    for (; left >= 4; left -= 4) {
      sets.take_four([&](index c, auto at) HWY_ATTR {
        parts[c] = join(parts[c], join(join(term(at(0), c), term(at(1), c)),
                                       join(term(at(2), c), term(at(3), c))));
      });
    }
  }
  for (index r = 0; r != left; ++r) {
    sets.take_one(place_of_row(r, between),
                  [&](index c, auto at) HWY_ATTR { parts[c] = join(parts[c], term(at(0), c)); });
  }
}

/// Stores `count` results that are computed a vector at a time.
template <class F, class Compute>
HWY_INLINE void put_all(const result_sink::line& to, index count, Compute compute) {
  if (to.stride == index{sizeof(F)}) {
    F* HWY_RESTRICT out = reinterpret_cast<F*>(to.first);
    for (index c = 0; c < count; ++c) out[c] = compute(c);
  } else {
    for (index c = 0; c < count; ++c) *reinterpret_cast<F*>(to.first + c * to.stride) = compute(c);
  }
}

template <class Reducer, class Stored = real_of<typename Reducer::value_type>>
class column_loops {
 public:
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;

  static HWY_NOINLINE void join_rows(const Reducer& chosen, part* parts, const block& values) {
    const Reducer reducer = chosen;  // which no store to the parts can change
    if constexpr (std::is_same_v<Reducer, extreme_modulus<value>>) {
      if (!reducer.seeks_smallest() && !reducer.has_wide_patterns() && find_largest(parts, values))
        return;
    }
    if constexpr (std::is_same_v<Reducer, extremes<value>>) {
      find_extremes(reducer, parts, values);
    } else if constexpr (std::is_same_v<Reducer, count_nonzero<byte>>) {
      sum_bytes<byte>(parts, values, 0, [](byte x) HWY_ATTR { return math::min(x, byte{1}); });
    } else if constexpr (std::is_base_of_v<integer_sum<byte, summand::value>, Reducer>) {
      const byte bias = reducer.sign.sign_bit;
      sum_bytes<std::uint16_t>(parts, values, bias, [bias](byte x) HWY_ATTR { return x ^ bias; });
    } else {
      join_terms<!heavy<Reducer>>(parts, values, [=](value x) HWY_ATTR { return reducer.term(x); });
    }
  }

  /// The best key of each column, and the number, in logical order, of the first row that has it.
  static HWY_NOINLINE void find_best(const Reducer& chosen, part* keys, part* rows,
                                     const block& values) {
    const Reducer reducer = chosen;
    if constexpr (std::is_floating_point_v<value>) {
      if (reducer.seeks_largest_magnitude()) {
        // Magnitudes are in the order of their keys, and take a quarter of the work to find.
        find_first_best(keys, rows, values, [](value x) HWY_ATTR {
          return math::min<part>(to_bits(math::abs(x)), format<value>::infinity_bits + 1);
        });
        for (index c = 0; c < values.columns; ++c)
          keys[c] = reducer.term(from_bits<value>(keys[c]));
        return;
      }
    }
    find_first_best(keys, rows, values, [=](value x) HWY_ATTR { return reducer.term(x); });
  }

  /// Gives the logical index of the row with such a number.
  static HWY_INLINE auto positions_in(const block& values) {
    const index between = values.between_groups;
    const index last = place_of_row(values.rows - 1, between) * values.row_weight;
    return [between, first = values.first_index + std::min<index>(0, last),
            weight = std::abs(values.row_weight)](part number) HWY_ATTR {
      return first + place_of_row(static_cast<index>(number), between) * weight;
    };
  }

  static void add_columns(const Reducer& reducer, const block& values, state* states) {
    HWY_ALIGN part parts[cpu_tuning::block_columns];
    if constexpr (needs_index<Reducer>) {
      HWY_ALIGN part rows[cpu_tuning::block_columns];
      find_best(reducer, parts, rows, values);
      const auto position_of = positions_in(values);
      for (index c = 0; c < values.columns; ++c) {
        if (parts[c] >= states[c].key)
          states[c] = Reducer::merge(states[c], {parts[c], position_of(rows[c])});
      }
    } else {
      join_rows(reducer, parts, values);
      for (index c = 0; c < values.columns; ++c) reducer.settle(states[c], parts[c]);
    }
  }

 private:
  using byte = std::uint8_t;

  /// A block has so few rows that their sums fit a narrow type. Each term is too large by `bias`.
  template <class Sum, class Term>
  static HWY_INLINE void sum_bytes(part* parts, const block& values, byte bias, Term term) {
    static_assert(cpu_tuning::block_rows <= 255);
    HWY_ALIGN Sum sums[cpu_tuning::block_columns];
    const index columns = values.columns;
    std::fill_n(sums, columns, Sum{0});
    sweep<grid<byte>>(
        +sums, values, 0, columns,
        [=](byte x, index /*column*/) HWY_ATTR { return static_cast<Sum>(term(x)); },
        [](Sum a, Sum b) HWY_ATTR { return static_cast<Sum>(a + b); });
    const auto excess = static_cast<part>(values.rows * bias);
    for (index c = 0; c < columns; ++c) parts[c] = sums[c] - excess;
  }

  /// Elements are compared as integers of their own size, and only the two winners become parts.
  static HWY_INLINE void find_extremes(const Reducer& reducer, part* parts, const block& values) {
    using word = hwy::SignedFromSize<sizeof(Stored)>;
    constexpr word largest = std::numeric_limits<word>::max();
    const auto offset = static_cast<word>(is_word<value> && !reducer.is_signed ? ~largest : 0);
    // This also turns the integers back.
    const auto in_order = [=](word x) HWY_ATTR {
      return static_cast<word>(x ^ (is_word<value> ? offset : x < 0 ? largest : 0));
    };
    HWY_ALIGN word lowest[cpu_tuning::block_columns];
    HWY_ALIGN word highest[cpu_tuning::block_columns];
    const index columns = values.columns;
    std::fill_n(lowest, columns, largest);
    std::fill_n(highest, columns, static_cast<word>(~largest));
    const auto take = [&]<std::size_t... K>(std::index_sequence<K...>) HWY_ATTR {
      return [&](index c, auto at) HWY_ATTR {
        word low = lowest[c];
        word high = highest[c];
        ((low = math::min(low, in_order(at(K))), high = math::max(high, in_order(at(K)))), ...);
        lowest[c] = low;
        highest[c] = high;
      };
    };
    row_sets<grid<word>> sets(values, 0, columns);
    for (index set = 0; set != values.rows / 4; ++set)
      sets.take_four(take(std::make_index_sequence<4>{}));
    for (index r = 0; r != values.rows % 4; ++r) sets.take_one(r, take(std::index_sequence<0>{}));
    const auto term = [&](word x)
                          HWY_ATTR { return reducer.term(std::bit_cast<Stored>(in_order(x))); };
    for (index c = 0; c < columns; ++c)
      parts[c] = {term(lowest[c]).lowest, term(highest[c]).lowest};
  }

  template <bool InFours, class Term>
  static HWY_INLINE void join_terms(part* parts, const block& values, Term term) {
    for (index c = 0; c < values.columns; ++c) parts[c] = Reducer::neutral();
    sweep<grid<value, Stored>, InFours>(
        parts, values, 0, values.columns,
        [=](value x, index /*column*/) HWY_ATTR { return term(x); },
        [](part a, part b) HWY_ATTR { return Reducer::join(a, b); });
  }

  /// The keys of the inf-norm, which are the bits of moduli. Returns false if those need a scale.
  static HWY_INLINE bool find_largest(part* keys, const block& values) {
    using F = real_of<value>;
    if constexpr (is_complex_value<value>) {
      join_terms<true>(keys, values, [](value z) HWY_ATTR {
        return to_bits(math::abs(squared_modulus(z, F{1})));  // a NaN may have a sign
      });
      part doubtful = 0;
      for (index c = 0; c < values.columns; ++c) {
        const F square = from_bits<F>(keys[c]);
        doubtful |= sum_of_powers<value, 2>::is_safe(square) ? 0U : 1U;
        keys[c] = to_bits(math::sqrt(square));
      }
      return doubtful == 0;
    } else {
      join_terms<true>(keys, values, [](F x) HWY_ATTR { return to_bits(math::abs(x)); });
      return true;
    }
  }

  template <class Key>
  static HWY_INLINE void find_first_best(part* keys, part* numbers, const block& values,
                                         Key key_of) {
    const index columns = values.columns;
    const bool in_groups = values.between_groups != 0;
    row_sets<grid<value, Stored>> sets(values, 0, columns);
    if (values.row_weight < 0) sets.turn_at(place_of_row(values.rows - 1, values.between_groups));
    for (index c = 0; c < columns; ++c) keys[c] = Reducer::neutral();
    for (index c = 0; c < columns; ++c) numbers[c] = 0;
    const auto keep = [=](index c, part key, part number, bool may_be_earlier) HWY_ATTR {
      const part known = keys[c];
      const part of_known = numbers[c];
      const part of_tie = may_be_earlier ? math::min(number, of_known) : of_known;
      numbers[c] = key > known ? number : key == known ? of_tie : of_known;
      keys[c] = math::max(key, known);
    };
    const auto apart = static_cast<part>(in_groups ? cpu_tuning::group_rows : 1);
    const index whole = values.rows / 4;
    for (index set = 0; set != whole; ++set) {
      const auto first = static_cast<part>(in_groups ? set : 4 * set);
      sets.take_four([&](index c, auto at) HWY_ATTR {
        part best = key_of(at(0));
        part number = first;
        HWY_UNROLL(4)
        for (part k = 1; k != 4; ++k) {
          const part key = key_of(at(k));
          number = key > best ? static_cast<part>(first + k * apart) : number;
          best = math::max(best, key);
        }
        keep(c, best, number, true);
      });
    }
    for (index r = 4 * whole; r < values.rows; ++r) {
      const auto number = static_cast<part>(r);
      sets.take_one(r % 4,
                    [&](index c, auto at) HWY_ATTR { keep(c, key_of(at(0)), number, false); });
    }
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
