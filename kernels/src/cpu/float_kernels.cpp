// The kernels of the counts, products, extremes and indices of floating-point and complex elements.
#include "cpu/kernels.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/float_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

const cpu_reducer* make_float_here(reducer_room& room, const reducer_recipe& recipe, dtype type) {
  return with_wide_value(type, [&]<class Value>(Value) {
    return with_exact_reducer<Value>(recipe, [&]<class Reducer>(const Reducer& reducer) {
      return room.hold<lane_kernel<Reducer>>(reducer);
    });
  });
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(make_float_here);

const cpu_reducer& make_float_reducer(reducer_room& room, const reducer_recipe& recipe,
                                      dtype type) {
  return *HWY_DYNAMIC_DISPATCH(make_float_here)(room, recipe, type);
}

}  // namespace sluice::detail
#endif
