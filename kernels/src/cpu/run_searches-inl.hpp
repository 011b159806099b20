// Rules stretches of values out of a search for a position, and finds the winner in the others.
#if defined(SLUICE_CPU_RUN_SEARCHES_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_RUN_SEARCHES_INL
#undef SLUICE_CPU_RUN_SEARCHES_INL
#else
#define SLUICE_CPU_RUN_SEARCHES_INL
#endif

#include "cpu/candidates-inl.hpp"
#include "cpu/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class Reducer, class Stored>
class run_searches {
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using state = typename Reducer::state;
  using run_type = grid<value, Stored>;

 public:
  static HWY_INLINE bool may_win(part key, const block& values, const state& against) {
    const auto earliest = [](index weight, index count) {
      return std::min<index>(0, weight * (count - 1));
    };
    const index first = values.first_index + earliest(values.row_weight, values.rows) +
                        earliest(values.column_weight, values.columns);
    return Reducer::beats({key, first}, against);
  }

  /// The best key of a search for the largest magnitude, if that is a finite floating-point one.
  static HWY_INLINE std::optional<part> key_of_largest(const Reducer& reducer, const run_type& run,
                                                       index rows, index count, bool in_step) {
    if constexpr (!is_word<value>) {
      using real = real_of<value>;
      if (reducer.seeks_largest_magnitude() && count >= lanes<real>) {
        const real largest = largest_sum_of_parts(
            batch<value, Stored>{reinterpret_cast<const Stored*>(run.first), rows, count,
                                 run.stride, nullptr, 0, in_step});
        if (largest < infinity<real>()) return reducer.term(as_value(largest));
      }
    }
    return {};
  }

  /// `best` has the run's best key, which `finder` has just found, and its earliest index.
  static HWY_INLINE void find(const Reducer& reducer, const candidates<Reducer, Stored>& finder,
                              state best, run_type run, index count, index weight, state& into) {
    const index step = std::abs(weight);
    if (best.key == into.key && step != 0 && into.index - best.index < count * step) {
      const index earlier = divide_up(into.index - best.index, step);
      if (weight < 0) run.move(0, count - earlier);
      count = earlier;
    }
    const index before = [&]() HWY_ATTR {
      if constexpr (!is_complex_value<value>) {
        if (const auto bits = finder.bits_of_best(reducer)) {
          using word = std::remove_cvref_t<decltype(bits->front())>;
          return words_before(reinterpret_cast<const word*>(run.first), count, *bits, weight < 0);
        }
      } else {
        // Sums of parts take less work than their keys.
        const auto sum = from_bits<real_of<value>>(best.key - 1);
        if (reducer.seeks_largest_magnitude() && sum < infinity<real_of<value>>() &&
            reducer.term(as_value(sum)) == best.key) {
          return values_before(run, count, weight < 0, [sum](value z) HWY_ATTR {
            return math::abs(z.re) + math::abs(z.im) == sum;
          });
        }
      }
      return values_before(run, count, weight < 0,
                           [=](value x) HWY_ATTR { return reducer.term(x) == best.key; });
    }();
    if (before != count) into = {best.key, best.index + before * step};
  }

 private:
  static HWY_INLINE value as_value(real_of<value> x) {
    if constexpr (is_complex_value<value>) {
      return {x, 0};
    } else {
      return x;
    }
  }

  /// As words_before, for the first value that `matches`.
  template <class Matches>
  static HWY_NOINLINE index values_before(run_type run, index count, bool backwards,
                                          Matches matches) {
    constexpr index stretch = 4 * run_type::line_length;
    index done = 0;
    for (; done + stretch < count; done += stretch) {
      const index start = backwards ? count - done - stretch : done;
      part found = 0;
#pragma omp simd reduction(| : found)
      for (index i = 0; i < stretch; ++i) found |= mask_if<part>(matches(run.at(0, start + i)));
      if (found != 0) break;
    }
    while (done != count && !matches(run.at(0, backwards ? count - 1 - done : done))) ++done;
    return done;
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
