// The kernels for a norm, a sum or an extreme of a run that is one chunk, or of a small block. A
// run is folded as the norms' kernels would.
#include "cpu/rule_tables.hpp"
#include "cpu/small_view.hpp"
#include "cpu/streams.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/cutting-inl.hpp"
#include "cpu/ranking_rules-inl.hpp"
#include "cpu/rule_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// `total` is the sum of the terms, or the largest.
template <class Rule, class F>
HWY_INLINE bool is_trusted(F total) {
  if constexpr (requires { Rule::degree; }) {
    using reducer = sum_of_powers<F, Rule::degree>;
    // One comparison of the bits finds all that is too small, too large or NaN.
    const auto lowest = to_bits(reducer::lowest_trusted);
    return to_bits(total) - lowest <= to_bits(reducer::highest_trusted) - lowest;
  }
  return true;
}

template <class F>
struct mean_rule : sum_rule<F> {
  static constexpr bool divides = true;
};

template <class Rule, class F>
HWY_INLINE F result_from(F total, [[maybe_unused]] index count) {
  if constexpr (requires { Rule::root; }) return root_of<Rule::root>(total);
  if constexpr (requires { Rule::divides; }) return total / static_cast<F>(count);
  return total;
}

template <class Value, class Stored, class F>
HWY_INLINE batch<Value, Stored> rows_at(const F* first, const F* second, index rows, index columns,
                                        index stride) {
  return {reinterpret_cast<const Stored*>(first),  rows,  columns, stride,
          reinterpret_cast<const Stored*>(second), stride};
}

/// With a state, and cut as for_each_stream_set would.
template <class Rule, class Stored, class F, class T = typename Rule::result>
HWY_NOINLINE T reduce_chunk(const F* first, const F* second, index count) noexcept {
  constexpr index streams = streams_for<Stored>;
  if (count < 1 || count > cpu_tuning::smallest_chunk) return not_found<T>;
  auto reducer = reducer_of(Rule{});
  if constexpr (requires { Rule::divides; }) reducer.divisor = static_cast<double>(count);
  using value = typename decltype(reducer)::value_type;
  constexpr index sweep = sweep_length<decltype(reducer)>;
  const index share = is_stream(count / streams, sizeof(T)) ? count / streams / sweep * sweep : 0;
  auto state = reducer.identity();
  auto values = rows_at<value, Stored>(first, second, streams, share, share);
  if (share != 0) add_in_step(reducer, values, state);
  if (streams * share != count)
    add_in_order(reducer, values.part(streams, 0, 1, count - streams * share), state);
  return result_of<T>(reducer, state);
}

template <class Rule, class Stored, class F, class T = typename Rule::result>
HWY_NOINLINE HWY_FLATTEN T reduce_batch(const F* first, const F* second, index parts) noexcept {
  const auto reducer = reducer_of(Rule{});
  using chosen = std::remove_const_t<decltype(reducer)>;
  using value = typename chosen::value_type;
  const index count = is_complex_value<value> ? parts >> 1 : parts;
  if (count >= 1 && count <= longest_batch<chosen>) {
    const auto total = std::bit_cast<T>(
        accumulator<chosen>(reducer).part_of(rows_at<value, Stored>(first, second, 1, count, 0)));
    if (HWY_LIKELY(is_trusted<Rule>(total))) return result_from<Rule>(total, count);
  }
  return reduce_chunk<Rule, Stored>(first, second, count);
}

#if HWY_TARGET != HWY_SCALAR
/// The planned way needs no keys, which is quicker for a longer run. It also takes NaN.
template <class F, bool Smallest>
F find_extreme(const F* first, const F* /*second*/, index count) noexcept {
  using rule = extreme_rule<F, Smallest>;
  if (count < 1 || count > cpu_tuning::longest_keyed_run * lanes<F>) return not_found<F>;
  const vec<F> keys = fold<4>(
      batch<F>{first, 1, count, 0}, rule::padding, rule::start(),
      [](vec<F> best, vec<F> x) HWY_ATTR { return rule::step(best, x, splat_word<F>(0)); },
      [](vec<F> a, vec<F> b) HWY_ATTR { return rule::join(a, b); });
  const word_tag<F> d;
  const words<F> best = hn::MaxOfLanes(d, rule::measure(keys));
  if (!hn::AllFalse(d, best > words_of<F>(splat(rule::highest)))) return not_found<F>;
  return hn::GetLane(rule::results(hn::BitCast(tag<F>{}, best)));
}
#endif

/// The lanes that are not tame. It uses no floating-point arithmetic.
template <class F>
HWY_INLINE auto outliers_in(vec<F> x) {
  const hn::RebindToUnsigned<tag<F>> d;
  const auto doubled = [&](F bound) HWY_ATTR { return 2 * to_bits(bound); };
  const auto size = hn::BitCast(d, x) + hn::BitCast(d, x);  // which drops the sign
  const auto above_lowest = size - hn::Set(d, doubled(lowest_tame));
  return hn::AndNot(size == hn::Zero(d),
                    above_lowest > hn::Set(d, doubled(highest_tame) - doubled(lowest_tame)));
}

