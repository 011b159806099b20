// The loops of lines.hpp. Each calls `emit(first, part)` with the parts of a vector's worth of
// lines. The last of those overlaps the one before, unless there are fewer lines in all.
#if defined(SLUICE_CPU_LINE_LOOPS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LINE_LOOPS_INL
#undef SLUICE_CPU_LINE_LOOPS_INL
#else
#define SLUICE_CPU_LINE_LOOPS_INL
#endif

#include <sluice/cpu/shortcuts.hpp>

#include "cpu/ranking_rules-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

enum class line_shape : std::uint8_t {
  rows,         ///< each line is a row, of one stretch at most
  many_rows,    ///< read side by side, which is faster from memory but not from L2
  short_rows,   ///< read side by side, with their parts in registers
  few_rows,     ///< too few to fill a vector
  planes,       ///< two or three rows of one stretch at most, read side by side
  points,       ///< of two to four values, which follow one another
  many_points,  ///< the same, fetched ahead; even a test for that would slow the loop
  // From here on each line is a column.
  columns,
  short_columns,  ///< of two or three values
  few_columns,    ///< which are all in L1
  channels        ///< of rows of two to four values, which follow one another
};

template <class Rule>
using lines_of = line_set<typename Rule::value>;

template <class Rule>
inline constexpr bool is_search = std::is_same_v<typename Rule::result, index>;

/// Rows are cut into stretches, which keeps the chains of additions short. A search has just one.
template <class Rule>
inline constexpr index row_stretch =
    lanes<typename Rule::real> *
    (is_search<Rule> ? cpu_tuning::longest_tracked_row : 2 * cpu_tuning::chain_length);
template <class Rule>
inline constexpr index longest_row =
    row_stretch<Rule> * (is_search<Rule> ? 1 : cpu_tuning::chain_length / 2);

template <class F>
inline constexpr index short_row = cpu_tuning::longest_short_row / index{sizeof(F)};

/// Narrower vectors leave channels to the driver.
template <class F>
inline constexpr bool has_channel_loop = lanes<F> * sizeof(F) >= 32;

template <class Rule, class Stored>
class line_loops {
  using value = typename Rule::value;
  using F = typename Rule::real;
  using part = typename Rule::part;
  using matrix = batch<value, Stored>;
  static constexpr index width = lanes<F>;

 public:
  template <line_shape Shape, class Emit>
  static HWY_INLINE void run(const lines_of<Rule>& lines, Emit& emit) {
    const matrix values = as_matrix<(Shape < line_shape::columns)>(lines);
    if constexpr (Shape == line_shape::rows) {
      for_each_vector(values.rows, [&](index first, index /*slot*/)
                                       HWY_ATTR { emit(first, of_rows(values, first)); });
    } else if constexpr (Shape == line_shape::many_rows) {
      many_rows(values, emit);
    } else if constexpr (Shape == line_shape::short_rows) {
      const bool prefetches = lines.prefetches && values.row_stride <= short_row<F>;
      for_each_vector(values.rows, [&](index first, index /*slot*/) HWY_ATTR {
        if (prefetches) prefetch_after(values, first);
        emit(first, of_short_rows(values, first));
      });
    } else if constexpr (Shape == line_shape::few_rows) {
      part parts[width];
      fold_rows<1>(values, 0, values.rows, parts);
      emit(0, join_lanes<width>(parts, values.rows));
    } else if constexpr (Shape == line_shape::planes) {
      emit(0, values.rows == 2 ? of_planes<2>(values) : of_planes<3>(values));
    } else if constexpr (Shape == line_shape::points || Shape == line_shape::many_points) {
      constexpr bool fetches = Shape == line_shape::many_points;
      if (values.columns == 2) return points<2, fetches>(values, emit);
      values.columns == 3 ? points<3, fetches>(values, emit) : points<4, fetches>(values, emit);
    } else if constexpr (Shape == line_shape::columns) {
      columns(values, emit);
    } else if constexpr (Shape == line_shape::short_columns) {
      values.rows == 2 ? short_columns<2>(values, emit) : short_columns<3>(values, emit);
    } else if constexpr (Shape == line_shape::few_columns) {
      few_columns(values, emit);
    } else {
      emit(0, values.columns == 2   ? of_channels<2>(values)
              : values.columns == 3 ? of_channels<3>(values)
                                    : of_channels<4>(values));
    }
  }

