// The kernel of the reducers that work lane by lane, and its loops over runs.
#if defined(SLUICE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_LANES_INL
#undef SLUICE_CPU_LANES_INL
#else
#define SLUICE_CPU_LANES_INL
#endif

#include "cpu/cutting-inl.hpp"
#include "cpu/run_searches-inl.hpp"
#include "cpu/short_results-inl.hpp"
#include "cpu/streams.hpp"
#include "cpu/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class Reducer>
inline constexpr bool seeks_extremes = needs_index<Reducer> || results_of<Reducer> == 2;

template <class Reducer>
inline constexpr bool is_real_dot =
    takes_pairs<Reducer> && std::is_floating_point_v<typename Reducer::part>;

template <class Reducer, class Stored>
class run_loops {
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;
  using run_type = grid<value, Stored>;
  using finder_type = candidates<Reducer, Stored>;
  using searches = run_searches<Reducer, Stored>;

  static constexpr index size = half_precision<Stored> ? sizeof(Stored) : sizeof(value);
  static constexpr bool has_candidates = seeks_extremes<Reducer> && !is_complex_value<value>;
  /// Eight AVX2 vectors of parts.
  static constexpr index ways = std::bit_floor(256 / sizeof(part));
  /// Integers are exact in any order. What is searched again for an index must stay in L1.
  static constexpr index batch_length = needs_index<Reducer> ? cpu_tuning::tile_bytes / size
                                        : seeks_extremes<Reducer> || std::is_integral_v<part>
                                            ? index{1} << 15
                                            : ways * cpu_tuning::chain_length;
  static constexpr index stream_width = cpu_tuning::tile_bytes / size / cpu_tuning::streams;
  static constexpr index screened_length = cpu_tuning::screened_bytes / size;

 public:
  static void add_all(const Reducer& chosen, const block& values, state& into) {
    if constexpr (is_real_dot<Reducer>) {
      add_block<part, product_of<if_else<run_type::widens, Stored, part>>>(chosen, values, into);
    } else if constexpr (seeks_extremes<Reducer> ||
                         (std::is_integral_v<part> && std::is_arithmetic_v<value> &&
                          !heavy<Reducer>)) {
      // Streams that hold the best so far are read again, which in cache costs complex values more
      // than streams gain.
      if (is_complex_value<value> && values.rows == 1 && !values.from_memory)
        return add_runs(chosen, values, into);
      for_each_stream_set(values, stream_width, [&](const block& some, bool in_step) HWY_ATTR {
        if (in_step) return add_streams(chosen, some, into);
        if constexpr (needs_index<Reducer>) {
          if (some.rows > 1 && some.columns <= screened_length / 2)
            return add_short_rows(chosen, some, into);
        }
        add_runs(chosen, some, into);
      });
    } else {
      add_runs(chosen, values, into);
    }
  }

  /// Returns false for rows that add_all would read in a better way.
  static bool finish_rows(const Reducer& chosen, const block& values, const result_sink& to) {
    if (is_stream(values.columns / cpu_tuning::streams, size)) return false;
    state each = chosen.identity();
    add_runs(chosen, values, each, &to);
    return true;
  }

 private:
  /// The streams are searched for an index only where they have a key that can win.
  static HWY_NOINLINE void add_streams(const Reducer& chosen, const block& values, state& into) {
    const Reducer reducer = chosen;
    finder_type finder;
    block piece = values;
    piece.columns = stream_width;
    for (index done = 0; done != values.columns; done += stream_width) {
      const part all = fold<cpu_tuning::streams>(reducer, finder, run_type(piece), stream_width);
      if constexpr (needs_index<Reducer>) {
        if (searches::may_win(all, piece, into)) add_runs(reducer, piece, into);
      } else {
        reducer.settle(into, all);
      }
      piece.data[0] += stream_width * size;
      piece.first_index += stream_width * piece.column_weight;
    }
  }

  /// Several rows are first taken together, and are searched only if they have a key that can win.
  static HWY_NOINLINE void add_short_rows(const Reducer& reducer, const block& values,
                                          state& into) {
    const index most = screened_length / values.columns;
    finder_type finder;
    for (index r = 0; r < values.rows; r += most) {
      block some = values.row(r);
      some.rows = std::min(most, values.rows - r);
      const run_type rows(some);
      std::optional<part> best;
      if constexpr (has_candidates) {
        if (rows.stride == some.columns)
          best = fold<1>(reducer, finder, rows, some.rows * some.columns);
      }
      if (!best) best = searches::key_of_largest(reducer, rows, some.rows, some.columns, false);
      if (!best || searches::may_win(*best, some, into)) add_runs(reducer, some, into);
    }
  }

