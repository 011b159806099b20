// Turns the nodes of an expression into a formula and its operands. It is compiled once, whatever
// the expression.
#pragma once

#include <new>
#include <optional>
#include <sluice/ops/scalars.hpp>
#include <sluice/reduce_primitive.hpp>

namespace sluice::detail {

/// Room for up to Count items, of which few are used as a rule. None is initialised until it is
/// put.
template <class T, std::size_t Count>
  requires std::is_trivially_copyable_v<T>
class item_room {
 public:
  item_room() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted

  void put(std::size_t i, const T& item) noexcept { ::new (&items_[i]) T(item); }
  T& operator[](std::size_t i) noexcept { return items_[i]; }
  [[nodiscard]] std::span<T> first(std::size_t count) noexcept { return {items_, count}; }
  [[nodiscard]] std::span<const T> first(std::size_t count) const noexcept {
    return {items_, count};
  }

 private:
  union {
    T items_[Count];
  };
};

class formula_builder {
 public:
  /// What a node computes. Only the extents of `shape` mean anything.
  struct value {
    std::uint8_t step;
    dtype type;
    layout shape;
  };

  struct operand {
    layout shape;
    address place;
    dtype type;
    step_kind kind;
    const element_source* source;
  };

  explicit formula_builder(std::string_view operation) noexcept : operation_(operation) {}
  formula_builder(const formula_builder&) = delete;
  formula_builder& operator=(const formula_builder&) = delete;
  ~formula_builder() = default;

  [[nodiscard]] std::string_view operation() const noexcept { return operation_; }

  /// Only the first failure is kept. Building may go on after one.
  value fail(const error& failure, dtype type);

  value load(const layout& shape, address place, dtype type, const element_source* source);
  value scalar(const raw_value& in_carrier, dtype type);
  /// An integer type must hold it. Without `exactly`, a half is left as a float.
  value number(const exact_number& x, dtype type, bool exactly = false);
  /// The arguments have the types that the function takes, and are broadcast together.
  value call(function_id function, dtype type, std::span<const value> arguments);
  /// Without `exactly`, a half stays unrounded.
  value cast(value x, dtype type, bool exactly);

  /// These round neither side. Of a number and an array, one is an integer.
  value compare(function_id comparison, const value& a, const value& b);
  value compare(function_id comparison, const value& a, const exact_number& b);

  /// A scalar with these extents.
  value spread(value x, index_span extents);
  /// True where the last two indices are equal, in a matrix with these extents.
  value on_diagonal(index rows, index columns);

  /// How many operands there are so far.
  [[nodiscard]] std::size_t mark() const noexcept { return operand_count_; }
  /// Lays a vector, which is made of the operands from `mark` on, along the diagonal of a matrix.
  value along_diagonal(value vector, std::size_t mark, index_span matrix);

  /// Two values must have equal extents.
  void require_same_extents(const value& a, const value& b);
  void add_result(const value& x);
  /// The two results that one dot product is given. Multiplying them here could overflow.
  void add_factors(const value& x, const value& y);

  /// Broadcasts every operand to `extents`, or else to the results' own, and merges repeated ones.
  [[nodiscard]] result<void> finish(std::optional<index_span> extents = {});

  // These are for after `finish`.
  [[nodiscard]] index_span extents() const noexcept { return shape_.extents(); }
  [[nodiscard]] const formula& expression() const noexcept { return expression_; }
  [[nodiscard]] std::span<const operand> operands() const noexcept {
    return operands_.first(operand_count_);
  }

 private:
  value append(step next, const layout& shape);
  value add_operand(const operand& next);
  value refuse(errc code, std::string_view operation, std::initializer_list<text_piece> pieces,
               dtype type);
  void merge_operands();

  std::string_view operation_;
  std::optional<error> failure_;
  layout shape_;
  formula expression_;
  std::size_t operand_count_ = 0;
  std::size_t step_count_ = 0;
  std::size_t scalar_count_ = 0;
  std::size_t result_count_ = 0;
  item_room<operand, most_operands + 1> operands_;
  std::array<step, most_steps> steps_;
  item_room<raw_value, most_scalars> scalars_;
  std::array<formula::result, most_formula_results> results_;
};

/// Returns `use(operand_list)` for a builder that has finished.
template <class Space, class Use>
auto with_operands_of(const formula_builder& built, Use use) {
  item_room<reduce_operand<Space>, most_operands + 1> operands;
  std::size_t count = 0;
  for (const formula_builder::operand& each : built.operands()) {
    operands.put(count++, {handle_at<handle_t<Space, const std::byte>>(each.place), each.type,
                           each.shape.stride.data(), layout_family::strided, each.source,
                           each.kind == step_kind::position});
  }
  return use(operand_list<Space>{operands.first(count), &built.expression()});
}

}  // namespace sluice::detail
