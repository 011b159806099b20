// Divides the elements of a view by their norms.
#include <sluice/cpu/backend.hpp>

#include "cpu/driver/regions.hpp"
#include "cpu/driver/threads.hpp"

namespace sluice::detail {
namespace {

/// `by` has a divisor for each value, or with a stride of 0 one for all.
template <class Value>
void divide_run(const Value* in, const norm_divisor<real_of<Value>>* by, index by_stride,
                Value* out, index count) {
  if (by_stride == 0) {
    const auto one = *by;
    for (index i = 0; i < count; ++i) out[i] = one.divide(in[i]);
  } else {
    for (index i = 0; i < count; ++i) out[i] = by[i].divide(in[i]);
  }
}

// The plan's walks.
constexpr std::size_t dividend = 0;
constexpr std::size_t divisor = 1;
constexpr std::size_t written = 3;

/// Divides pieces of at most `capacity` elements.
template <class Value>
class divider {
  using F = real_of<Value>;
  static constexpr dtype type = dtype_of_value<Value>;

 public:
  static constexpr index capacity = cpu_tuning::tile_bytes / sizeof(Value);

  divider(const reduce_plan& plan, const raw_view<cpu>& destination,
          const raw_quotient<cpu>& quotient)
      : plan_(plan),
        destination_(destination),
        quotient_(quotient),
        pack_(packer_for(quotient.dividend.type, type)),
        pack_divisors_(packer_for(quotient.divisors.type, quotient.divisors.type)),
        narrow_(packer_for(type, destination.type)) {}

  void divide(const region& part) {
    pack_(patch_of(quotient_.dividend, dividend, part), bytes_of(tile_));
    const auto size = static_cast<index>(destination_.element_size());
    const loop_values& stride = plan_.walks[written].stride;
    const write_target to{destination_.data + part.offsets[written] * size, stride[part.row_loop],
                          stride[part.column_loop]};
    if (destination_.type == type && to.is_run(part.rows, part.columns)) {
      divide_tile(part, reinterpret_cast<Value*>(to.first));
      return;
    }
    divide_tile(part, tile_.data());
    store_values({bytes_of(tile_), part.rows, part.columns, part.columns, 1}, narrow_, to, size,
                 bytes_of(spare_));
  }

 private:
  static std::byte* bytes_of(auto& values) { return reinterpret_cast<std::byte*>(values.data()); }

  [[nodiscard]] patch patch_of(const raw_view<cpu>& x, std::size_t walk, const region& part) const {
    const loop_values& stride = plan_.walks[walk].stride;
    return {x.data + part.offsets[walk] * static_cast<index>(x.element_size()), part.rows,
            part.columns, stride[part.row_loop], stride[part.column_loop]};
  }

  /// The divisors of short rows are packed too, so that the tile is one run.
  void divide_tile(const region& part, Value* out) {
    const patch by = patch_of(quotient_.divisors, divisor, part);
    if (by.columns < cpu_tuning::fewest_columns ||
        (by.column_stride != 0 && by.column_stride != 1)) {
      pack_divisors_(by, bytes_of(spare_));
      divide_run(tile_.data(), spare_.data(), 1, out, by.rows * by.columns);
      return;
    }
    for (index r = 0; r != by.rows; ++r) {
      divide_run(tile_.data() + r * by.columns,
                 reinterpret_cast<const norm_divisor<F>*>(by.first) + r * by.row_stride,
                 by.column_stride, out + r * by.columns, by.columns);
    }
  }

  const reduce_plan& plan_;
  const raw_view<cpu>& destination_;
  const raw_quotient<cpu>& quotient_;
  packer pack_;
  packer pack_divisors_;
  packer narrow_;
  std::array<Value, capacity> tile_;
  std::array<norm_divisor<F>, capacity> spare_;
};

template <class Value>
void divide_chunk(const reduce_plan& plan, const raw_view<cpu>& destination,
                  const raw_quotient<cpu>& quotient, bool crosses, cursor next) {
  constexpr index capacity = divider<Value>::capacity;
  divider<Value> pieces(plan, destination, quotient);
  while (!next.done()) {
    const region whole = next.next_region(everything, everything);
    const index columns = std::min(whole.columns, crosses ? cpu_tuning::transpose_side : capacity);
    for_each_piece(
        plan, whole, capacity / columns, columns, [&](const region& part) { pieces.divide(part); },
        written + 1);
  }
}

}  // namespace

result<void> backend<cpu>::map(std::string_view operation, const raw_view<cpu>& destination,
                               const raw_quotient<cpu>& quotient) const {
  if (auto valid = check_threads(operation, space); !valid) return valid;
  const quiet_arithmetic quietly;
  reduce_plan plan = plan_write(destination, quotient);
  const bool crosses = plan.pair_crossing_loops();
  const auto kernel =
      with_wide_value(destination.type, []<class Value>(Value) { return &divide_chunk<Value>; });
  const index count = plan.loops.size();
  const index length = crosses ? chunk_of_squares(plan.run_length()) : cpu_tuning::smallest_chunk;
  const index chunks = divide_up(count, length);
  const int threads =
      threads_for(space, chunks, count, static_cast<index>(destination.element_size()));
  for_each_chunk(chunks, threads, [&](index chunk, int /*worker*/) {
    const index first = chunk * length;
    kernel(plan, destination, quotient, crosses,
           {plan.loops,
            {plan.walks.data(), plan.walks.size()},
            first,
            std::min(length, count - first)});
  });
  return {};
}

}  // namespace sluice::detail
