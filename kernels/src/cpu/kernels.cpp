// Cuts a chunk into batches. Highway compiles this once for each instruction set, and chooses one
// when the program runs.
#include "cpu/kernels.hpp"

#include <limits>
#include <numbers>

#include "cpu/cursor.hpp"
#include "cpu/threads.hpp"
#include "widening.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/accumulate-inl.hpp"
#include "cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {
namespace {

/// Real powers spend their time on arithmetic, so widening halves into a tile costs them nothing.
template <class Reducer>
constexpr bool reads_halves = std::is_same_v<typename Reducer::value_type, float> &&
                              !std::is_same_v<Reducer, real_power<float>>;

template <class Reducer>
bool can_read_in_place(const reduce_input<cpu>& input) {
  const reduce_plan& plan = input.plan;
  const bool native =
      input.type == dtype::float32 || input.type == dtype::float64 || is_complex(input.type);
  if (!(native || reads_halves<Reducer>) || plan.run_stride() != 1) return false;
  if (plan.loops.rank == 1) return true;
  constexpr index shortest_row = lanes<typename Reducer::real>;
  const index plane = plan.run_length() * plan.loops.extent[plan.loops.rank - 2];
  return plan.run_length() >= shortest_row && plane >= cpu_tuning::smallest_plane;
}

template <class Reducer>
class chunk_reducer {
  using value = typename Reducer::value_type;
  using real = real_of<value>;
  static constexpr index parts = value_traits<value>::parts;
  static constexpr index sweep = index{accumulator<Reducer>::ways} * lanes<real>;
  static constexpr index batch_length = sweep * cpu_tuning::chain_length;

 public:
  static HWY_INLINE void run(const Reducer& reducer, const reduce_input<cpu>& input, index first,
                             index count, typename Reducer::state& state) {
    using half = std::conditional_t<reads_halves<Reducer>, float16, real>;
    using brain = std::conditional_t<reads_halves<Reducer>, bfloat16, real>;
    if (!can_read_in_place<Reducer>(input)) {
      packed(reducer, input, first, count, state);
    } else if (input.type == dtype::float16) {
      in_place<half>(reducer, input, first, count, state);
    } else if (input.type == dtype::bfloat16) {
      in_place<brain>(reducer, input, first, count, state);
    } else {
      in_place<real>(reducer, input, first, count, state);
    }
  }

 private:
  template <class Stored>
  static HWY_NOINLINE void in_place(const Reducer& reducer, const reduce_input<cpu>& input,
                                    index first, index count, typename Reducer::state& out) {
    const auto* data = reinterpret_cast<const Stored*>(input.data);
    const reduce_plan& plan = input.plan;
    accumulator<Reducer> sink(reducer);
    auto state = out;
    if (plan.loops.rank == 1) {
      data += (plan.walk.offset + first) * parts;
      for (index done = 0; done < count; done += batch_length) {
        sink.add(state, batch<value, Stored>{data + done * parts, 1,
                                             std::min(batch_length, count - done), 0});
      }
    } else {
      const index most_rows =
          std::max<index>(1, cpu_tuning::chain_length / divide_up(plan.run_length(), sweep));
      for (cursor<1> walk(plan.loops, &plan.walk, first, count); !walk.done();) {
        const auto [offset, rows, columns] = walk.next(batch_length, most_rows);
        sink.add(state,
                 batch<value, Stored>{data + offset[0] * parts, rows, columns, walk.row_stride()});
      }
    }
    out = state;
  }

  static HWY_NOINLINE void packed(const Reducer& reducer, const reduce_input<cpu>& input,
                                  index first, index count, typename Reducer::state& out) {
    constexpr index capacity =
        std::min(batch_length, cpu_tuning::tile_bytes / index{sizeof(value)});
    HWY_ALIGN real tile[capacity * parts];
    const packer<real> pack_run = packer_for<value>(input.type);
    const auto size = static_cast<index>(size_of(input.type));
    accumulator<Reducer> sink(reducer);
    auto state = out;
    for (cursor<1> walk(input.plan.loops, &input.plan.walk, first, count); !walk.done();) {
      index filled = 0;
      while (filled != capacity && !walk.done()) {
        auto [offset, runs, length] = walk.next(capacity - filled, capacity);
        index between = walk.row_stride();
        index within = walk.column_stride();
        // Order does not matter, so short rows are packed a column at a time.
        if (length < lanes<real> && length < runs) {
          std::swap(runs, length);
          std::swap(between, within);
        }
        for (index run = 0; run != runs; ++run, filled += length) {
          pack_run(input.data + (offset[0] + run * between) * size, within, length,
                   tile + filled * parts);
        }
      }
      sink.add(state, batch<value>{tile, 1, filled, 0});
    }
    out = state;
  }
};

void reduce_chunk_here(const reduce_input<cpu>& input, double p, index first, index count,
                       void* state) {
  with_norm_reducer(input.type, p, [=, &input]<class Reducer>(const Reducer& reducer) HWY_ATTR {
    chunk_reducer<Reducer>::run(reducer, input, first, count,
                                *static_cast<typename Reducer::state*>(state));
  });
}

bool reads_in_place_here(const reduce_input<cpu>& input, double p) {
  return with_norm_reducer(input.type, p, [&]<class Reducer>(const Reducer& /*reducer*/) {
    return can_read_in_place<Reducer>(input);
  });
}

const char* instruction_set_here() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::detail {

HWY_EXPORT(reduce_chunk_here);
HWY_EXPORT(reads_in_place_here);
HWY_EXPORT(instruction_set_here);

void reduce_chunk(const reduce_input<cpu>& input, double p, index first, index count, void* state) {
  HWY_DYNAMIC_DISPATCH(reduce_chunk_here)(input, p, first, count, state);
}

bool reads_in_place(const reduce_input<cpu>& input, double p) {
  return HWY_DYNAMIC_DISPATCH(reads_in_place_here)(input, p);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set_here)(); }

}  // namespace sluice::detail
#endif