/// `load_from(first)` gives the values of one vector of an array.
template <class Stored, class F, class Load>
HWY_INLINE bool are_tame(const F* first, const F* second, Load load_from) {
  auto outliers = outliers_in<F>(load_from(first));
  if constexpr (is_paired<Stored>) outliers = hn::Or(outliers, outliers_in<F>(load_from(second)));
  return hn::AllFalse(hn::RebindToUnsigned<tag<F>>{}, outliers);
}

/// For a run of one to two vectors.
template <class Stored, class F>
HWY_INLINE bool are_ends_tame(const F* first, const F* second, index count) {
  const auto from = [](index i)
                        HWY_ATTR { return [i](const F* x) HWY_ATTR { return load<F>(x, i); }; };
  return count >= lanes<F> && count <= 2 * lanes<F> && are_tame<Stored>(first, second, from(0)) &&
         are_tame<Stored>(first, second, from(count - lanes<F>));
}

struct of_run {
  using layout = run_layout;

  template <class F>
  static constexpr void enter_more(rule_table<layout, F>& table) {
    using enum plain_rule;
    const auto kernels = [&](plain_rule rule) -> auto& {
      return table[static_cast<std::size_t>(rule)];
    };
    using unrooted = power_rule<F, 2, false>;
    kernels(sum_sq) = {reduce<unrooted, F>, reduce<unrooted, difference_of<F>>};
    kernels(dot)[1] = reduce<sum_rule<F>, product_of<F>>;
    kernels(mean)[0] = reduce<mean_rule<F>, F>;
#if HWY_TARGET != HWY_SCALAR
    kernels(maximum)[0] = find_extreme<F, false>;
    kernels(minimum)[0] = find_extreme<F, true>;
#endif
  }

  template <class Rule, class Stored, class F = typename Rule::real,
            class T = typename Rule::result>
  static T reduce(const F* first, const F* second, index count) noexcept {
    if constexpr (has_masked_loads<F, const F*>) {
      const auto masked = [&](const F* x)
                              HWY_ATTR { return load_lanes(x, 0, first_lanes<F>(count), F{0}); };
      if (count >= 1 && count <= lanes<F> && HWY_LIKELY(are_tame<Stored>(first, second, masked))) {
        const auto row = rows_at<F, Stored>(first, second, 1, count, 0).row(0);
        const vec<F> all = load_lanes(row, 0, first_lanes<F>(count), F{0});
        const T total = Rule::across_lanes(Rule::first(all, splat_word<F>(0)));
        if (HWY_LIKELY(is_trusted<Rule>(total))) return result_from<Rule>(total, count);
      }
    } else if (are_ends_tame<Stored>(first, second, count)) {
      const auto row = rows_at<F, Stored>(first, second, 1, count, 0).row(0);
      // Unlike `first`, a step cannot be fused with the join, which would change the bits.
      const auto part = [](vec<F> x)
                            HWY_ATTR { return Rule::step(Rule::start(), x, splat_word<F>(0)); };
      const T total = Rule::across_lanes(Rule::join(
          part(load<F>(row, 0)), part(load_rest<F>(row, count, count - lanes<F>, F{0}))));
      if (HWY_LIKELY(is_trusted<Rule>(total))) return result_from<Rule>(total, count);
    }
    if (count <= layout::longest_screened && !are_ends_tame<Stored>(first, second, count) &&
        traps_are_on())
      return not_found<T>;
    return reduce_batch<Rule, Stored>(first, second, count);
  }
};

struct of_block {
  using layout = block_layout;

  /// Goes down a plane for each vector's worth of columns.
  template <class Rule, class Stored, class F = typename Rule::real,
            class T = typename Rule::result>
  static HWY_FLATTEN T reduce(const F* first, const F* second, const small_view& view) noexcept {
    const index columns = view.columns;
    const index chain = view.rows / 4 + view.planes * divide_up(columns, lanes<F>);
    const index shortest = has_masked_loads<F, const F*> ? lanes<F> / 4 : lanes<F>;
    if (columns < shortest || chain > cpu_tuning::chain_length) return not_found<T>;
    batch<F, Stored> plane = rows_at<F, Stored>(first, second, view.rows, columns, view.row_stride);
    vec<F> all = Rule::start();
    const auto go_down = [&](auto load_from)
                             HWY_ATTR { all = Rule::join(all, fold_down<Rule>(plane, load_from)); };
    for (index left = view.planes;;) {
      index column = 0;
      for (; column + lanes<F> <= columns; column += lanes<F>)
        go_down([&](auto row) HWY_ATTR { return load<F>(row, column); });
      if (column != columns)
        go_down([&](auto row)
                    HWY_ATTR { return load_rest<F>(row, columns, columns - column, F{0}); });
      if (--left == 0) break;
      plane.move(view.plane_stride);
    }
    const T total = Rule::across_lanes(all);
    return is_trusted<Rule>(total) ? result_from<Rule>(total, view.size()) : not_found<T>;
  }
};

const rule_tables<run_layout>* run_tables() { return &tables_of<of_run>; }
const rule_tables<block_layout>* block_tables() { return &tables_of<of_block>; }

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(run_tables);
HWY_EXPORT(block_tables);

const rule_tables<run_layout>* find_tables(run_layout /*layout*/) noexcept {
  return HWY_DYNAMIC_DISPATCH(run_tables)();
}
const rule_tables<block_layout>* find_tables(block_layout /*layout*/) noexcept {
  return HWY_DYNAMIC_DISPATCH(block_tables)();
}

}  // namespace sluice::detail
#endif
