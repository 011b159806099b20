// Finds the kernel for a reduction and an element type.
#include <sluice/cpu/small.hpp>

#include "cpu/kernel_table.hpp"
#include "cpu/tuning.hpp"
#include "host_state.hpp"

namespace sluice::detail {
namespace {

kernel_table filled_table() noexcept {
  kernel_table table;
  boost::mp11::mp_for_each<boost::mp11::mp_iota_c<SLUICE_KERNEL_PARTS>>(
      [&](auto part) { enter_kernels<part>(table); });
  return table;
}

}  // namespace

kernel_table& kernel_table::choose() noexcept {
  static kernel_table table = filled_table();
  chosen.store(&table, std::memory_order_release);
  return table;
}

void kernel_table::choose_again() noexcept { choose() = filled_table(); }

const cpu_reducer& make_reducer(reducer_room& room, const reducer_choice& choice, dtype type,
                                bool of_formula) {
  const dtype stored = of_formula ? carrier_of(type) : type;
  const auto make = [&]<class Value>(Value) {
    return kernel_table::current().find<Value>(choice.number).make(room, choice, type, stored);
  };
  if (!is_integer(type)) return *with_wide_value(type, make);
  const bool is_mean_of_bytes = choice.is<mean_reduction>() && size_of(stored) == 1;
  if (widens_integers(choice) && !is_mean_of_bytes) return *make(double{});
  // 16-bit integers are widened to 32 on their way.
  if (size_of(stored) == 1) return *make(static_cast<unsigned char>(0));
  return size_of(stored) == 8 ? *make(u64{}) : *make(u32{});
}

template <class Value, class F>
F reduce_one_batch(const void* first, const void* second, index count, unsigned reduction,
                   double parameter) noexcept {
  if (traps_are_on() || cpu_tuning::must_plan()) [[unlikely]]
    return not_found<F>;
  return kernel_table::current().find<Value>(reduction).run(first, second, count, reduction,
                                                            parameter);
}

#define SLUICE_ONE_BATCH_OF(Value)                                                           \
  template real_of<Value> reduce_one_batch<Value>(const void*, const void*, index, unsigned, \
                                                  double) noexcept;
SLUICE_ONE_BATCH_OF(float)
SLUICE_ONE_BATCH_OF(double)
SLUICE_ONE_BATCH_OF(complex_pair<float>)
SLUICE_ONE_BATCH_OF(complex_pair<double>)

}  // namespace sluice::detail
