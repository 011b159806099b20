// A reducer as the CPU backend runs it. The backend walks, packs and shares out the work once for
// all reducers, and hands each one rectangles of consecutive values.
#pragma once

#include <cstring>
#include <new>
#include <sluice/reduce_primitive.hpp>
#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

/// Rows of consecutive values, of one array or of two. Strides count values.
struct block {
  std::array<const std::byte*, 2> data;
  std::array<index, 2> row_stride;
  dtype type;
  index rows;
  index columns;
  /// The logical index of the first value, and how it changes.
  index first_index;
  index row_weight;
  index column_weight;
  bool subtracts = false;    ///< whether a value is the first array's less the second's
  bool from_memory = false;  ///< whether it is part of an input too large for the cache
  /// If not 0, the rows are in four groups of equal height, which start this many rows apart. Only
  /// built-in reducers that are not heavy get such blocks, and only for their columns.
  index between_groups = 0;

  [[nodiscard]] block row(index r) const noexcept {
    block one = *this;
    one.rows = 1;
    one.first_index += r * row_weight;
    for (std::size_t i = 0; i != 2; ++i)
      one.data[i] += r * row_stride[i] * static_cast<index>(size_of(type));
    return one;
  }
};

/// Where the results of a line of states go.
struct result_sink {
  struct line {
    std::byte* first = nullptr;  ///< null if this result is not wanted
    index stride = 0;            ///< in bytes
    std::size_t size = 0;
  };

  std::array<line, 2> lines;
  index repeats;

  template <int Count>
  void put(index position, const outcomes<Count>& results) const noexcept {
    for (std::size_t k = 0; k != Count && lines[k].first != nullptr; ++k) {
      std::byte* to = lines[k].first + position * lines[k].stride;
      const outcome& bits = results.item[k];
      switch (lines[k].size) {  // sizes that the compiler knows need no call
        case 1: std::memcpy(to, &bits, 1); break;
        case 2: std::memcpy(to, &bits, 2); break;
        case 4: std::memcpy(to, &bits, 4); break;
        case 8: std::memcpy(to, &bits, 8); break;
        default: std::memcpy(to, &bits, 16);
      }
    }
  }
  template <class T>
  void put(index position, const T& value) const noexcept {
    std::memcpy(lines[0].first + position * lines[0].stride, &value, sizeof value);
  }
};

/// `states` points to consecutive states, one for each row or column.
class cpu_reducer {
 public:
  reducer_facts facts;
  dtype reads;  ///< the type of a block's values
  /// What blocks may be instead.
  bool reads_halves = false;
  bool reads_differences = false;
  bool reads_half_differences = false;
  bool only_tests_for_zero = false;  ///< so that it can take bools whose bytes are not 0 or 1

  virtual void reset(void* states, index count) const = 0;
  virtual void merge(void* states, const void* others, index count) const = 0;
  virtual void finish(const void* states, index count, const result_sink& to) const = 0;

  virtual void add_all(const block& values, void* state) const = 0;
  virtual void add_rows(const block& values, void* states) const = 0;
  /// For at most cpu_tuning's block_rows and block_columns.
  virtual void add_columns(const block& values, void* states) const = 0;

  /// For rows or columns that are all there is to their results. `states` is only room.
  virtual void finish_rows(const block& values, const result_sink& to) const = 0;
  virtual void finish_columns(const block& values, void* states, const result_sink& to) const {
    reset(states, values.columns);
    add_columns(values, states);
    finish(states, values.columns, to);
  }

 protected:
  cpu_reducer(const reducer_facts& known, dtype type) noexcept : facts(known), reads(type) {}
  ~cpu_reducer() = default;
};

/// What follows from a reducer's identity, merge and finish.
template <class Reducer>
class cpu_reducer_of : public cpu_reducer {
 public:
  using state = typename Reducer::state;

  cpu_reducer_of(const Reducer& chosen, const reducer_facts& known, dtype type)
      : cpu_reducer(known, type), reducer(chosen) {}

  void reset(void* states, index count) const final {
    for (index i = 0; i != count; ++i)
      ::new (static_cast<state*>(states) + i) state(reducer.identity());
  }
  void merge(void* states, const void* others, index count) const final {
    auto* into = static_cast<state*>(states);
    for (index i = 0; i != count; ++i)
      into[i] = reducer.merge(into[i], static_cast<const state*>(others)[i]);
  }
  void finish(const void* states, index count, const result_sink& to) const override {
    const result_sink sink = to;  // which no store of a result can change
    for (index i = 0; i != count; ++i)
      sink.put(i, reducer.finish(static_cast<const state*>(states)[i], sink.repeats));
  }

 protected:
  ~cpu_reducer_of() = default;

  Reducer reducer;
};

/// What follows from Kernel's `add_all` too.
template <class Kernel, class Reducer>
class cpu_kernel : public cpu_reducer_of<Reducer> {
 public:
  using cpu_reducer_of<Reducer>::cpu_reducer_of;

  void add_rows(const block& values, void* states) const final {
    for (index r = 0; r != values.rows; ++r)
      add_row(values, r, static_cast<typename Reducer::state*>(states)[r]);
  }
  void finish_rows(const block& values, const result_sink& to) const override {
    for (index r = 0; r != values.rows; ++r) {
      auto one = this->reducer.identity();
      add_row(values, r, one);
      to.put(r, this->reducer.finish(one, to.repeats));
    }
  }

 protected:
  ~cpu_kernel() = default;

 private:
  void add_row(const block& values, index r, typename Reducer::state& into) const {
    static_cast<const Kernel*>(this)->Kernel::add_all(values.rows == 1 ? values : values.row(r),
                                                      &into);
  }
};

}  // namespace sluice::detail
