// The loops of stepped.hpp. For each kind of gap, `for_each_batch` cuts a run and `fold` reduces a
// batch. Lengths count the parts of complex values.
#if defined(SLUICE_CPU_STEPPED_FOLDS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_STEPPED_FOLDS_INL
#undef SLUICE_CPU_STEPPED_FOLDS_INL
#else
#define SLUICE_CPU_STEPPED_FOLDS_INL
#endif

#include <limits>
#include <numeric>

#include "cpu/line_rules-inl.hpp"
#include "cpu/stepped.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// A sweep gives each of this many accumulators one vector.
inline constexpr index stepped_ways = 4;

/// All bits for a kept place and none for a gap, for a sweep that starts anywhere in a period.
template <class F>
struct gap_masks {
  static constexpr std::size_t longest_period = cpu_tuning::longest_step / sizeof(F);
  static constexpr std::size_t places = longest_period + stepped_ways * lanes<F>;
  using bits = typename format<F>::bits;

  index period;
  F of_place[places];

  HWY_INLINE gap_masks(index length, index kept) : period(length) {
    const auto& phase = phases[static_cast<std::size_t>(length) - 1];
    for (std::size_t i = 0; i != places; ++i)
      of_place[i] = std::bit_cast<F>(mask_if<bits>(phase[i] < static_cast<bits>(kept)));
  }

 private:
  static constexpr auto phases = [] {
    std::array<std::array<bits, places>, longest_period> all{};
    for (std::size_t length = 1; length <= longest_period; ++length) {
      for (std::size_t i = 0; i != places; ++i) all[length - 1][i] = static_cast<bits>(i % length);
    }
    return all;
  }();
};

/// `length` places of each stream, gaps included. Streams are whole periods apart.
template <class Stored>
struct stretch {
  const Stored* first;
  const Stored* subtrahend;  ///< null if there is none
  index length;
  index between_streams;  ///< 0 if there is only one
  index phase;
};

/// Several streams must hold whole sweeps. A copy of `values` would wait for the stores that had
/// just made it, and so for the batch before.
template <class Rule, bool Subtracts, index Streams, class Stored, class F = typename Rule::real>
HWY_NOINLINE typename Rule::result fold_streams(const stretch<Stored>& values,
                                                const gap_masks<F>& masks) {
  constexpr index width = lanes<F>;
  constexpr index stride = stepped_ways / Streams * width;
  vec<F> way[stepped_ways] = {Rule::start(), Rule::start(), Rule::start(), Rule::start()};
  // Gaps may hold anything, so they are zeroed before any arithmetic.
  const auto take = [&](vec<F>& into, index phase, auto load_from) HWY_ATTR {
    const vec<F> mask = load<F>(+masks.of_place, phase);
    vec<F> x = hn::And(mask, load_from(values.first));
    if constexpr (Subtracts) x = x - hn::And(mask, load_from(values.subtrahend));
    into = Rule::step(into, x, splat_word<F>(0));
  };
  const auto take_whole = [&](vec<F>& into, index phase, index place) HWY_ATTR {
    take(into, phase, [place](const Stored* from) HWY_ATTR { return load<F>(from, place); });
  };
  const index period = masks.period;
  const index turn = stride % period;
  index phase = values.phase;
  index done = 0;
  HWY_UNROLL(1)
  for (; done + stride <= values.length; done += stride) {
    HWY_UNROLL(4)
    for (index i = 0; i != stepped_ways; ++i) {
      const index along = i / Streams * width;
      take_whole(way[i], phase + along, i % Streams * values.between_streams + done + along);
    }
    phase += turn - (phase + turn >= period ? period : 0);
  }
  if constexpr (Streams == 1) {
    for (; done + width <= values.length; done += width, phase += width)
      take_whole(way[0], phase, done);
    if (const index left = values.length - done; left != 0) {
      const index last = std::max<index>(0, values.length - width);
      take(way[1], (values.phase + last) % period, [&](const Stored* from) HWY_ATTR {
        return load_rest<F>(from, values.length, left, F{0});
      });
    }
  }
  return Rule::across_lanes(Rule::join(Rule::join(way[0], way[1]), Rule::join(way[2], way[3])));
}

template <class Rule, class Stored, class F>
HWY_INLINE typename Rule::result fold(const stretch<Stored>& values, const gap_masks<F>& masks) {
  const bool is_one = values.between_streams == 0;
  if (values.subtrahend == nullptr) {
    return is_one ? fold_streams<Rule, false, 1>(values, masks)
                  : fold_streams<Rule, false, cpu_tuning::streams_of(false)>(values, masks);
  }
  return is_one ? fold_streams<Rule, true, 1>(values, masks)
                : fold_streams<Rule, true, cpu_tuning::streams_of(true)>(values, masks);
}

/// Cuts a run, which starts with a period, into batches. It stops at one that `add` refuses. It is
/// read as streams if each can have `shortest` bytes. Their length is a multiple of `grain`.
template <class Stored, class Add>
HWY_INLINE bool cut_run(const stretch<Stored>& run, index period, index shortest, index grain,
                        index batch_length, Add add) {
  const index streams = cpu_tuning::streams_of(run.subtrahend != nullptr);
  index share = run.length / streams;
  if (share * index{sizeof(Stored)} < shortest) {
    share = 0;
  } else {
    share -= share % std::lcm(period, grain);
  }
  for (index done = 0; done != run.length;) {
    const bool in_step = done < share;
    const index length = in_step ? std::min(batch_length / streams, share - done)
                                 : std::min(batch_length, run.length - done);
    const Stored* subtrahend = run.subtrahend != nullptr ? run.subtrahend + done : nullptr;
    if (!add(stretch<Stored>{run.first + done, subtrahend, length, in_step ? share : 0,
                             done % period}))
      return false;
    done += length;
    if (in_step && done == share) done *= streams;
  }
  return true;
}