 private:
  template <bool OfRows>
  static HWY_INLINE matrix as_matrix(const lines_of<Rule>& lines) {
    const auto stride = [](const auto& x) { return OfRows ? x.between_lines : x.along_line; };
    return {reinterpret_cast<const Stored*>(lines.values.first),
            OfRows ? lines.count : lines.length,
            OfRows ? lines.length : lines.count,
            stride(lines.values),
            reinterpret_cast<const Stored*>(lines.second.first),
            stride(lines.second)};
  }

  template <class Use>
  static HWY_INLINE void for_each_vector(index count, Use use) {
    for (index next = 0; next < count; next += width) use(std::min(next, count - width), next);
  }

  template <std::size_t Length, bool Prefetches, class Emit>
  static HWY_INLINE void points(const matrix& values, Emit& emit) {
    const auto all = values.row(0);
    for_each_vector(values.rows, [&](index first, index /*slot*/) HWY_ATTR {
      if constexpr (Prefetches) prefetch_after(values, first);
      vec_of<value> channel[Length];
      load_channels<value>(all, first * index{Length}, channel);
      part found = Rule::first(channel[0], splat_word<F>(0));
      HWY_UNROLL(4)
      for (std::size_t k = 1; k != Length; ++k)
        found = Rule::step(found, channel[k], splat_word<F>(static_cast<index>(k)));
      emit(first, found);
    });
  }

  template <index Rows>
  static HWY_INLINE part down(const matrix& values, index top, index column) {
    part found = Rule::first(load<value>(values.row(top), column), splat_word<F>(top));
    HWY_UNROLL(8)
    for (index k = 1; k != Rows; ++k)
      found = Rule::step(found, load<value>(values.row(top + k), column), splat_word<F>(top + k));
    return found;
  }

  template <index Rows, class Emit>
  static HWY_INLINE void short_columns(const matrix& values, Emit& emit) {
    for_each_vector(values.columns, [&](index first, index /*slot*/)
                                        HWY_ATTR { emit(first, down<Rows>(values, 0, first)); });
  }

  /// Two vectors go down together while there are so many.
  template <class Emit>
  static HWY_INLINE void few_columns(const matrix& values, Emit& emit) {
    const index last = values.columns - width;
    index first = 0;
    for (; first + width <= last; first += 2 * width) {
      const auto [left, right] = fold_down<twice<Rule>>(values, [first](auto row) HWY_ATTR {
        return two_of<vec_of<value>>{load<value>(row, first), load<value>(row, first + width)};
      });
      emit(first, left);
      emit(first + width, right);
    }
    for (; first < values.columns; first += width) {
      const index at = std::min(first, last);
      emit(at, fold_down<Rule>(values, [at](auto row) HWY_ATTR { return load<value>(row, at); }));
    }
  }

  /// Rows are read across their whole width, a band at a time. What the bands leave comes last.
  template <class Emit>
  static HWY_INLINE void columns(const matrix& values, Emit& emit) {
    constexpr index band = cpu_tuning::band_rows;
    part parts[cpu_tuning::block_columns / width];
    const index banded = values.rows / band * band;
    for (index top = 0; top != banded; top += band) {
      for_each_vector(values.columns, [&](index first, index slot) HWY_ATTR {
        const part found = down<band>(values, top, first);
        part& all = parts[static_cast<std::size_t>(slot) / width];
        all = top == 0 ? found : Rule::join(all, found);
      });
    }
    for_each_vector(values.columns, [&](index first, index slot) HWY_ATTR {
      part found = banded == 0 ? Rule::start() : parts[static_cast<std::size_t>(slot) / width];
      for (index r = banded; r != values.rows; ++r)
        found = Rule::step(found, load<value>(values.row(r), first), splat_word<F>(r));
      emit(first, found);
    });
  }