  /// With `of_rows`, each row is a result, and starts from the identity.
  static HWY_NOINLINE void add_runs(const Reducer& chosen, const block& values, state& into,
                                    const result_sink* of_rows = nullptr) {
    const Reducer reducer = chosen;
    finder_type finder;
    run_type rows(values);
    for (index r = 0; r != values.rows; ++r, rows.move(1, 0)) {
      run_type run = rows;
      for (index done = 0; done < values.columns; done += batch_length, run.move(0, batch_length)) {
        const index count = std::min(batch_length, values.columns - done);
        if constexpr (needs_index<Reducer>) {
          const index weight = values.column_weight;
          const index earliest = values.first_index + r * values.row_weight +
                                 (weight < 0 ? done + count - 1 : done) * weight;
          const state best{fold<1>(reducer, finder, run, count), earliest};
          if (Reducer::beats(best, into))
            searches::find(reducer, finder, best, run, count, weight, into);
        } else {
          reducer.settle(into, fold<1>(reducer, finder, run, count));
        }
      }
      if (of_rows != nullptr)
        of_rows->put(r, reducer.finish(std::exchange(into, reducer.identity()), of_rows->repeats));
    }
  }

  /// Several rows are streams.
  template <index Rows>
  static HWY_INLINE part fold(const Reducer& reducer, finder_type& finder, const run_type& run,
                              index count) {
    if constexpr (needs_index<Reducer> && is_complex_value<value>) {
      if (const auto key = searches::key_of_largest(reducer, run, Rows, count, Rows > 1))
        return *key;
    }
    if constexpr (has_candidates) {
      return finder.template best_of<Rows>(reducer, run, count);
    } else if constexpr (std::is_integral_v<part>) {
      const auto [in_vectors, done] = fold_bytes<Rows>(reducer, run, count);
      part all = in_vectors;
      HWY_UNROLL(2)
      for (index i = done; i < count; ++i) {
        for (index r = 0; r != Rows; ++r) all = Reducer::join(all, reducer.term(run.at(r, i)));
      }
      return all;
    } else {
      return count >= 2 * ways ? fold_ways<ways>(reducer, run, count)
                               : fold_ways<ways / 8>(reducer, run, count);
    }
  }

  /// The compiler would widen each byte. Gives the part of the leading columns, and their number.
  template <index Rows>
  static HWY_INLINE std::pair<part, index> fold_bytes([[maybe_unused]] const Reducer& reducer,
                                                      [[maybe_unused]] const run_type& run,
                                                      [[maybe_unused]] index count) {
#if HWY_TARGET != HWY_SCALAR
    using byte = std::uint8_t;
    [[maybe_unused]] const index whole = count & -lanes<byte>;
    if constexpr (std::is_same_v<Reducer, count_nonzero<byte>>) {
      const auto to_flags = [](vec<byte> x) HWY_ATTR { return hn::Min(x, splat(byte{1})); };
      return {sum_of_bytes<Rows>(run.first, run.stride, whole, to_flags), whole};
    } else if constexpr (std::is_base_of_v<integer_sum<byte, summand::value>, Reducer>) {
      const byte bias = reducer.sign.sign_bit;
      const auto to_unsigned = [bias](vec<byte> x) HWY_ATTR { return hn::Xor(x, splat(bias)); };
      const part biased = sum_of_bytes<Rows>(run.first, run.stride, whole, to_unsigned);
      return {biased - static_cast<part>(Rows * whole * bias), whole};
    }
#endif
    return {Reducer::neutral(), 0};
  }

  template <index Ways>
  static HWY_INLINE part fold_ways(const Reducer& reducer, run_type run, index count) {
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
  static HWY_INLINE part fold_rest(const Reducer& reducer, const run_type& run, index count) {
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
};

template <class Reducer>
class lane_kernel final : public cpu_kernel<lane_kernel<Reducer>, Reducer> {
  using value = typename Reducer::value_type;
  using state = typename Reducer::state;

  static constexpr bool takes_halves =
      (seeks_extremes<Reducer> && std::is_same_v<value, float>) ||
      (is_real_dot<Reducer> && std::is_same_v<typename Reducer::part, float>);

 public:
  lane_kernel(const Reducer& chosen, const reducer_facts& known, dtype type)
      : cpu_kernel<lane_kernel, Reducer>(chosen, known, type) {
    this->reads_halves = takes_halves;
  }

  void add_all(const block& values, void* into) const override {
    with_stored(values, [&]<class Stored>() HWY_ATTR {
      run_loops<Reducer, Stored>::add_all(this->reducer, values, *static_cast<state*>(into));
    });
  }
  void add_columns(const block& values, void* states) const override {
    with_stored(values, [&]<class Stored>() HWY_ATTR {
      column_loops<Reducer, Stored>::add_columns(this->reducer, values,
                                                 static_cast<state*>(states));
    });
  }

  void finish_rows(const block& values, const result_sink& to) const override {
    if constexpr (!is_real_dot<Reducer>) {
      const bool finished = with_stored(values, [&]<class Stored>() HWY_ATTR {
        return run_loops<Reducer, Stored>::finish_rows(this->reducer, values, to);
      });
      if (finished) return;
    }
    cpu_kernel<lane_kernel, Reducer>::finish_rows(values, to);
  }

  void finish_columns(const block& values, void* states, const result_sink& to) const override {
    const bool finished = with_stored(values, [&]<class Stored>() HWY_ATTR {
      return finish_short_columns<Stored>(this->reducer, values, to);
    });
    if (!finished) cpu_reducer::finish_columns(values, states, to);
  }

 private:
  template <class Use>
  static HWY_INLINE auto with_stored(const block& values, Use use) {
    return with_stored_type<real_of<value>, takes_halves>(values.type, use);
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
