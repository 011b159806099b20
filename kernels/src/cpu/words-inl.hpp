// Loops over elements as the integers that their bits are.
#if defined(SLUICE_CPU_WORDS_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_WORDS_INL
#undef SLUICE_CPU_WORDS_INL
#else
#define SLUICE_CPU_WORDS_INL
#endif

#include "cpu/batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// How many words come before the first that is one of two; all, if none is. Going backwards, they
/// are counted from the last.
template <class Word>
HWY_NOINLINE index words_before(const Word* first, index count, std::array<Word, 2> wanted,
                                bool backwards) {
  constexpr index width = lanes<Word>;
  const tag<Word> d;
  const auto matches = [&, a = splat(wanted[0]), b = splat(wanted[1])](index place) HWY_ATTR {
    const vec<Word> x = in_register(hn::LoadU(d, first + place));
    return hn::Or(x == a, x == b);
  };
  const auto start_of = [=](index done, index length) {
    return backwards ? count - done - length : done;
  };
  index done = 0;
  for (; done + 2 * width <= count; done += 2 * width) {
    const index place = start_of(done, 2 * width);
    if (!hn::AllFalse(d, hn::Or(matches(place), matches(place + width)))) break;
  }
  for (; count >= width && done < count; done += width) {
    done = std::min(done, count - width);
    const index lane = hn::FindFirstTrue(d, matches(start_of(done, width)));
    if (lane < 0) continue;
    if (!backwards) return done + lane;
    break;
  }
  for (; done < count; ++done) {
    const Word x = first[start_of(done, 1)];
    if (x == wanted[0] || x == wanted[1]) break;
  }
  return done;
}

/// The sum of what `term` makes of the bytes of Rows rows, which are read side by side. Each has a
/// whole number of vectors.
template <index Rows, class Term>
HWY_INLINE u32 sum_of_bytes(const std::uint8_t* first, index stride, index count, Term term) {
  auto sums = hn::Zero(tag<std::uint64_t>{});
  HWY_UNROLL(2)
  for (index done = 0; done != count; done += lanes<std::uint8_t>) {
    HWY_UNROLL(4)
    for (index r = 0; r != Rows; ++r)
      sums = sums + hn::SumsOf8(term(hn::LoadU(tag<std::uint8_t>{}, first + r * stride + done)));
  }
  return static_cast<u32>(hn::GetLane(hn::SumOfLanes(tag<std::uint64_t>{}, sums)));
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