  static HWY_INLINE words<F> positions_from(index first) {
    return hn::Iota(word_tag<F>{}, 0) + splat_word<F>(first);
  }

  /// Of the first Rows rows, from column `done` to `end`. Each has an even and an odd part.
  template <index Rows>
  static HWY_INLINE void fold_stretch(const matrix& values, index done, index end,
                                      part (&even)[Rows]) {
    part odd[Rows];
    // Positions are exact in any order, and their parts take two registers each.
    auto& second = is_search<Rule> && Rows > 1 ? even : odd;
    HWY_UNROLL(4)
    for (index k = 0; k != Rows; ++k) even[k] = odd[k] = Rule::start();
    words<F> at = positions_from(done);
    const auto take = [&](part(&into)[Rows]) HWY_ATTR {
      HWY_UNROLL(4)
      for (index k = 0; k != Rows; ++k)
        into[k] = Rule::step(into[k], load<value>(values.row(k), done), at);
      at = at + splat_word<F>(width);
      done += width;
    };
    if constexpr (Rows == 1 && !is_search<Rule>) {
      // Two chains of additions would be slower than L2.
      if (done + 8 * width <= end) {
        part more[2][Rows] = {{Rule::start()}, {Rule::start()}};
        HWY_UNROLL(1)
        while (done + 4 * width <= end) {
          take(even);
          take(odd);
          take(more[0]);
          take(more[1]);
        }
        even[0] = Rule::join(even[0], more[0][0]);
        odd[0] = Rule::join(odd[0], more[1][0]);
      }
    }
    while (done + 2 * width <= end) {
      take(even);
      take(second);
    }
    if (done + width <= end) take(even);
    at = positions_from(std::max<index>(0, end - width));
    HWY_UNROLL(4)
    for (index k = 0; k != Rows; ++k) {
      if (done != end)
        second[k] = Rule::step(second[k],
                               load_rest<value>(values.row(k), end, end - done, Rule::padding), at);
      if (&second != &even) even[k] = Rule::join(even[k], odd[k]);
    }
  }

  /// Rows are read Together at a time, as streams that each go on in the next row.
  template <index Together>
  static HWY_INLINE void fold_rows(const matrix& values, index first, index count, part* parts) {
    const index sets = count / Together;
    index set = 0;
    do {
      matrix streams = values.part(first + set, 0, Together, values.columns);
      streams.row_stride *= sets;
      streams.second_stride *= sets;
      index done = 0;
      do {
        const index end = std::min(values.columns, done + row_stretch<Rule>);
        part found[Together];
        fold_stretch<Together>(streams, done, end, found);
        HWY_UNROLL(4)
        for (index k = 0; k != Together; ++k) {
          part& all = parts[set + k * sets];
          all = done == 0 ? found[k] : Rule::join(all, found[k]);
        }
        done = end;
      } while (!is_search<Rule> && done != values.columns);
    } while (++set < sets);
  }

  template <class Emit>
  static HWY_INLINE void many_rows(const matrix& values, Emit& emit) {
    constexpr bool needs_registers = std::is_same_v<part, complex_vec<F>>;
    constexpr index together =
        std::min(width, cpu_tuning::streams_of(is_paired<Stored> || needs_registers));
    constexpr index most = cpu_tuning::most_streamed_lines;
    part parts[most];
    for (index next = 0, count = 0; next < values.rows; next += count) {
      const index first = std::min(next, values.rows - width);
      count = std::min(most, (values.rows - first) / width * width);
      fold_rows<together>(values, first, count, parts);
      for (index r = 0; r != count; r += width)
        emit(first + r, join_lanes<width>(parts + r, width));
    }
  }

  static HWY_INLINE part of_rows(const matrix& values, index first) {
    part parts[width];
    HWY_UNROLL(1)
    for (index r = 0; r != width; ++r) {
      part found[1];
      fold_stretch<1>(values.part(first + r, 0, 1, values.columns), 0, values.columns, found);
      parts[r] = found[0];
    }
    return join_lanes<width>(parts, width);
  }

