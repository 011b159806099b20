// Where the results of a reduction go when they stay in their space: new arrays, or those given
// with `into`.
#pragma once

#include <sluice/ops/transfer.hpp>
#include <utility>

namespace sluice::detail {

template <class T, std::size_t Count>
using one_or_pair = std::conditional_t<Count == 1, T, std::pair<T, T>>;

template <class T, std::size_t Count>
one_or_pair<T, Count> as_one_or_pair(std::array<T, Count>&& values) {
  if constexpr (Count == 1) {
    return std::move(values[0]);
  } else {
    return {std::move(values[0]), std::move(values[1])};
  }
}

result<void> check_output_extents(std::string_view operation, index_span output, index_span wanted);
result<void> check_apart(std::string_view operation, const placed_layout& output,
                         const placed_layout& other, std::string_view what_other_is);

/// The inputs of a call, which its outputs must keep clear of.
template <class Space>
struct call_inputs {
  std::string_view operation;
  index_span extents;
  std::span<const reduce_operand<Space>> operands;
};

template <class Space>
result<void> check_outputs(const call_inputs<Space>& call, std::span<const raw_view<Space>> outputs,
                           index_span wanted) {
  for (const raw_view<Space>& output : outputs) {
    auto valid = check_output_extents(call.operation, output.shape.extents(), wanted);
    if (valid) valid = check_destination(call.operation, output.shape);
    const placed_layout place{output.shape, address_of(output.data), output.element_size()};
    for (const reduce_operand<Space>& input : call.operands) {
      if (!valid || !input.data) continue;
      const layout shape(call.extents, {input.strides, call.extents.size()});
      valid = check_apart(call.operation, place,
                          {shape, address_of(input.data), size_of(input.type)}, "the input");
    }
    if (const raw_view<Space>& first = outputs.front(); valid && &output != &first) {
      valid = check_apart(call.operation, place,
                          {first.shape, address_of(first.data), first.element_size()},
                          "the other output");
    }
    if (!valid) return valid;
  }
  return {};
}

/// The space that a call runs on.
template <class X, class Options>
space_t<X> space_for(const X& x, const Options& given) {
  if constexpr (has_into<Options>) {
    const auto& output = *detail::into_in(given).outputs[0];
    if constexpr (std::is_same_v<space_t<decltype(output)>, space_t<X>>)
      return given.space_or(output.space());
  }
  return given.space_or(space_of(x));
}

/// Count results with elements of type Value and this rank.
template <class Value, std::size_t Count, std::size_t Rank, class Space, class Options>
struct array_outputs {
  using made = array<Value, Rank, Space>;
  using result_type = result<one_or_pair<made, Count>>;

  /// Calls `write(outputs)`.
  template <class Write>
  static result_type deliver(const call_inputs<Space>& call, const Space& space, index_span extents,
                             const Options& /*given*/, Write write) {
    std::array<index, Rank> shape{};
    for (std::size_t axis = 0; axis != Rank; ++axis) shape[axis] = extents[axis];
    std::array<made, Count> arrays;
    std::array<raw_view<Space>, Count> outputs;
    for (std::size_t k = 0; k != Count; ++k) {
      auto memory = allocate(call.operation, space, extents, dtype_of<Value>, lifetime::array);
      if (!memory) return pass_on(memory);
      outputs[k] = {memory->data(), layout::dense(extents), dtype_of<Value>, space};
      arrays[k] = made(std::move(*memory), shape);
    }
    if (const result<void> written = write(outputs); !written) return pass_on(written);
    return as_one_or_pair(std::move(arrays));
  }

  /// What `deliver` would pass, without the memory.
  static result<std::array<raw_view<Space>, Count>> imagine(const call_inputs<Space>& /*call*/,
                                                            index_span extents,
                                                            const Options& /*given*/) {
    std::array<raw_view<Space>, Count> outputs;
    outputs.fill({{}, layout::dense(extents), dtype_of<Value>, {}});
    return outputs;
  }
};

template <class Value, std::size_t Count, std::size_t Rank, class Space, has_into Options>
struct array_outputs<Value, Count, Rank, Space, Options> {
  using result_type = result<void>;

  template <class Write>
  static result_type deliver(const call_inputs<Space>& call, const Space& /*space*/,
                             index_span extents, const Options& given, Write write) {
    return imagine(call, extents, given).and_then(write);
  }

  static result<std::array<raw_view<Space>, Count>> imagine(const call_inputs<Space>& call,
                                                            index_span extents,
                                                            const Options& given) {
    using view = typename Options::view_type;
    constexpr bool same_space = std::is_same_v<space_t<view>, Space>;
    constexpr bool enough = std::is_base_of_v<into_t<view, Count>, Options>;
    static_assert(
        same_space,
        "sluice::into needs an output in the input's space; move the result with sluice::copy");
    static_assert(dtype_of<element_t<view>> == dtype_of<Value>,
                  "sluice::into needs an output of the result's element type");
    static_assert(enough, "sluice::into takes two outputs for extrema, and one otherwise");
    std::array<raw_view<Space>, Count> outputs;
    if constexpr (same_space && enough) {
      for (std::size_t k = 0; k != Count; ++k)
        outputs[k] = to_raw(*detail::into_in(given).outputs[k]);
    }
    return check_outputs<Space>(call, outputs, extents).map([&] { return outputs; });
  }
};

}  // namespace sluice::detail
