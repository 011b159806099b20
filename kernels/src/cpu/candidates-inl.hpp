// The extremes of real values, for the reducers that compare them. Whatever is sought, by value or
// by magnitude, and any NaN, is among the values whose bits are the highest or the lowest as signed
// or as unsigned integers. Finding those needs no keys.
#if defined(SLUICE_CPU_CANDIDATES_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_CANDIDATES_INL
#undef SLUICE_CPU_CANDIDATES_INL
#else
#define SLUICE_CPU_CANDIDATES_INL
#endif

#include <cmath>
#include <optional>

#include "cpu/extremes-inl.hpp"
#include "cpu/grid-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Each bound costs a comparison for every vector. Two are enough for floating-point values, but
/// which two depends on whether their signs are mixed, so that is guessed from the batch before.
template <class Reducer, class Stored>
class candidates {
  using value = typename Reducer::value_type;
  using part = typename Reducer::part;
  using word = hwy::UnsignedFromSize<std::min(sizeof(Stored), sizeof(u64))>;
  using run_type = grid<value, Stored>;

 public:
  template <index Rows>
  HWY_INLINE part best_of(const Reducer& reducer, const run_type& run, index count) {
    if constexpr (is_word<value>) {
      return best_among(reducer, bounds_of<wanted::all, Rows>(run, count));
    } else {
      if constexpr (needs_index<Reducer>) {
        if (reducer.seeks_largest_magnitude()) return largest_magnitude<Rows>(reducer, run, count);
        if (reducer.by_magnitude())
          return best_among(reducer, bounds_of<wanted::all, Rows>(run, count));
      }
      // A wrong guess shows in its bounds, and then the other two are found.
      for (bool is_sure = false;; is_sure = true, has_one_sign_ = !has_one_sign_) {
        if (has_one_sign_) {
          const bounds found = bounds_of<wanted::unsigned_ends, Rows>(run, count);
          if (is_sure || (found.highest ^ found.lowest) < top_bit<word>)
            return best_among(reducer, found.highest, found.lowest);
        } else {
          const bounds found = bounds_of<wanted::highest_two, Rows>(run, count);
          if (is_sure || found.highest != found.highest_signed)
            return best_among(reducer, found.highest, found.highest_signed);
        }
      }
    }
  }

  /// The bits that the elements with the last best key may have, unless that is a NaN's.
  [[nodiscard]] HWY_INLINE std::optional<std::array<word, 2>> bits_of_best(
      const Reducer& reducer) const {
    if constexpr (!is_word<value>) {
      if (std::isnan(value_of(best_))) return {};
    }
    const auto negated = static_cast<word>(is_word<value> ? 0 - best_ : best_ ^ top_bit<word>);
    return {{best_, term_of(reducer, negated) == term_of(reducer, best_) ? negated : best_}};
  }

 private:
  enum class wanted : std::uint8_t { highest_two, unsigned_ends, all };

  struct bounds {
    word highest;
    word lowest;
    word highest_signed;
    word lowest_signed;
  };

  template <index Rows>
  HWY_INLINE part largest_magnitude(const Reducer& reducer, const run_type& run, index count) {
    // The compiler may have no maximum of 64-bit integers to vectorise with.
    if constexpr (std::is_same_v<value, double>) {
      best_ = to_bits(
          largest_part_of(batch<double>{run.first, Rows, count, run.stride, nullptr, 0, Rows > 1}));
      return term_of(reducer, best_);
    } else {
      const bounds found = bounds_of<wanted::highest_two, Rows>(run, count);
      return best_among(reducer, found.highest, found.highest_signed);
    }
  }

  /// Those that are not wanted are left as the first value.
  template <wanted Wanted, index Rows>
  static HWY_INLINE bounds bounds_of(const run_type& run, index count) {
    using signed_word = std::make_signed_t<word>;
    const auto* bits = reinterpret_cast<const word*>(run.first);
    word highest = bits[0];
    word lowest = bits[0];
    auto highest_signed = static_cast<signed_word>(bits[0]);
    auto lowest_signed = static_cast<signed_word>(bits[0]);
    const auto take = [&](word x) HWY_ATTR {
      highest = math::max(highest, x);
      if constexpr (Wanted != wanted::highest_two) lowest = math::min(lowest, x);
      if constexpr (Wanted != wanted::unsigned_ends)
        highest_signed = math::max(highest_signed, static_cast<signed_word>(x));
      if constexpr (Wanted == wanted::all)
        lowest_signed = math::min(lowest_signed, static_cast<signed_word>(x));
    };
    if constexpr (Rows == 1) {
      HWY_UNROLL(4)
      for (index i = 0; i < count; ++i) take(bits[i]);
    } else {
      for (index i = 0; i < count; ++i) {
        for (index r = 0; r != Rows; ++r) take(bits[r * run.stride + i]);
      }
    }
    return {highest, lowest, static_cast<word>(highest_signed), static_cast<word>(lowest_signed)};
  }

  static HWY_INLINE value value_of(word bits) { return std::bit_cast<Stored>(bits); }
  static HWY_INLINE part term_of(const Reducer& reducer, word bits) {
    return reducer.term(value_of(bits));
  }

  HWY_INLINE part best_among(const Reducer& reducer, word first,
                             std::same_as<word> auto... others) {
    part all = term_of(reducer, first);
    best_ = first;
    for (const word other : {others...}) {
      const part term = term_of(reducer, other);
      if constexpr (needs_index<Reducer>) best_ = term > all ? other : best_;
      all = Reducer::join(all, term);
    }
    return all;
  }
  HWY_INLINE part best_among(const Reducer& reducer, const bounds& all) {
    return best_among(reducer, all.highest, all.highest_signed, all.lowest, all.lowest_signed);
  }

  bool has_one_sign_ = false;
  word best_ = 0;  ///< kept only for a search
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
