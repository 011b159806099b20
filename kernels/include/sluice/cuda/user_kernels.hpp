// The library's kernels, instantiated for a user's reducer. sluice.hpp includes this under nvcc.
#pragma once

#include <functional>
#include <sluice/cuda/backend.hpp>
#include <sluice/cuda/launch_kernels.hpp>
#include <sluice/reducers/user.hpp>

namespace sluice::detail::gpu {

template <template <class> class Standard, class F>
inline constexpr bool is_instance = false;
template <template <class> class Standard, class T>
inline constexpr bool is_instance<Standard, Standard<T>> = true;

/// Calls a user's function from device code, so that one which has none is a compile error. The
/// standard operators have none, and are spelled out.
template <class F>
struct device_function {
  static_assert(
      !std::is_pointer_v<F>,
      "a function's address is of no use on a device; pass a function object or a lambda");
  F function;

  template <class A>
  SLUICE_DEVICE auto operator()(const A& a) const {
    return function(a);
  }

  template <class A>
  SLUICE_DEVICE auto operator()(const A& a, const A& b) const {
    if constexpr (is<std::plus>) {
      return a + b;
    } else if constexpr (is<std::multiplies>) {
      return a * b;
    } else if constexpr (is<std::logical_and>) {
      return a && b;
    } else if constexpr (is<std::logical_or>) {
      return a || b;
    } else if constexpr (is<std::bit_and>) {
      return a & b;
    } else if constexpr (is<std::bit_or>) {
      return a | b;
    } else if constexpr (is<std::bit_xor>) {
      return a ^ b;
    } else {
      return function(a, b);
    }
  }

 private:
  template <template <class> class Standard>
  static constexpr bool is = is_instance<Standard, F>;
};

/// The same for a reducer's members.
template <class Reducer>
struct device_reducer {
  using state = typename Reducer::state;
  Reducer own;

  [[nodiscard]] SLUICE_DEVICE state identity() const { return own.identity(); }
  template <class... Args>
  SLUICE_DEVICE void accumulate(state& s, const Args&... args) const {
    own.accumulate(s, args...);
  }
  [[nodiscard]] SLUICE_DEVICE state merge(const state& a, const state& b) const {
    return own.merge(a, b);
  }
  [[nodiscard]] SLUICE_DEVICE auto finish(const state& s) const { return own.finish(s); }
};

template <class Reducer>
device_reducer<Reducer> for_device(const Reducer& own) {
  return {own};
}
template <class Op, class Mapped, class Value, bool HasInit>
fold_reducer<device_function<Op>, Mapped, Value, HasInit> for_device(
    const fold_reducer<Op, Mapped, Value, HasInit>& own) {
  return {{own.op}, own.init};
}

/// Turns a loader's values back into what the user's functions take.
template <class Reducer>
struct on_arguments : Reducer {
  template <class Value>
  SLUICE_DEVICE void add(typename Reducer::state& s, const Value& x, i64 index) const {
    using argument = typename Reducer::argument;
    if constexpr (is_complex_value<Value>) {
      Reducer::add(s, __builtin_bit_cast(argument, x), index);
    } else {
      Reducer::add(s, static_cast<argument>(x), index);
    }
  }
};

template <class T>
auto exact_loader() {
  if constexpr (is_integer(dtype_of<T>)) {
    return integer_loader<u64>{sizeof(T), is_signed_integer(dtype_of<T>),
                               dtype_of<T> == dtype::boolean};
  } else if constexpr (half_precision<T>) {
    return half_loader<dtype_of<T> == dtype::bfloat16>{};
  } else {
    using real = std::conditional_t<alignment_of(dtype_of<T>) == 4, float, double>;
    return plain_loader<std::conditional_t<is_complex(dtype_of<T>), complex_pair<real>, real>>{};
  }
}

template <class Spec>
struct user_kernels {
  // A block keeps one state for each thread in shared memory, beside the narrow kernel's stage.
  static_assert(Spec::facts.state_size <= 96 && sizeof(typename Spec::result_type) <= 128,
                "on sluice::cuda a reducer's state has at most 96 bytes, and its result 128");

  static cuda_reducer adapt(const Spec& spec) { return {&spec, launch, Spec::facts}; }

  static int launch(const reduce_launch& work, const void* spec) {
    using given = decltype(Spec::reducer);
    const given& reducer = static_cast<const Spec*>(spec)->reducer;
    using mapped = user_reducer<typename given::argument, device_function<decltype(given::map)>,
                                decltype(gpu::for_device(reducer.own)), given::takes_index>;
    return launch_reduce(work, exact_loader<typename Spec::element>(),
                         on_arguments<mapped>{{{reducer.map}, gpu::for_device(reducer.own)}});
  }
};

}  // namespace sluice::detail::gpu
