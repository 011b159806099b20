// The loops of a user's reducer on the CPU. They are compiled in the user's file, by any compiler.
#pragma once

#include <sluice/cpu/reducer.hpp>

namespace sluice::detail {

/// Spec has the `element` type, and a `reducer` that is a user_reducer.
template <class Spec, class Reducer = decltype(Spec::reducer)>
class user_cpu_reducer final : public cpu_kernel<Reducer> {
  using state = typename Reducer::state;
  using argument = typename Reducer::argument;
  static_assert(alignof(state) <= 64,
                "a reducer's state must not be aligned to more than 64 bytes");

 public:
  explicit user_cpu_reducer(const Spec& spec) : cpu_kernel<Reducer>(spec.reducer, own_traits) {}

  void add_all(const block& values, void* into) const override {
    for (index p = 0; p != values.planes; ++p)
      add_plane(values.plane(p), *static_cast<state*>(into));
  }

  void add_columns(const block& values, void* states) const override {
    for (index r = 0; r != values.rows; ++r) {
      for (index c = 0; c != values.columns; ++c) add(static_cast<state*>(states)[c], values, r, c);
    }
  }

 private:
  static constexpr cpu_reducer_traits own_traits{Spec::facts, dtype_of<argument>};
  static constexpr index ways = 4;
  static constexpr index chain = 64;
  static constexpr std::size_t small_state = 64;

  /// Short chains in independent states keep sums accurate, and the processor busy.
  void add_plane(const block& values, state& all) const {
    const Reducer& own = this->reducer;
    for (index r = 0; r != values.rows; ++r) {
      index c = 0;
      if (sizeof(state) <= small_state && values.columns >= 4 * ways) {
        state row = own.identity();
        while (c + ways <= values.columns) {
          const index end = c + std::min(chain, (values.columns - c) / ways) * ways;
          state way[ways] = {own.identity(), own.identity(), own.identity(), own.identity()};
          for (; c != end; c += ways) {
            add(way[0], values, r, c);
            add(way[1], values, r, c + 1);
            add(way[2], values, r, c + 2);
            add(way[3], values, r, c + 3);
          }
          row = own.merge(row, own.merge(own.merge(way[0], way[1]), own.merge(way[2], way[3])));
        }
        all = own.merge(all, row);
      }
      for (; c != values.columns; ++c) add(all, values, r, c);
    }
  }

  void add(state& s, const block& values, index r, index c) const {
    argument x;
    std::memcpy(&x, values.data[0] + (r * values.row_stride[0] + c) * index{sizeof x}, sizeof x);
    this->reducer.add(s, x, values.first_index + r * values.row_weight + c * values.column_weight);
  }
};

}  // namespace sluice::detail
