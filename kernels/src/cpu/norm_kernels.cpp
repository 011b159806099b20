// The kernels of the 1-, 2-, 3- and inf-norms and of floating-point sums. Highway compiles this
// once for each instruction set, and chooses one when the program runs.
#include <limits>

#include "cpu/kernels.hpp"
#include "cpu/streams.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/norm_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/cutting-inl.hpp"
#include "cpu/power_columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

template <class Reducer>
constexpr bool reads_halves = std::is_same_v<typename Reducer::value_type, float>;

template <class Reducer>
constexpr bool sums_squares =
    std::is_same_v<Reducer, sum_of_powers<typename Reducer::value_type, 2>>;

/// norm(a - b) is what solvers compute, and filling a tile first would take a third longer. Each
/// way of storing values takes long to compile, so complex values and halves have only the 2-norm.
template <class Reducer>
constexpr bool subtracts = sums_squares<Reducer> || !is_complex_value<typename Reducer::value_type>;
template <class Reducer>
constexpr bool subtracts_halves = sums_squares<Reducer> && reads_halves<Reducer>;

template <class Reducer, class Stored>
struct columns_of : column_loops<Reducer, Stored> {
  static bool finish_columns(const Reducer& reducer, const block& values, const result_sink& to) {
    return finish_short_columns<Stored>(reducer, values, to);
  }
};
template <class Value, int Degree, class Stored>
struct columns_of<sum_of_powers<Value, Degree>, Stored> : power_columns<Value, Degree, Stored> {};

template <class Reducer>
class norm_kernel final : public cpu_kernel<norm_kernel<Reducer>, Reducer> {
  using value = typename Reducer::value_type;
  using state = typename Reducer::state;
  using real = real_of<value>;
  static constexpr index batch_length = longest_batch<Reducer>;

 public:
  using cpu_kernel<norm_kernel, Reducer>::cpu_kernel;

  void add_all(const block& values, void* into) const override {
    with_stored(values, [&]<class Stored>() HWY_ATTR {
      add_block<value, Stored>(this->reducer, values, *static_cast<state*>(into));
    });
  }

  void finish_rows(const block& values, const result_sink& to) const override {
    if (values.columns <= batch_length && to.repeats == 1 &&
        with_stored(values,
                    [&]<class Stored>() HWY_ATTR { return finish_short_rows<Stored>(values, to); }))
      return;
    cpu_kernel<norm_kernel, Reducer>::finish_rows(values, to);
  }

  void add_columns(const block& values, void* states) const override {
    with_stored(values, [&]<class Stored>() HWY_ATTR {
      columns_of<Reducer, Stored>::add_columns(this->reducer, values, static_cast<state*>(states));
    });
  }

  void finish_columns(const block& values, void* states, const result_sink& to) const override {
    const bool finished = with_stored(values, [&]<class Stored>() HWY_ATTR {
      return columns_of<Reducer, Stored>::finish_columns(this->reducer, values, to);
    });
    if (!finished) cpu_reducer::finish_columns(values, states, to);
  }

 private:
  /// Calls `use` for the type that the block's values are stored as.
  template <class Use>
  static HWY_INLINE auto with_stored(const block& values, Use use) {
    if constexpr (subtracts<Reducer>) {
      if (values.subtracts) {
        return with_stored_type<real, subtracts_halves<Reducer>>(
            values.type, [&]<class Stored>()
                             HWY_ATTR { return use.template operator()<difference_of<Stored>>(); });
      }
    }
    return with_stored_type<real, reads_halves<Reducer>>(values.type, use);
  }

  /// Returns false, with results still to be replaced, if some row needs a state.
  template <class Stored>
  HWY_NOINLINE bool finish_short_rows(const block& values, result_sink to) const {
    constexpr index most = 256;
    const accumulator<Reducer> sink(this->reducer);
    HWY_ALIGN decltype(sink.part_of(batch<value, Stored>{})) found[most];
    for (index done = 0; done < values.rows; done += most) {
      const index count = std::min(most, values.rows - done);
      for (index r = 0; r != count; ++r)
        found[r] =
            sink.part_of(batch_of<value, Stored>(values).part(done + r, 0, 1, values.columns));
      if (!put_parts(this->reducer, +found, count, to)) return false;
      to.lines[0].first += count * to.lines[0].stride;
    }
    return true;
  }
};

const cpu_reducer* make_widening_here(reducer_room& room, const reducer_recipe& recipe,
                                      dtype type) {
  return with_wide_value(type, [&]<class Value>(Value) {
    return with_widening_reducer<Value>(recipe, [&]<class Reducer>(const Reducer& reducer) {
      if constexpr (heavy<Reducer>) {
        return make_real_power_reducer(room, recipe.p, reducer.form(), type);
      } else {
        cpu_reducer* made = room.hold<norm_kernel<Reducer>>(reducer);
        made->reads_halves = reads_halves<Reducer>;
        made->reads_differences = subtracts<Reducer>;
        made->reads_half_differences = subtracts_halves<Reducer>;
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
