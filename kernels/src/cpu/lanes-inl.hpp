// The kernel of the reducers that work lane by lane, and its loops over runs.
#if defined(SLUICE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LANES_INL
#undef SLUICE_CPU_LANES_INL
#else
#define SLUICE_CPU_LANES_INL
#endif

#include "cpu/candidates-inl.hpp"
#include "cpu/cutting-inl.hpp"
#include "cpu/short_results-inl.hpp"
#include "cpu/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class Reducer>
class run_loops {
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;

  static constexpr bool seeks_extremes = needs_index<Reducer> || results_of<Reducer> == 2;
  /// Eight AVX2 vectors of parts.
  static constexpr index ways = std::bit_floor(256 / sizeof(part));
  /// Integers are exact in any order. What is searched again for an index must stay in L1.
  static constexpr index batch_length =
      needs_index<Reducer> ? cpu_tuning::tile_bytes / sizeof(value)
      : std::is_class_v<part> || std::is_floating_point_v<part>
          ? (seeks_extremes ? index{1} << 15 : ways * cpu_tuning::chain_length)
          : index{1} << 15;

 public:
  static void add_all(const Reducer& chosen, const block& values, state& into) {
    if constexpr (seeks_extremes && !is_complex_value<value>) {
      constexpr index width = cpu_tuning::tile_bytes / sizeof(value) / cpu_tuning::streams;
      for_each_stream_set(values, width, [&](const block& some, bool in_step) HWY_ATTR {
        if (in_step) {
          add_streams<width>(chosen, some, into);
        } else if (needs_index<Reducer> && some.row_stride[0] == some.columns && some.rows > 1) {
          add_plane(chosen, some, into);
        } else {
          add_runs(chosen, some, into);
        }
      });
    } else if constexpr (takes_pairs<Reducer> && std::is_floating_point_v<part>) {
      add_block<part, product_of<part>>(chosen, values, into);
    } else {
      add_runs(chosen, values, into);
    }
  }

 private:
  /// The streams are searched for an index only where they have a key that can win.
  template <index Width>
  static HWY_NOINLINE void add_streams(const Reducer& chosen, const block& values, state& into) {
    const Reducer reducer = chosen;
    candidates<Reducer> finder;
    block piece = values;
    piece.columns = Width;
    for (index done = 0; done != values.columns; done += Width) {
      const part all =
          finder.template best_of<cpu_tuning::streams>(reducer, grid<value>(piece), Width);
      if constexpr (needs_index<Reducer>) {
        const auto earliest = [](index weight, index count) {
          return std::min<index>(0, weight * (count - 1));
        };
        const index first = piece.first_index + earliest(piece.row_weight, piece.rows) +
                            earliest(piece.column_weight, Width);
        if (Reducer::beats({all, first}, into)) add_runs(reducer, piece, into);
      } else {
        reducer.settle(into, all);
      }
      piece.data[0] += Width * sizeof(value);
      piece.first_index += Width * piece.column_weight;
    }
  }

  /// Rows that follow one another, which only their logical indices keep from being one run.
  static HWY_NOINLINE void add_plane(const Reducer& reducer, const block& values, state& into) {
    constexpr index enough = 1024 / sizeof(value);
    const index most = divide_up(enough, values.columns);
    candidates<Reducer> finder;
    for (index r = 0; r < values.rows; r += most) {
      block some = values.row(r);
      some.rows = std::min(most, values.rows - r);
      if constexpr (needs_index<Reducer>) {
        if (fold(reducer, finder, grid<value>(some), some.rows * some.columns) < into.key) continue;
      }
      add_runs(reducer, some, into);
    }
  }

  static HWY_NOINLINE void add_runs(const Reducer& chosen, const block& values, state& into) {
    const Reducer reducer = chosen;
    candidates<Reducer> finder;
    grid<value> rows(values);
    for (index r = 0; r != values.rows; ++r, rows.move(1, 0)) {
      grid<value> run = rows;
      for (index done = 0; done < values.columns; done += batch_length, run.move(0, batch_length)) {
        const index count = std::min(batch_length, values.columns - done);
        const part all = fold(reducer, finder, run, count);
        if constexpr (needs_index<Reducer>) {
          if (all < into.key) continue;
          search(reducer, into, all, run, count,
                 values.first_index + r * values.row_weight + done * values.column_weight,
                 values.column_weight);
        } else {
          reducer.settle(into, all);
        }
      }
    }
  }

