// The kernels that keep integers exact. 16-bit elements are widened to 32 on their way here.
#include "cpu/kernels.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/integer_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// A sum of bytes cannot wrap, so it gives the mean that their doubles would.
struct mean_of_bytes : integer_sum<unsigned char, summand::value> {
  double count;

  [[nodiscard]] outcomes<1> finish(state sum, i64 repeats) const {
    const auto exact = static_cast<double>(static_cast<i64>(sum));
    return outcome_of(exact / (count / static_cast<double>(repeats)));
  }
};

const cpu_reducer* make_integer_here(reducer_room& room, const reducer_recipe& recipe, dtype type) {
  const auto hold = [&]<class Reducer>(const Reducer& reducer) {
    cpu_reducer* held = room.hold<lane_kernel<Reducer>>(reducer);
    held->only_tests_for_zero = std::is_same_v<Reducer, count_nonzero<unsigned char>>;
    return held;
  };
  if (is_mean_of_bytes(recipe, type)) {
    return hold(mean_of_bytes{{signedness<unsigned char>(recipe.is_signed)},
                              static_cast<double>(recipe.count)});
  }
  if (size_of(type) == 8 || recipe.what == statistic::prod)
    return with_exact_reducer<u64>(recipe, hold);
  return size_of(type) == 1 ? with_exact_reducer<unsigned char>(recipe, hold)
                            : with_exact_reducer<u32>(recipe, hold);
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(make_integer_here);

const cpu_reducer& make_integer_reducer(reducer_room& room, const reducer_recipe& recipe,
                                        dtype type) {
  return *HWY_DYNAMIC_DISPATCH(make_integer_here)(room, recipe, type);
}

}  // namespace sluice::detail
#endif
