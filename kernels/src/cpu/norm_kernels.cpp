// The kernels of the norms and of floating-point sums. Highway compiles this once for each
// instruction set, and chooses one when the program runs.
#include <limits>
#include <numbers>

#include "cpu/kernels.hpp"
#include "cpu/tuning.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/norm_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/accumulate-inl.hpp"
#include "cpu/lanes-inl.hpp"
#include "cpu/power_columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// Real powers spend their time on arithmetic, so widening halves into a tile costs them nothing.
template <class Reducer>
constexpr bool reads_halves =
    std::is_same_v<typename Reducer::value_type, float> && !heavy<Reducer>;

/// norm(a - b) is what solvers compute, and filling a tile first would take a third longer.
template <class Reducer>
constexpr bool subtracts = !is_complex_value<typename Reducer::value_type> && !heavy<Reducer>;

template <class Reducer>
struct columns_of;
template <class Value, int Degree>
struct columns_of<sum_of_powers<Value, Degree>> : power_columns<Value, Degree> {};

template <class Reducer>
class norm_kernel final : public cpu_kernel<norm_kernel<Reducer>, Reducer> {
  using value = typename Reducer::value_type;
  using state = typename Reducer::state;
  using real = real_of<value>;
  static constexpr index parts = value_traits<value>::parts;
  static constexpr index per_sweep = index{accumulator<Reducer>::ways} * lanes<real>;
  static constexpr index batch_length = per_sweep * cpu_tuning::chain_length;

 public:
  using cpu_kernel<norm_kernel, Reducer>::cpu_kernel;

  void add_all(const block& values, void* into) const override {
    state& all = *static_cast<state*>(into);
    if (values.subtracts) {
      add_as<std::conditional_t<subtracts<Reducer>, difference_of<real>, real>>(values, all);
    } else if (values.type == dtype::float16) {
      add_as<std::conditional_t<reads_halves<Reducer>, float16, real>>(values, all);
    } else if (values.type == dtype::bfloat16) {
      add_as<std::conditional_t<reads_halves<Reducer>, bfloat16, real>>(values, all);
    } else {
      add_as<real>(values, all);
    }
  }

  void add_columns(const block& values, void* states) const override {
    if constexpr (lanewise<Reducer>) {
      column_loops<Reducer>::add_columns(this->reducer, values, static_cast<state*>(states));
    } else if constexpr (heavy<Reducer>) {
      const grid<value> typed(values);
      for (index c = 0; c != values.columns; ++c) {
        value column[cpu_tuning::block_rows];
        for (index r = 0; r != values.rows; ++r) column[r] = typed.at(r, c);
        add_as<real>({{reinterpret_cast<const std::byte*>(column)},
                      {},
                      values.type,
                      1,
                      values.rows,
                      0,
                      0,
                      0},
                     static_cast<state*>(states)[c]);
      }
    } else {
      columns_of<Reducer>::add(values, static_cast<state*>(states));
    }
  }

  void finish_columns(const block& values, void* states, const result_sink& to) const override {
    if constexpr (!lanewise<Reducer> && !heavy<Reducer>) {
      if (columns_of<Reducer>::finish(values, this->reducer.form, to)) return;
    }
    cpu_reducer::finish_columns(values, states, to);
  }

 private:
  template <class Stored>
  static const Stored* address_in(const block& values, std::size_t array, index r, index c) {
    return reinterpret_cast<const Stored*>(values.data[array]) +
           (r * values.row_stride[array] + c) * parts;
  }

  template <class Stored>
  HWY_NOINLINE void add_as(const block& values, state& into) const {
    const index columns = values.columns;

    const index most_rows =
        values.rows == 1
            ? 1
            : std::max<index>(1, cpu_tuning::chain_length / divide_up(columns, per_sweep));
    accumulator<Reducer> sink(this->reducer);
    state all = into;
    for (index r = 0; r < values.rows; r += most_rows) {
      for (index done = 0; done < columns; done += batch_length) {
        batch<value, Stored> part{address_in<Stored>(values, 0, r, done),
                                  std::min(most_rows, values.rows - r),
                                  std::min(batch_length, columns - done), values.row_stride[0]};
        if constexpr (is_difference<Stored>) {
          part.subtrahend = address_in<Stored>(values, 1, r, done);
          part.subtrahend_stride = values.row_stride[1];
        }
        sink.add(all, part);
      }
    }
    into = all;
  }
};

const cpu_reducer* make_widening_here(reducer_room& room, const reducer_recipe& recipe,
                                      dtype type) {
  return with_wide_value(type, [&]<class Value>(Value) {
    return with_widening_reducer<Value>(recipe, [&]<class Reducer>(const Reducer& reducer) {
      if constexpr (requires { reducer.divisor; }) {
        return room.hold<lane_kernel<Reducer>>(reducer);
      } else {
        cpu_reducer* made = room.hold<norm_kernel<Reducer>>(reducer);
        made->reads_half_rows = reads_halves<Reducer>;
        made->reads_differences = subtracts<Reducer>;
        return made;
      }
    });
  });
}

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(make_widening_here);

const cpu_reducer& make_widening_reducer(reducer_room& room, const reducer_recipe& recipe,
                                         dtype type) {
  return *HWY_DYNAMIC_DISPATCH(make_widening_here)(room, recipe, type);
}

}  // namespace sluice::detail
#endif
