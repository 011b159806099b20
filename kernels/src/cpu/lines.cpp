// Chooses a rule and a loop for a set of lines, and sees that its sums needed no scale.
#include "cpu/lines.hpp"

#include <sluice/reducers/sum_of_powers.hpp>

#include "cpu/root.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/lines.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/line_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

bool reduce_lines_here(const reducer_choice& /*choice*/, const line_set& /*lines*/,
                       const result_sink::line& /*to*/) {
  return false;
}

#else

/// Lines as the rows or the columns of a matrix.
template <class F, class Stored>
struct shaped_lines {
  batch<F, Stored> values;
  line_shape shape;
  index count;
};

enum class verdict : std::uint8_t { safe, too_small, too_large };

/// Writes whole vectors of results to `out`.
template <class Rule, class F, class Stored>
HWY_NOINLINE verdict store_lines(const shaped_lines<F, Stored>& lines, typename Rule::result* out) {
  constexpr bool has_limits = requires { Rule::degree; };
  // Compared as words, a NaN is above infinity or below zero.
  words<F> lowest = words_of<F>(splat(F{1}));
  words<F> highest = lowest;
  auto emit = [&](index first, typename Rule::part done) HWY_ATTR {
    if constexpr (has_limits) {
      if constexpr (Rule::degree > 1) lowest = hn::Min(lowest, words_of<F>(done));
      highest = hn::Max(highest, words_of<F>(Rule::degree == 1 ? hn::Abs(done) : done));
    }
    Rule::store(done, out + first);
  };
  line_loops<Rule, Stored>::run(lines.shape, lines.values, emit);
  if constexpr (has_limits) {
    using reducer = sum_of_powers<F, Rule::degree>;
    const word_tag<F> d;
    if (!hn::AllFalse(d, highest > words_of<F>(splat(reducer::highest_trusted))))
      return verdict::too_large;
    if (!hn::AllFalse(d, lowest < words_of<F>(splat(reducer::lowest_trusted))))
      return verdict::too_small;
  }
  return verdict::safe;
}

/// Whether each line is all zeros, or has a term that is large enough to trust.
template <int Degree, class F, class Stored>
HWY_NOINLINE bool are_safe_or_zeros(const shaped_lines<F, Stored>& lines) {
  using reducer = sum_of_powers<F, Degree>;
  HWY_ALIGN F largest[cpu_tuning::block_columns];
  store_lines<largest_rule<F>>(lines, +largest);
  typename format<F>::bits doubtful = 0;
  for (index i = 0; i < lines.count; ++i) {
    doubtful |=
        (largest[i] == 0 ? 0U : 1U) & (reducer::is_safe(reducer::term(largest[i], 1)) ? 0U : 1U);
  }
  return doubtful == 0;
}

template <class Rule, class F, class Stored>
HWY_NOINLINE bool put_lines(const shaped_lines<F, Stored>& lines, const result_sink::line& to) {
  using result = typename Rule::result;
  if (to.size != sizeof(result)) return false;
  const index count = lines.count;
  const bool in_place = to.stride == index{sizeof(result)} && count >= lanes<F>;
  HWY_ALIGN result room[cpu_tuning::block_columns];
  result* out = in_place ? reinterpret_cast<result*>(to.first) : +room;
  const verdict sums = store_lines<Rule>(lines, out);
  if constexpr (requires { Rule::degree; }) {
    if (sums == verdict::too_large ||
        (sums == verdict::too_small && !are_safe_or_zeros<Rule::degree>(lines)))
      return false;
    if constexpr (Rule::degree == 3) {
      // A vector costs no more than one value.
      const index whole = std::max(count, lanes<F>);
      for (index i = 0; i < whole; ++i) out[i] = root_of<3>(out[i]);
    }
  }
  for (index i = 0; !in_place && i != count; ++i)
    std::memcpy(to.first + i * to.stride, room + i, sizeof(result));
  return true;
}

