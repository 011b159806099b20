// The values that the loops of real powers take at a time.
#if defined(SLUICE_CPU_REAL_POWER_BATCH_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_REAL_POWER_BATCH_INL
#undef SLUICE_CPU_REAL_POWER_BATCH_INL
#else
#define SLUICE_CPU_REAL_POWER_BATCH_INL
#endif

#include "cpu/simd/memory-inl.hpp"
#include "cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// Rows of consecutive values. Lengths and strides count values.
template <class Value, class F = real_of<Value>>
struct batch {
  static constexpr index parts = value_traits<Value>::parts;

  const F* data;
  index rows;
  index columns;
  index row_stride;

  static HWY_INLINE batch of(const block& values) {
    return {reinterpret_cast<const F*>(values.data[0]), values.rows, values.columns,
            values.row_stride[0]};
  }

  [[nodiscard]] HWY_INLINE const F* row(index r) const { return data + r * row_stride * parts; }

  /// From this row and column on.
  [[nodiscard]] HWY_INLINE batch part(index r, index c, index height, index width) const {
    return {row(r) + c * parts, height, width, row_stride};
  }

  /// Calls `use` with each vector of each row. The last of a row is filled up with `padding`.
  template <class Use>
  HWY_INLINE void for_each_vector(F padding, Use use) const {
    for (index r = 0; r != rows; ++r) {
      index c = 0;
      for (; c + lanes<F> <= columns; c += lanes<F>) use(load<Value>(row(r), c));
      if (c != columns) use(load_at_most<Value>(row(r) + c * parts, columns - c, padding));
    }
  }

  /// Calls `use` with parts that have at most chain_length vectors.
  template <class Use>
  HWY_INLINE void for_each_chain(Use use) const {
    constexpr index longest = cpu_tuning::chain_length * lanes<F>;
    const index most =
        rows == 1 ? 1 : std::max<index>(1, cpu_tuning::chain_length / divide_up(columns, lanes<F>));
    for (index r = 0; r < rows; r += most) {
      for (index c = 0; c < columns; c += longest)
        use(part(r, c, std::min(most, rows - r), std::min(longest, columns - c)));
    }
  }
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