template <class Stored, class F, class Add>
HWY_INLINE bool for_each_batch(const stretch<Stored>& run, const gap_masks<F>& masks, Add add) {
  constexpr index sweep = stepped_ways * lanes<F>;
  return cut_run(run, masks.period, cpu_tuning::shortest_stream, sweep,
                 sweep * cpu_tuning::chain_length, add);
}

/// Gaps that are not worth loading, between single values or pairs.
struct long_gaps : step_pattern {};

/// Each of their loads feeds an accumulator, so these must be more to hide an addition's latency.
inline constexpr index far_ways = 8;

/// Each of two levels has half of a chain's additions.
inline constexpr index half_chain = cpu_tuning::chain_length / 2;

/// A load that fills a vector with one value, or a pair, costs no more than any other.
template <class F, index Kept, class Stored>
HWY_INLINE vec<F> repeated(const Stored* from) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Kept == 2 && std::is_same_v<Stored, float>) {
    double both = 0;
    std::memcpy(&both, from, sizeof both);
    return hn::BitCast(tag<F>{}, splat(both));
  } else if constexpr (Kept == 1 && std::is_same_v<Stored, bfloat16>) {
    const auto twice = hn::BitCast(bits_tag<F>{}, splat(from->bits));
    return hn::BitCast(tag<F>{}, hn::ShiftLeft<16>(twice));
  }
#endif
  return Kept == 1 ? splat(F{from[0]}) : hn::OddEven(splat(F{from[1]}), splat(F{from[0]}));
}

/// Only the first Kept lanes count, and the others repeat them.
template <class Rule, bool Subtracts, index Kept, class Stored, class F = typename Rule::real>
HWY_NOINLINE typename Rule::result fold_far_apart(const stretch<Stored>& values, index period) {
  const auto take = [&](vec<F>& into, index place) HWY_ATTR {
    vec<F> x = repeated<F, Kept>(values.first + place);
    if constexpr (Subtracts) x = x - repeated<F, Kept>(values.subtrahend + place);
    into = Rule::step(into, x, splat_word<F>(0));
  };
  // A sweep takes some periods of each stream.
  constexpr index streams = cpu_tuning::streams_of(Subtracts);
  const index between = values.between_streams;
  const index sweep = (between == 0 ? far_ways : far_ways / streams) * period;
  const auto start_of = [&](index k) {
    return between == 0 ? k * period : k % streams * between + k / streams * period;
  };
  const index starts[] = {0, start_of(1), start_of(2), start_of(3)};
  vec<F> all = Rule::start();
  for (index place = 0; place < values.length;) {
    const index end = std::min(values.length, place + half_chain * sweep);
    vec<F> way[far_ways];
    HWY_UNROLL(8)
    for (vec<F>& each : way) each = Rule::start();
    HWY_UNROLL(1)
    for (; place + sweep - period < end; place += sweep) {
      HWY_UNROLL(8)
      for (index k = 0; k != far_ways; ++k)
        take(way[k], place + k / 4 * (sweep / 2) + starts[k % 4]);
    }
    for (; place < end; place += period) take(way[0], place);
    HWY_UNROLL(4)
    for (index k = 0; k != 4; ++k) way[k] = Rule::join(way[k], way[k + 4]);
    all = Rule::join(all, Rule::join(Rule::join(way[0], way[1]), Rule::join(way[2], way[3])));
  }
  return Rule::across_lanes(hn::IfThenElseZero(first_lanes<F>(Kept), all));
}

template <class Rule, class Stored>
HWY_INLINE typename Rule::result fold(const stretch<Stored>& values, long_gaps gaps) {
  const auto with = [&]<index Kept>() HWY_ATTR {
    return values.subtrahend == nullptr ? fold_far_apart<Rule, false, Kept>(values, gaps.period)
                                        : fold_far_apart<Rule, true, Kept>(values, gaps.period);
  };
  // A chunk may have only one value of a pair.
  return gaps.kept == 1 || values.length == 1 ? with.template operator()<1>()
                                              : with.template operator()<2>();
}

template <class Stored, class Add>
HWY_INLINE bool for_each_batch(const stretch<Stored>& run, long_gaps gaps, Add add) {
  const index sweep = far_ways * gaps.period;
  // Streams gain nothing in L2, nor where whole cache lines are skipped.
  const index shortest = gaps.period * index{sizeof(Stored)} <= cpu_tuning::longest_step
                             ? cpu_tuning::shortest_sparse_stream
                             : std::numeric_limits<index>::max();
  return cut_run(run, gaps.period, shortest, sweep, sweep * half_chain * half_chain, add);
}

/// Calls `use` with the gaps of a pattern, unless it has no loop here.
template <class Stored, class Use, class F = if_else<half_precision<Stored>, float, Stored>>
HWY_INLINE bool with_gaps(step_pattern parts, Use use) {
  // A vector and its mask are two loads. Single halves are slow to widen.
  const index loads = std::is_same_v<F, float> ? 1 : parts.kept;
  const bool saves_loads = HWY_MAX_BYTES == 32 && !half_precision<Stored> && parts.kept <= 2 &&
                           2 * parts.period > lanes<F> * loads;
  if (parts.is_far_apart(sizeof(F)) || saves_loads)
    return parts.kept <= lanes<F> && use(long_gaps{parts});
  return use(gap_masks<F>(parts.period, parts.kept));
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
