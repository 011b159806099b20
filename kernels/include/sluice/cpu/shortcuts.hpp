// Reductions of so few elements that planning would be much of the cost.
// They start from the array's own type, so that a call is a few instructions and one jump to its
// kernel.
#pragma once

#include <sluice/expressions/promotion.hpp>
#include <sluice/reduce_primitive.hpp>
#include <sluice/reducers/values.hpp>

namespace sluice::detail {

/// What a shortcut can compute. The first four are the norms with p = 2, 1, 3 and inf.
enum class plain_rule : unsigned char {
  squares,
  magnitudes,
  cubes,
  largest,
  asum,
  sum_sq,
  sum,
  dot,
  mean,
  maximum,
  minimum,
  iamax,
  // These are only for lines.
  argmax,
  argmin,
  none
};

[[gnu::always_inline]] constexpr plain_rule rule_for(const reducer_choice& choice) noexcept {
  switch (choice.what) {
    case statistic::norm: break;
    case statistic::sum: return plain_rule::sum;
    case statistic::asum: return plain_rule::asum;
    case statistic::dot: return plain_rule::dot;
    case statistic::iamax: return plain_rule::iamax;
    case statistic::argmax: return plain_rule::argmax;
    case statistic::argmin: return plain_rule::argmin;
    case statistic::maximum: return plain_rule::maximum;
    case statistic::minimum: return plain_rule::minimum;
    case statistic::sum_sq: return plain_rule::sum_sq;
    case statistic::mean: return plain_rule::mean;
    default: return plain_rule::none;
  }
  if (choice.p == 2) [[likely]]
    return plain_rule::squares;
  if (choice.p == 1) return plain_rule::magnitudes;
  if (choice.p == 3) return plain_rule::cubes;
  return choice.p == __builtin_inf() ? plain_rule::largest : plain_rule::none;
}

/// An array in memory, or two that are laid out alike. The second is a factor of a dot product, and
/// for any other rule is subtracted.
template <class Element, std::size_t Rank>
struct plain_input {
  using element_type = Element;

  const Element* first = nullptr;  ///< null if the input has turned out to be neither
  const Element* second = nullptr;
  std::array<index, Rank> extents{};
  std::array<index, Rank> strides{};
};

template <class T>
concept has_shortcuts = element<T> && kind_of(dtype_of<T>) >= 2;

/// What the kernels take and give. g++ would return a std::complex by way of memory.
template <class T>
using plain_t =
    if_else<is_complex(dtype_of<T>), complex_pair<type_with<real_type_of(dtype_of<T>)>>, T>;

template <class F>
inline constexpr complex_pair<F> not_found<complex_pair<F>>{not_found<F>, 0};

/// A difference has an overload of its own.
template <class X>
  requires(!lazy<X> && addressable<const X> && has_shortcuts<element_t<X>> && rank_v<X> > 0)
[[gnu::always_inline]] inline auto plain_input_of(const X& x) {
  using found = plain_input<type_with<dtype_of<element_t<X>>>, rank_v<X>>;
  using pointer = decltype(found::first);
  if constexpr (valid_by_construction<X>) {
    return found{reinterpret_cast<pointer>(x.data()), nullptr, x.extents(), x.strides()};
  } else {
    const auto seen = checked_view({}, x);
    if (!seen) return found{};
    return found{reinterpret_cast<pointer>(seen->data()), nullptr, seen->extents(),
                 seen->strides()};
  }
}

template <class X, class Y>
  requires(rank_v<X> == rank_v<Y>)
[[gnu::always_inline]] inline auto plain_input_of(const two_operands<X, Y>& both)
    -> decltype(plain_input_of(both.y), plain_input_of(both.x)) {
  auto x = plain_input_of(both.x);
  const auto y = plain_input_of(both.y);
  index mismatch = y.first == nullptr ? 1 : 0;
  for (std::size_t axis = 0; axis != rank_v<X>; ++axis)
    mismatch |= (x.extents[axis] ^ y.extents[axis]) | (x.strides[axis] ^ y.strides[axis]);
  if (mismatch != 0) return {};
  x.second = y.first;
  return x;
}

template <class X>
inline constexpr dtype plain_type_of =
    dtype_of<typename decltype(plain_input_of(std::declval<const X&>()))::element_type>;

/// Halves have only a search.
template <class T, dtype Type>
concept is_plain_result = std::is_same_v<T, index> ||
                          (!is_half(Type) && (std::is_same_v<T, type_with<Type>> ||
                                              std::is_same_v<T, type_with<real_type_of(Type)>>));

template <class T, class X>
concept gives_plain_result =
    requires(const X& x) { plain_input_of(x); } && is_plain_result<T, plain_type_of<X>>;

/// The elements of `count` results, `length` for each, in logical order. Strides count elements.
template <class Element>
struct line_set {
  struct array {
    const Element* first = nullptr;
    index between_lines = 0;
    index along_line = 0;
  };