template <class F, class Stored>
HWY_INLINE bool put_chosen(const reducer_choice& choice, const shaped_lines<F, Stored>& lines,
                           const result_sink::line& to) {
  if (choice.what == statistic::norm) {
    if (choice.p == 2) return put_lines<power_rule<F, 2>>(lines, to);
    if (choice.p == 1) return put_lines<power_rule<F, 1>>(lines, to);
    if (choice.p == infinity<double>()) return put_lines<largest_rule<F>>(lines, to);
  }
  if constexpr (!is_difference<Stored>) {
    if (choice.what == statistic::norm && choice.p == 3)
      return put_lines<power_rule<F, 3>>(lines, to);
    if (choice.what == statistic::sum) return put_lines<sum_rule<F>>(lines, to);
    if (choice.what == statistic::iamax && choice.origin == 0)
      return put_lines<position_rule<F>>(lines, to);
  }
  return false;
}

/// The limits on lengths keep the chains of additions short.
template <class F, class Stored>
HWY_INLINE bool reduce_stored(const reducer_choice& choice, const line_set& all,
                              const result_sink::line& to) {
  using namespace cpu_tuning;
  constexpr index width = lanes<F>;
  const line_set::array& x = all.arrays[0];
  const line_set::array& y = all.arrays[is_difference<Stored> ? 1 : 0];
  const index length = all.length;
  const bool of_rows = x.along_line == 1 && y.along_line == 1;
  if (length < 1 || (!of_rows && (x.between_lines != 1 || y.between_lines != 1))) return false;
  const index x_stride = of_rows ? x.between_lines : x.along_line;
  const index y_stride = of_rows ? y.between_lines : y.along_line;
  const index across = of_rows ? length : all.count;
  const bool interleaved = across >= 2 && across <= 4 && x_stride == across && y_stride == across &&
                           (of_rows ? all.count : length) >= width;
  line_shape shape = line_shape::rows;
  if (of_rows && interleaved) {
    shape = line_shape::points;
  } else if (of_rows) {
    const index shortest = has_masked_loads<F, const F*> ? 1 : width;
    if (length < shortest || length > 2 * chain_length * width) return false;
  } else if (all.count >= width) {
    if (length > band_rows * chain_length || length * all.count > block_rows * block_columns)
      return false;
    shape = line_shape::columns;
  } else {
    if (!has_channel_loop<F> || !interleaved || length > chain_length * width) return false;
    shape = line_shape::channels;
  }

  // The last piece overlaps the one before, so as to have a vector's worth.
  for (index next = 0; next < all.count; next += block_columns) {
    const index first = std::max<index>(0, std::min(next, all.count - width));
    const index count = std::min(block_columns, all.count - first);
    const auto start = [&](const line_set::array& each) HWY_ATTR {
      return reinterpret_cast<const Stored*>(each.first) + first * each.between_lines;
    };
    const batch<F, Stored> values{
        start(x), of_rows ? count : length, of_rows ? length : count, x_stride, start(y), y_stride};
    if (!put_chosen(choice, shaped_lines<F, Stored>{values, shape, count},
                    {to.first + first * to.stride, to.stride, to.size}))
      return false;
  }
  return true;
}

bool reduce_lines_here(const reducer_choice& choice, const line_set& lines,
                       const result_sink::line& to) {
  const bool subtracts = lines.arrays[1].first != nullptr;
  if (lines.type == dtype::float32) {
    return subtracts ? reduce_stored<float, difference_of<float>>(choice, lines, to)
                     : reduce_stored<float, float>(choice, lines, to);
  }
  return subtracts ? reduce_stored<double, difference_of<double>>(choice, lines, to)
                   : reduce_stored<double, double>(choice, lines, to);
}

#endif

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(reduce_lines_here);

bool reduce_lines(const reducer_choice& choice, const line_set& lines,
                  const result_sink::line& to) {
  return HWY_DYNAMIC_DISPATCH(reduce_lines_here)(choice, lines, to);
}

}  // namespace sluice::detail
#endif
