// Chooses a loop for a set of lines, and sees that its sums needed no scale.
#include "cpu/rule_tables.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/lines.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/line_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

template <class T>
bool decline(const line_set<T>& /*lines*/, void* /*out*/) noexcept {
  return false;
}

template <class T>
constexpr auto declining_table = [] {
  rule_table<lines_layout, T> table{};
  table.fill({decline<T>, decline<T>});
  return table;
}();

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

template <class T>
constexpr auto lines_table = declining_table<T>;

#else

template <class Rule, class Stored>
bool are_safe_or_zeros(const lines_of<Rule>& lines) noexcept;

/// Whether square roots take longer than all else. Sorting lanes takes as long as those of floats.
template <class Rule>
constexpr bool waits_for_roots(line_shape shape) {
  using enum line_shape;
  if (!requires { requires Rule::root == 2; }) return false;
  if (sizeof(typename Rule::real) == sizeof(float))
    return shape == short_columns && !is_complex_value<typename Rule::value>;
  return shape == short_columns || shape == points || shape == many_points;
}

/// The results of the shortest lines are much of the traffic, and a store waits for its cache line.
template <class F, class Result>
HWY_INLINE void prefetch_results(const Result* out) {
  for (std::size_t byte = 0; byte < lanes<F> * sizeof(Result); byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(out) + cpu_tuning::prefetch_bytes / 2 + byte,
                       1);
}

template <class Rule, class Stored, line_shape Shape, class F = typename Rule::real>
HWY_NOINLINE bool store_as(const lines_of<Rule>& lines, typename Rule::result* out) noexcept {
  constexpr bool has_limits = requires { Rule::highest; };
  // Compared as words, a NaN is above infinity or below zero.
  words<F> lowest = words_of<F>(splat(F{1}));
  words<F> highest = lowest;
  const bool prefetches = lines.prefetches;
  auto emit = [&](index first, typename Rule::part done) HWY_ATTR {
    if constexpr (has_limits) {
      if constexpr (Rule::lowest > 0) lowest = hn::Min(lowest, Rule::measure(done));
      highest = hn::Max(highest, Rule::measure(done));
    }
    if (Shape == line_shape::many_points || (Shape == line_shape::short_columns && prefetches))
      prefetch_results<F>(out + first);
    if constexpr (Shape == line_shape::few_rows || Shape == line_shape::planes ||
                  Shape == line_shape::channels) {
      Rule::store_first(done, lines.count, out);
    } else if constexpr (waits_for_roots<Rule>(Shape)) {
      hn::StoreU(many_square_roots<F>(done, first / lanes<F>), tag<F>{}, out + first);
    } else {
      Rule::store(done, out + first);
    }
  };
  line_loops<Rule, Stored>::template run<Shape>(lines, emit);
  if constexpr (has_limits) {
    const word_tag<F> d;
    if (!hn::AllFalse(d, highest > words_of<F>(splat(Rule::highest)))) return false;
    if constexpr (Rule::lowest > 0) {
      if (!hn::AllFalse(d, lowest < words_of<F>(splat(Rule::lowest))))
        return are_safe_or_zeros<Rule, Stored>(lines);
    }
  }
  return true;
}

/// The limits on lengths keep the chains of additions short.
template <class Rule, class Stored, class F = typename Rule::real>
bool put_lines(const lines_of<Rule>& lines, void* to) noexcept {
  using namespace cpu_tuning;
  using enum line_shape;
  constexpr index width = lanes<F>;
  auto* out = static_cast<typename Rule::result*>(to);
  const auto& x = lines.values;
  const auto& y = is_paired<Stored> ? lines.second : lines.values;
  const index count = lines.count;
  const index length = lines.length;
  if (length < 1) return false;
  if (x.along_line == 1 && y.along_line == 1) {
    if (length >= 2 && length <= 4 && x.between_lines == length && y.between_lines == length &&
        count >= width) {
      return lines.prefetches ? store_as<Rule, Stored, many_points>(lines, out)
                              : store_as<Rule, Stored, points>(lines, out);
    }
    const index shortest = has_masked_loads<typename Rule::value, const F*> ? 1 : width;
    if (length < shortest || length > longest_row<Rule>) return false;
    if constexpr (width >= 4) {
      if ((count == 2 || count == 3) && length <= row_stretch<Rule>)
        return store_as<Rule, Stored, planes>(lines, out);
    }
    if (count < width) return store_as<Rule, Stored, few_rows>(lines, out);
    if (length <= short_row<F>) return store_as<Rule, Stored, short_rows>(lines, out);
    // A search is limited by its comparisons, and those of several rows overlap.
    if constexpr (!is_search<Rule>) {
      if (!lines.prefetches && length <= row_stretch<Rule>)
        return store_as<Rule, Stored, rows>(lines, out);
    }
    return store_as<Rule, Stored, many_rows>(lines, out);
  }
  if (x.between_lines != 1 || y.between_lines != 1) return false;
  if (count >= width) {
    if (length == 2 || length == 3) return store_as<Rule, Stored, short_columns>(lines, out);
    if (length <= 4 * chain_length && length * count <= small_block)
      return store_as<Rule, Stored, few_columns>(lines, out);
    if (length <= band_rows * chain_length && length * count <= block_rows * block_columns)
      return store_as<Rule, Stored, columns>(lines, out);
  }
  if constexpr (has_channel_loop<F>) {
    if (count >= 2 && count <= 4 && x.along_line == count && y.along_line == count &&
        length >= width &&
        length <= std::min(shortest_folded, width * chain_length * chain_length / 2))
      return store_as<Rule, Stored, channels>(lines, out);
  }
  return false;
}

