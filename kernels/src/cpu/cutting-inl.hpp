// Cuts rows of any length into batches, and adds those to a state.
#if defined(SLUICE_CPU_CUTTING_INL) == defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_CUTTING_INL
#undef SLUICE_CPU_CUTTING_INL
#else
#define SLUICE_CPU_CUTTING_INL
#endif

#include "cpu/accumulate-inl.hpp"
#include "cpu/streams.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

template <class Value, class Stored = real_of<Value>>
HWY_INLINE batch<Value, Stored> batch_of(const block& values) {
  return {reinterpret_cast<const Stored*>(values.data[0]),
          values.rows,
          values.columns,
          values.row_stride[0],
          reinterpret_cast<const Stored*>(values.data[1]),
          values.row_stride[1]};
}

template <class Stored>
inline constexpr index streams_for = cpu_tuning::streams_of(is_paired<Stored>);

/// Each row is a stream, and holds whole sweeps.
template <class Reducer, class Value, class Stored>
HWY_NOINLINE void add_in_step(const Reducer& reducer, const batch<Value, Stored>& streams,
                              typename Reducer::state& into) {
  constexpr index width = longest_batch<Reducer> / streams_for<Stored>;
  accumulator<Reducer> sink(reducer);
  auto state = into;
  batch<Value, Stored> next = streams.part(0, 0, streams_for<Stored>, width);
  next.in_step = true;
  for (index left = streams.columns; left > 0; left -= width, next.move(width)) {
    next.columns = std::min(width, left);
    sink.add(state, next);
  }
  into = state;
}

template <class Reducer, class Value, class Stored>
HWY_INLINE void add_batches(accumulator<Reducer>& sink, const batch<Value, Stored>& all,
                            typename Reducer::state& state) {
  constexpr index width = longest_batch<Reducer>;
  const index most_rows = all.rows == 1 ? 1 : rows_in_batch<Reducer>(all.columns);
  for (index r = 0; r < all.rows; r += most_rows) {
    for (index c = 0; c < all.columns; c += width) {
      sink.add(state,
               all.part(r, c, std::min(most_rows, all.rows - r), std::min(width, all.columns - c)));
    }
  }
}

template <class Reducer, class Value, class Stored>
HWY_NOINLINE void add_in_order(const Reducer& reducer, const batch<Value, Stored>& all,
                               typename Reducer::state& into) {
  accumulator<Reducer> sink(reducer);
  auto state = into;
  add_batches(sink, all, state);
  into = state;
}

template <class Value, class Stored, class Reducer>
HWY_NOINLINE void add_block(const Reducer& reducer, const block& values,
                            typename Reducer::state& into) {
  for_each_stream_set<streams_for<Stored>>(
      values, sweep_length<Reducer>, [&](const block& part, bool in_step) HWY_ATTR {
        const auto typed = batch_of<Value, Stored>(part);
        in_step ? add_in_step(reducer, typed, into) : add_in_order(reducer, typed, into);
      });
}

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