  static HWY_INLINE part fold(const Reducer& reducer, candidates<Reducer>& finder,
                              const grid<value>& run, index count) {
    if constexpr (needs_index<Reducer> && is_complex_value<value>) {
      using real = real_of<value>;
      if (reducer.seeks_largest_magnitude() && count >= lanes<real>) {
        const real largest = largest_sum_of_parts(
            batch<value>{reinterpret_cast<const real*>(run.first), 1, count, 0});
        if (largest < infinity<real>()) return reducer.term({largest, 0});
      }
    }
    if constexpr (seeks_extremes && !is_complex_value<value>) {
      return finder.template best_of<1>(reducer, run, count);
    } else if constexpr (std::is_integral_v<part>) {
      part all = Reducer::neutral();
      HWY_UNROLL(2)
      for (index i = 0; i < count; ++i) all = Reducer::join(all, reducer.term(run.at(0, i)));
      return all;
    } else {
      return count >= 2 * ways ? fold_ways<ways>(reducer, run, count)
                               : fold_ways<ways / 8>(reducer, run, count);
    }
  }

  template <index Ways>
  static HWY_INLINE part fold_ways(const Reducer& reducer, grid<value> run, index count) {
    part parts[Ways];
    for (part& way : parts) way = Reducer::neutral();
    for (; count >= Ways; count -= Ways, run.move(0, Ways)) {
      for (index i = 0; i < Ways; ++i)
        parts[i] = Reducer::join(parts[i], reducer.term(run.at(0, i)));
    }
    const part rest = count == 0 ? Reducer::neutral() : fold_rest<Ways>(reducer, run, count);
    return Reducer::join(join_ways<Ways>(parts), rest);
  }

  template <index Ways>
  static HWY_INLINE part fold_rest(const Reducer& reducer, const grid<value>& run, index count) {
    if constexpr (Ways == ways) return fold_ways<ways / 8>(reducer, run, count);
    part all = Reducer::neutral();
    for (index i = 0; i < count; ++i) all = Reducer::join(all, reducer.term(run.at(0, i)));
    return all;
  }

  template <index Ways>
  static HWY_INLINE part join_ways(const part (&parts)[Ways]) {
    if constexpr (Ways == 1) {
      return parts[0];
    } else {
      part halved[Ways / 2];
      for (index i = 0; i < Ways / 2; ++i) halved[i] = Reducer::join(parts[i], parts[i + Ways / 2]);
      return join_ways<Ways / 2>(halved);
    }
  }

  /// Whether a stretch has a value with this key. For the largest magnitude, that needs no keys.
  template <index Length>
  static HWY_INLINE bool holds(const Reducer& reducer, part key, grid<value> run, index start) {
    run.move(0, start);
    part found = 0;
    if constexpr (std::is_floating_point_v<value>) {
      const part magnitude = key ^ top_bit<part>;
      if (reducer.seeks_largest_magnitude() && magnitude <= format<value>::infinity_bits) {
        const auto* bits = reinterpret_cast<const part*>(run.first);
#pragma omp simd reduction(| : found)
        for (index i = 0; i < Length; ++i)
          found |= mask_if<part>((bits[i] & ~top_bit<part>) == magnitude);
        return found != 0;
      }
    }
#pragma omp simd reduction(| : found)
    for (index i = 0; i < Length; ++i) found |= mask_if<part>(reducer.term(run.at(0, i)) == key);
    return found != 0;
  }

  /// Looks for a key in logical order, a stretch at a time, for as long as a find would win.
  static HWY_NOINLINE void search(const Reducer& chosen, state& into, part key,
                                  const grid<value>& run, index count, index first_index,
                                  index weight) {
    constexpr index stretch = 256 / sizeof(value);
    const Reducer reducer = chosen;
    const auto place = [&](index i) { return weight >= 0 ? i : count - 1 - i; };
    for (index done = 0; done < count; done += stretch) {
      if (!Reducer::beats({key, first_index + place(done) * weight}, into)) return;
      if (done + stretch < count) {
        const index start = std::min(place(done), place(done + stretch - 1));
        if (!holds<stretch>(reducer, key, run, start)) continue;
      }
      while (reducer.term(run.at(0, place(done))) != key) ++done;
      into = Reducer::merge(into, {key, first_index + place(done) * weight});
      return;
    }
  }
};

template <class Reducer>
class lane_kernel final : public cpu_kernel<lane_kernel<Reducer>, Reducer> {
  using loops = column_loops<Reducer>;
  using state = typename Reducer::state;

 public:
  using cpu_kernel<lane_kernel, Reducer>::cpu_kernel;

  void add_all(const block& values, void* into) const override {
    run_loops<Reducer>::add_all(this->reducer, values, *static_cast<state*>(into));
  }
  void add_columns(const block& values, void* states) const override {
    loops::add_columns(this->reducer, values, static_cast<state*>(states));
  }

  void finish_columns(const block& values, void* states, const result_sink& to) const override {
    if (finish_short_columns<real_of<typename Reducer::value_type>>(this->reducer, values, to))
      return;
    cpu_reducer::finish_columns(values, states, to);
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