/// Whether each line is all zeros, or has a term that is large enough to trust.
template <class Rule, class Stored>
HWY_NOINLINE bool are_safe_or_zeros(const lines_of<Rule>& lines) noexcept {
  using F = typename Rule::real;
  using reducer = typename Rule::reducer;
  HWY_ALIGN F largest[cpu_tuning::block_columns];
  put_lines<largest_rule<typename Rule::value>, Stored>(lines, +largest);
  typename format<F>::bits doubtful = 0;
  for (index i = 0; i < lines.count; ++i) {
    doubtful |=
        (largest[i] == 0 ? 0U : 1U) & (reducer::is_safe(reducer::term(largest[i], 1)) ? 0U : 1U);
  }
  return doubtful == 0;
}

bool put_packed_sums(const line_set<complex_pair<float>>& lines, void* out) noexcept {
  return put_lines<packed_sum_rule, double>(reinterpret_cast<const line_set<double>&>(lines), out);
}

template <class T, class F = real_of<T>>
constexpr auto lines_table = [] {
  using enum plain_rule;
  auto table = declining_table<T>;
  const auto kernel = [&](plain_rule rule, bool has_second = false) -> auto& {
    return table[static_cast<std::size_t>(rule)][has_second ? 1 : 0];
  };
  kernel(squares) = put_lines<power_rule<T, 2>, F>;
  kernel(squares, true) = put_lines<power_rule<T, 2>, difference_of<F>>;
  kernel(magnitudes) = put_lines<power_rule<T, 1>, F>;
  kernel(iamax) = put_lines<position_rule<by_magnitude<T>>, F>;
  if constexpr (is_complex_value<T>) {
    kernel(largest) = put_lines<largest_square_rule<F>, F>;
    if constexpr (std::is_same_v<F, float>) {
      kernel(sum) = put_packed_sums;
    } else {
      kernel(sum) = put_lines<complex_sum_rule<F>, F>;
    }
  } else {
    kernel(magnitudes, true) = put_lines<power_rule<F, 1>, difference_of<F>>;
    kernel(asum) = kernel(magnitudes);
    kernel(asum, true) = kernel(magnitudes, true);
    kernel(cubes) = put_lines<power_rule<F, 3>, F>;
    kernel(largest) = put_lines<largest_rule<F>, F>;
    kernel(largest, true) = put_lines<largest_rule<F>, difference_of<F>>;
    kernel(sum) = put_lines<sum_rule<F>, F>;
    kernel(dot, true) = put_lines<sum_rule<F>, product_of<F>>;
    kernel(argmax) = put_lines<position_rule<by_value<F, false, true>>, F>;
    kernel(argmin) = put_lines<position_rule<by_value<F, true, true>>, F>;
    kernel(maximum) = put_lines<extreme_rule<F, false>, F>;
    kernel(minimum) = put_lines<extreme_rule<F, true>, F>;
    kernel(sum_sq) = put_lines<power_rule<F, 2, false>, F>;
    kernel(sum_sq, true) = put_lines<power_rule<F, 2, false>, difference_of<F>>;
  }
  return table;
}();

#endif

const rule_tables<lines_layout>* lines_tables() {
  static constexpr rule_tables<lines_layout> all{lines_table<float>, lines_table<double>,
                                                 lines_table<complex_pair<float>>,
                                                 lines_table<complex_pair<double>>};
  return &all;
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(lines_tables);

const rule_tables<lines_layout>* find_tables(lines_layout /*layout*/) noexcept {
  return HWY_DYNAMIC_DISPATCH(lines_tables)();
}

}  // namespace sluice::detail
#endif
