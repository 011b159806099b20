// Divides the elements of a view by their norms.
#include <sluice/cpu/backend.hpp>

#include "cpu/cursor.hpp"
#include "cpu/kernels.hpp"
#include "cpu/threads.hpp"
#include "reduce_plan.hpp"

namespace sluice::detail {
namespace {

template <class Value, class Stored>
void divide_run(const Value* in, const norm_divisor<real_of<Value>>* by, index by_stride,
                Stored* out, index out_stride, index count) {
  if (by_stride == 0 && out_stride == 1) {
    const auto one = *by;
    for (index i = 0; i < count; ++i) out[i] = one.divide(in[i]);
  } else if (by_stride == 1 && out_stride == 1) {
    for (index i = 0; i < count; ++i) out[i] = by[i].divide(in[i]);
  } else {
    for (index i = 0; i < count; ++i) out[i * out_stride] = by[i * by_stride].divide(in[i]);
  }
}

// The plan's walks.
constexpr std::size_t dividend = 0;
constexpr std::size_t divisor = 1;
constexpr std::size_t written = 3;

template <class Value, class Stored = Value>
void divide_chunk(const reduce_plan& plan, std::byte* destination,
                  const raw_quotient<cpu>& quotient, index first, index count) {
  constexpr index capacity = cpu_tuning::tile_bytes / sizeof(Value);
  std::array<Value, capacity> tile;
  const raw_view<cpu>& x = quotient.dividend;
  const packer pack = packer_for(x.type, dtype_of_value<Value>);
  const auto* divisors =
      reinterpret_cast<const norm_divisor<real_of<Value>>*>(quotient.divisors.data);
  for (cursor walk(plan.loops, {plan.walks.data(), plan.walks.size()}, first, count);
       !walk.done();) {
    const auto [rows, columns] = walk.next(capacity, capacity);
    const index* offset = walk.offsets();
    pack({x.data + offset[dividend] * static_cast<index>(x.element_size()), rows, columns,
          walk.row_stride(dividend), walk.column_stride(dividend)},
         reinterpret_cast<std::byte*>(tile.data()));
    for (index r = 0; r != rows; ++r) {
      divide_run(
          tile.data() + r * columns, divisors + offset[divisor] + r * walk.row_stride(divisor),
          walk.column_stride(divisor),
          reinterpret_cast<Stored*>(destination) + offset[written] + r * walk.row_stride(written),
          walk.column_stride(written), columns);
    }
  }
}

}  // namespace

result<void> backend<cpu>::map(std::string_view operation, const raw_view<cpu>& destination,
                               const raw_quotient<cpu>& quotient) const {
  if (auto valid = check_threads(operation, space); !valid) return valid;
  const reduce_plan plan = plan_write(destination, quotient);
  const auto kernel = destination.type == dtype::float16 ? divide_chunk<float, float16>
                      : destination.type == dtype::bfloat16
                          ? divide_chunk<float, bfloat16>
                          : with_wide_value(destination.type, []<class Value>(Value) {
                              return &divide_chunk<Value>;
                            });
  const index count = plan.loops.size();
  const index chunks = divide_up(count, cpu_tuning::smallest_chunk);
  const int threads =
      threads_for(space, chunks, count, static_cast<index>(destination.element_size()));
  for_each_chunk(chunks, threads, [&](index chunk, int /*worker*/) {
    const index first = chunk * cpu_tuning::smallest_chunk;
    kernel(plan, destination.data, quotient, first,
           std::min(cpu_tuning::smallest_chunk, count - first));
  });
  return {};
}

}  // namespace sluice::detail