  template <index Count>
  static HWY_INLINE part of_planes(const matrix& values) {
    part parts[Count];
    fold_stretch<Count>(values, 0, values.columns, parts);
    return join_lanes<width>(parts, Count);
  }

  /// The processor fetches too little by itself while it sorts the lanes of short rows. Those that
  /// are close together are asked for well ahead, a vector's worth at a time.
  static HWY_INLINE void prefetch_after(const matrix& values, index first) {
    // Not in a lambda, which g++ would remove for having no effect.
    const matrix next = values.part(first, 0, width, values.columns);
    for (index byte = 0; byte < width * values.row_stride * index{sizeof(value)}; byte += 64) {
      const index ahead = cpu_tuning::prefetch_bytes + byte;
      __builtin_prefetch(reinterpret_cast<const char*>(next.data) + ahead);
      if constexpr (is_paired<Stored>)
        __builtin_prefetch(reinterpret_cast<const char*>(next.second) + ahead);
    }
  }

  /// A vector's worth of rows are read side by side, with their parts in registers.
  static HWY_INLINE part of_short_rows(const matrix& values, index first) {
    const index length = values.columns;
    part parts[width];
    const auto take = [&](index position, auto load_from) HWY_ATTR {
      const words<F> at = positions_from(position);
      HWY_UNROLL(16)
      for (index r = 0; r != width; ++r)
        parts[r] = Rule::step(parts[r], load_from(values.row(first + r)), at);
    };
    HWY_UNROLL(16)
    for (part& each : parts) each = Rule::start();
    index done = 0;
    HWY_UNROLL(1)
    for (; done + width <= length; done += width)
      take(done, [=](auto row) HWY_ATTR { return load<value>(row, done); });
    if (done != length) {
      take(std::max<index>(0, length - width), [=](auto row) HWY_ATTR {
        return load_rest<value>(row, length, length - done, Rule::padding);
      });
    }
    return join_lanes<width>(parts, width);
  }

  /// Long channels are cut into stretches, which keeps the chains of additions short.
  template <std::size_t Count>
  static HWY_INLINE part of_channels(const matrix& values) {
    constexpr index stretch = cpu_tuning::chain_length * width;
    part all = Rule::start();
    for (index top = 0; top < values.rows; top += stretch)
      all = Rule::join(all, of_points<Count>(values, top, std::min(values.rows, top + stretch)));
    HWY_UNROLL(2)
    for (index share = width / 4; share != 1; share /= 2)
      all = Rule::template join_pairs<0>(all, all);
    return all;
  }

  /// Each channel gets a quarter of the lanes.
  template <std::size_t Count>
  static HWY_INLINE part of_points(const matrix& values, index top, index bottom) {
    part found[Count];
    HWY_UNROLL(4)
    for (part& each : found) each = Rule::start();
    for (index next = top; next < bottom; next += width) {
      const index first = std::min(next, bottom - width);
      vec_of<value> channel[Count];
      load_channels<value>(values.row(0), first * index{Count}, channel);
      const auto seen = first_lanes<F>(next - first);
      HWY_UNROLL(4)
      for (std::size_t k = 0; k != Count; ++k)
        found[k] =
            Rule::step(found[k], padded(seen, Rule::padding, channel[k]), positions_from(first));
    }
    const part parts[4] = {found[0], found[1], found[std::min<std::size_t>(2, Count - 1)],
                           found[Count - 1]};
    return join_lanes<4>(parts, 4);
  }

  /// Each of Count parts gets an equal share of the lanes. If only `found` are there, the others'
  /// lanes repeat theirs.
  template <index Count, bool InTurns = (has_slow_halves && Count == width)>
  static HWY_INLINE part join_lanes(const part* parts, index found) {
    if constexpr (Count == 1) {
      return parts[0];
    } else {
      constexpr index half = Count / 2;
      const part first = join_lanes<half, InTurns>(parts, found);
      return Rule::template join_pairs<(InTurns ? half : 0)>(
          first, found > half ? join_lanes<half, InTurns>(parts + half, found - half) : first);
    }
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