  array values;
  array second;  ///< if it has a `first`
  index count;
  index length;
  bool prefetches = false;  ///< whether they are part of an input too large for the cache
};

// These give not_found for another rule, size or layout. They may for data that needs rescaling.

template <class T, class Element>
T reduce_small_run(const Element* first, const Element* second, index count,
                   plain_rule rule) noexcept;
template <class T, class Element>
T reduce_small_view(const Element* first, const Element* second, index_span extents,
                    const index* strides, plain_rule rule) noexcept;
index search_small_view(const void* first, dtype type, index_span extents,
                        const index* strides) noexcept;

/// Writes consecutive results, unless they could overlap the lines. If it returns false, they are
/// still to be replaced.
template <class Element>
bool reduce_small_lines(const line_set<Element>& lines, void* out, plain_rule rule) noexcept;

template <class T, class Element, std::size_t Rank>
[[gnu::always_inline]] inline T reduce_small(const reducer_choice& choice,
                                             const plain_input<Element, Rank>& x) noexcept {
  constexpr bool searches = std::is_same_v<T, index>;
  const plain_rule rule = rule_for(choice);
  if (x.first == nullptr || rule > plain_rule::iamax) return not_found<T>;
  const auto* first = reinterpret_cast<const plain_t<Element>*>(x.first);
  const auto* second = reinterpret_cast<const plain_t<Element>*>(x.second);
  if constexpr (Rank == 1 && !searches) {
    if (x.strides[0] == 1) [[likely]]
      return std::bit_cast<T>(reduce_small_run<plain_t<T>>(first, second, x.extents[0], rule));
  }
  // Copies, so that the case above keeps its values in registers.
  const std::array<index, Rank> extents = x.extents;
  const std::array<index, Rank> strides = x.strides;
  if constexpr (searches) {
    if (rule != plain_rule::iamax || second != nullptr) return not_found<T>;
    const index found = search_small_view(first, dtype_of<Element>, extents, strides.data());
    return found != not_found<T> ? found + choice.origin : found;
  } else {
    return std::bit_cast<T>(
        reduce_small_view<plain_t<T>>(first, second, extents, strides.data(), rule));
  }
}

/// Anything that would be an error is left to the call's own checks.
template <class T, class Element>
[[gnu::always_inline]] inline bool reduce_small(const reducer_choice& choice,
                                                const plain_input<Element, 2>& x, index axis,
                                                const strided<T, 1, cpu>& out) noexcept {
  if (x.first == nullptr || axis < -2 || axis > 1 || choice.origin != 0) return false;
  const bool of_rows = axis % 2 != 0;
  const index count = of_rows ? x.extents[0] : x.extents[1];
  const index between = of_rows ? x.strides[0] : x.strides[1];
  const index along = of_rows ? x.strides[1] : x.strides[0];
  using plain = plain_t<Element>;
  return out.extent(0) == count && out.stride(0) == 1 &&
         reduce_small_lines<plain>({{reinterpret_cast<const plain*>(x.first), between, along},
                                    {reinterpret_cast<const plain*>(x.second), between, along},
                                    count,
                                    of_rows ? x.extents[1] : x.extents[0]},
                                   out.data(), rule_for(choice));
}

}  // namespace sluice::detail
