// Brings a batch whose part was not safe to the retry of reducers/reducer.hpp. That is compiled for
// one reader and one shape, so the batch is taken a line at a time, and gathered if need be.
#if defined(SLUICE_CPU_RETRY_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_RETRY_INL
#undef SLUICE_CPU_RETRY_INL
#else
#define SLUICE_CPU_RETRY_INL
#endif

#include "cpu/loops/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// A part is zero only for a batch of zeros. A sum of zero may be underflow, so it would not do.
template <class Value>
struct zero_test {
  using value_type = Value;
  using part = bits_of<real_of<Value>>;
  static constexpr bool ignores_zeros = true;

  static part neutral() { return 0; }
  template <class X>
  static auto term(X x) {
    return to_bits(sum_of_parts(x));
  }
  template <class Bits>
  static Bits join(Bits a, Bits b) {
    return a | b;
  }
};

/// A line whose folds are calls, since a retry has several of each.
template <class Value>
struct rarely_used_batch {
  line_batch<reader_for<Value>> line;

  [[nodiscard]] int size() const { return line.size(); }
  [[nodiscard]] Value first() const { return line.first(); }
  template <class Folder>
  [[nodiscard]] HWY_NOINLINE HWY_FLATTEN auto fold(const Folder folder) const {
    return line.fold(folder);
  }
};

/// A reducer whose values are divided by 2^exponent.
template <class Reducer>
struct at_scale {
  using value_type = typename Reducer::value_type;
  using part = typename Reducer::part;

  Reducer reducer;
  int exponent;

  template <class Batch>
  [[nodiscard]] part summarize(const Batch& batch) const {
    return detail::summarize(reducer, scaled_batch<Batch, real_of<value_type>>(batch, exponent));
  }
};

/// Extreme values and zeros come in stretches, so what worked for one batch of a result is tried
/// first for its next.
template <rescales Reducer, reading_set Readings>
class batch_rescuer {
  using value = typename Reducer::value_type;
  using state = typename Reducer::state;
  using part = typename Reducer::part;
  using zero_flags = parts_of<zero_test<real_of<value>>>;

 public:
  explicit batch_rescuer(const Reducer& reducer) : reducer_(reducer) {}

  [[nodiscard]] bool has_guess() const { return exponent_ != 0 || after_zeros_; }

  /// Adds all of a series without summarising it in the usual way, or else returns false.
  HWY_NOINLINE bool add_by_guess(const series& batches, state& into) {
    if (exponent_ != 0) return add_at_last_scale(batches, into);
    zero_flags flags;
    find_zeros(batches, flags);
    for (index i = 0; i != batches.count; ++i) after_zeros_ &= flags.get(i) == 0;
    for (index i = 0; after_zeros_ && i != batches.count; ++i) add_safe(batches, part{}, into);
    return after_zeros_;
  }

  /// Adds the batches from number `first` on, of which some were not accepted. They all go to the
  /// first state if `apart` is 0, and each to its own if it is 1.
  HWY_NOINLINE void add(const series& batches, const parts_of<Reducer>& parts, index first,
                        state* states, index apart) {
    zero_flags flags;
    bool has_flags = false;
    for (index i = first; i != batches.count; ++i) {
      if (exponent_ != 0) {
        series rest = batches;
        rest.move(batches.step, i);
        rest.count -= i;
        if (add_at_last_scale(rest, *states)) return;
      }
      state& into = states[i * apart];
      const part own = parts.get(i);
      if (reducer_.accepts(into, own)) {
        reducer_.settle(into, own, static_cast<int>(batches.batch_size()));
      } else if (reducer_.is_safe(own)) {
        add_safe(batches, own, into);
      } else {
        if (!std::exchange(has_flags, true)) find_zeros(batches, flags);
        after_zeros_ = flags.get(i) == 0;
        after_zeros_ ? add_safe(batches, own, into) : add_lines(batches, i, into);
      }
      if (apart != 0) forget();
    }
  }

  /// Calls `use(i, state)` for each batch whose part is not safe and whose values are not all
  /// zeros.
  template <class Use>
  HWY_NOINLINE void for_each_unsafe(const series& batches, const parts_of<Reducer>& parts,
                                    Use use) {
    zero_flags flags;
    find_zeros(batches, flags);
    for (index i = 0; i != batches.count; ++i) {
      if (reducer_.is_safe(parts.get(i)) || flags.get(i) == 0) continue;
      state own = reducer_.identity();
      add_lines(batches, i, own);
      forget();
      use(i, own);
    }
  }

 private:
  void forget() {
    exponent_ = 0;
    after_zeros_ = false;
  }

  /// The loops for this are compiled only for lines of the reducer's own values.
  HWY_NOINLINE bool add_at_last_scale(const series& batches, state& into) {
    constexpr reading_set lines =
        plain_readings.of_shapes(series_shape::lines, series_shape::streams);
    if (!lines.has(batches.way)) return false;
    const int exponent = exponent_;
    parts_of<Reducer> parts;
    loop_table<at_scale<Reducer>, lines>[batches.way.number()]({reducer_, exponent}, batches,
                                                               parts);
    for (index i = 0; i != batches.count; ++i) {
      reducer_.is_safe(parts.get(i)) ? add_safe(batches, parts.get(i), into, exponent)
                                     : add_lines(batches, i, into);
    }
    return true;
  }

  static void find_zeros(const series& batches, zero_flags& flags) {
    if constexpr (takes_pairs<Reducer>) {  // whose zeros are safe
      for (index i = 0; i != batches.count; ++i) flags.set(i, 1);
    } else {
      loop_table<zero_test<value>, Readings>[batches.way.number()]({}, batches, flags);
    }
  }

  HWY_NOINLINE void add_safe(const series& batches, part own, state& into, int exponent = 0) const {
    into = reducer_.merge(into,
                          reducer_.state_of(own, static_cast<int>(batches.batch_size()), exponent));
  }

  HWY_NOINLINE void add_lines(const series& batches, index batch, state& into) {
    constexpr dtype type = dtype_of_value<value>;
    constexpr index most = cpu_tuning::gathered_bytes / static_cast<index>(size_of(type));
    for (index k = 0; k != batches.lines(); ++k) {
      series line = batches.line(batch, k);
      if (line.way.shape == series_shape::interleaved) line.way.shape = series_shape::lines;
      if (line.way.number() == reading{}.number()) {
        add_line({{reader_for<value>::at(line.data), line.length}}, into);
        continue;
      }
      alignas(64) std::byte room[2][cpu_tuning::gathered_bytes];
      for (index done = 0; done < line.length; done += most) {
        const index count = std::min(most, line.length - done);
        gather(line, done, count, type, takes_pairs<Reducer>, {room[0], room[1]});
        add_line({{reader_for<value>::at({room[0], room[1]}), count}}, into);
      }
    }
  }

  HWY_NOINLINE HWY_FLATTEN void add_line(const rarely_used_batch<value>& line, state& into) {
    exponent_ = retry(reducer_, into, line, summarize(reducer_, line));
  }

  const Reducer& reducer_;
  int exponent_ = 0;
  bool after_zeros_ = false;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
