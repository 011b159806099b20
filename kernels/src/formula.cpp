#include <algorithm>
#include <sluice/ops/check.hpp>
#include <sluice/ops/eval.hpp>

namespace sluice::detail {
namespace {

/// NumPy's rule. Returns false if the two do not broadcast.
bool widen_to_hold(layout& all, const layout& x) {
  if (all.rank == 0 || std::ranges::equal(all.extents(), x.extents())) {
    if (all.rank == 0) all = x;
    return true;
  }
  layout both = all.rank >= x.rank ? all : x;
  const layout& shorter = all.rank >= x.rank ? x : all;
  for (std::size_t axis = 0; axis != shorter.rank; ++axis) {
    index& extent = both.extent[both.rank - shorter.rank + axis];
    if (extent == 1) extent = shorter.extent[axis];
    if (shorter.extent[axis] != 1 && shorter.extent[axis] != extent) return false;
  }
  all = both;
  return true;
}

bool is_narrow(dtype type) { return carrier_of(type) != type; }

bool names_operand(const step& each) { return each.kind <= step_kind::position; }

bool same_elements(const formula_builder::operand& a, const formula_builder::operand& b) {
  return a.kind == b.kind && a.type == b.type && a.source == b.source &&
         a.place.region == b.place.region && a.place.byte == b.place.byte &&
         a.shape.stride == b.shape.stride;
}

}  // namespace

std::shared_ptr<const array_extras> share(array_extras extras) noexcept {
  try {
    return std::make_shared<const array_extras>(std::move(extras));
  } catch (const std::bad_alloc&) {
    static const array_extras failed{out_of_host_memory("expression").value(), {}, {}};
    return {std::shared_ptr<void>(), &failed};
  }
}

using value = formula_builder::value;

value formula_builder::fail(const error& failure, dtype type) {
  if (!failure_) failure_ = failure;
  return {0, type, {}};
}

value formula_builder::refuse(errc code, std::string_view operation,
                              std::initializer_list<text_piece> pieces, dtype type) {
  return fail(detail::fail(code, operation, pieces).value(), type);
}

value formula_builder::append(step next, const layout& shape) {
  if (step_count_ == most_steps) {
    return refuse(errc::too_large, operation_,
                  {"the expression has more than ", most_steps, " steps; eval part of it first"},
                  next.type);
  }
  steps_[step_count_] = next;
  return {static_cast<std::uint8_t>(step_count_++), next.type, shape};
}

value formula_builder::add_operand(const operand& next) {
  operands_.put(operand_count_, next);
  return append({next.kind, next.type, {}, 0, {static_cast<std::uint8_t>(operand_count_++)}},
                next.shape);
}

value formula_builder::load(const layout& shape, address place, dtype type,
                            const element_source* source) {
  return add_operand({shape, place, type,
                      shape.rank == 0 && source == nullptr ? step_kind::uniform : step_kind::load,
                      source});
}

value formula_builder::scalar(const raw_value& in_carrier, dtype type) {
  if (scalar_count_ == most_scalars) {
    return refuse(
        errc::too_large, operation_,
        {"the expression has more than ", most_scalars, " scalars; eval part of it first"}, type);
  }
  scalars_.put(scalar_count_, in_carrier);
  return append({step_kind::scalar, type, {}, 0, {static_cast<std::uint8_t>(scalar_count_++)}}, {});
}

value formula_builder::number(const exact_number& x, dtype type, bool exactly) {
  if (type == dtype::boolean) return scalar(raw_value_of(x != exact_number{}), type);
  const bool is_kept_wide = is_half(type) && !exactly;
  const auto held = to_element(operation_, x, is_kept_wide ? dtype::float32 : type);
  if (!held) return fail(held.error(), type);
  if (is_kept_wide || !is_narrow(type)) return scalar(*held, type);
  if (is_integer(type)) return scalar(*to_element(operation_, x, carrier_of(type)), type);
  const auto bits = std::bit_cast<std::array<std::uint16_t, 8>>(held->bytes)[0];
  return scalar(raw_value_of(type == dtype::float16 ? widen_float16(bits) : widen_bfloat16(bits)),
                type);
}

value formula_builder::call(function_id function, dtype type, std::span<const value> arguments) {
  step next{step_kind::call, type, function, 0, {}};
  layout shape;
  for (const value& argument : arguments) {
    next.from[next.arity++] = argument.step;
    if (widen_to_hold(shape, argument.shape)) continue;
    return refuse(
        errc::shape_mismatch, operation_,
        {"extents ", shape.extents(), " and ", argument.shape.extents(),
         " do not broadcast; counted from the last axis, each pair must be equal or have a 1"},
        type);
  }
  const value computed = append(next, shape);
  return is_narrow(type) && is_integer(type)
             ? append({step_kind::wrap, type, {}, 1, {computed.step}}, shape)
             : computed;
}

value formula_builder::cast(value x, dtype type, bool exactly) {
  const dtype from = std::exchange(x.type, type);
  if (carrier_of(from) != carrier_of(type)) {
    const bool rounds_twice = is_half(type) && size_of(from) >= 4;
    x = append({rounds_twice ? step_kind::to_odd : step_kind::convert, type, {}, 1, {x.step}},
               x.shape);
  }
  if (!is_narrow(type) || (is_half(type) ? !exactly : from == type)) return x;
  const bool saturates = is_integer(type) && !is_integer(from);
  return append({saturates ? step_kind::saturate : step_kind::wrap, type, {}, 1, {x.step}},
                x.shape);
}

value formula_builder::spread(value x, index_span extents) {
  if (const auto valid = check_extents("constant", extents, 1); !valid)
    return fail(valid.error(), x.type);
  x.shape = layout(extents, extents);
  return x;
}

value formula_builder::on_diagonal(index rows, index columns) {
  const layout difference(std::array{rows, columns}, std::array<index, 2>{1, -1});
  const value offset = add_operand({difference, {}, dtype::int64, step_kind::position, nullptr});
  return call(function_id::equal, dtype::boolean, std::array{offset, scalar({}, dtype::int64)});
}

value formula_builder::along_diagonal(value vector, std::size_t mark, index_span matrix) {
  if (vector.shape.extent[0] != std::min(matrix[0], matrix[1])) {
    return refuse(
        errc::shape_mismatch, "add_diag",
        {"a matrix with extents ", matrix, " has a diagonal of ", std::min(matrix[0], matrix[1]),
         ", and the vector has extents ", vector.shape.extents(), "; pass that many, or a scalar"},
        vector.type);
  }
  // It follows the shorter axis, so that no element beyond its end is read.
  if (matrix[0] >= matrix[1]) return vector;
  for (std::size_t i = mark; i != operand_count_; ++i) {
    if (operands_[i].shape.rank == 1) operands_[i].shape.push_axis(1, 0);
  }
  vector.shape.push_axis(1, 0);
  return vector;
}

void formula_builder::require_same_extents(const value& a, const value& b) {
  if (const auto same = check_operand_extents(operation_, a.shape.extents(), b.shape.extents());
      !same)
    fail(same.error(), a.type);
}

void formula_builder::add_result(const value& x) {
  if (result_count_ != 0) require_same_extents({0, x.type, shape_}, x);
  shape_ = x.shape;
  const int part = result_count_ == 0 ? 0 : results_[result_count_ - 1].part + 1;
  results_[result_count_++] = {x.step, x.type, static_cast<std::uint8_t>(part)};
}

void formula_builder::add_factors(const value& x, const value& y) {
  add_result(x);
  add_result(y);
  --results_[result_count_ - 1].part;
}

void formula_builder::merge_operands() {
  const auto is_uniform = [](const operand& each) { return each.kind == step_kind::uniform; };
  // The loops need something to follow.
  if (std::ranges::all_of(operands(), is_uniform)) {
    operands_.put(
        operand_count_++,
        {layout(extents(), layout{}.stride), {}, dtype::int64, step_kind::position, nullptr});
  }
  std::array<std::uint8_t, most_operands + 1> original{};
  for (std::uint8_t i = 0; i != operand_count_; ++i) original[i] = i;
  // Those that move go first, in their order.
  for (std::size_t i = 1; i < operand_count_; ++i) {
    for (std::size_t j = i; j != 0 && is_uniform(operands_[j - 1]) && !is_uniform(operands_[j]);
         --j) {
      std::swap(operands_[j - 1], operands_[j]);
      std::swap(original[j - 1], original[j]);
    }
  }
  std::array<std::uint8_t, most_operands + 1> renamed{};
  std::uint8_t kept = 0;
  for (std::size_t i = 0; i != operand_count_; ++i) {
    std::uint8_t same = 0;
    while (same != kept && !same_elements(operands_[same], operands_[i])) ++same;
    renamed[original[i]] = same;
    if (same != kept) continue;
    expression_.moving += is_uniform(operands_[i]) ? 0 : 1;
    if (kept != i) operands_[kept] = operands_[i];
    ++kept;
  }
  operand_count_ = kept;
  for (step& each : std::span(steps_).first(step_count_)) {
    if (names_operand(each)) each.from[0] = renamed[each.from[0]];
  }
}

result<void> formula_builder::finish(std::optional<index_span> extents) {
  if (failure_) return tl::unexpected<error>(*failure_);
  if (extents) {
    const auto wider = broadcast(operation_, shape_, *extents);
    if (!wider) return pass_on(wider);
    shape_ = *wider;
  }
  if (auto valid = check_extents(operation_, shape_.extents(), 1); !valid) return valid;
  for (operand& each : operands_.first(operand_count_)) {
    // Every operand broadcasts to the node above it, and so to the root.
    layout& own = each.shape;
    const std::size_t added = shape_.rank - own.rank;
    for (std::size_t axis = max_rank; axis-- != 0;) {
      const bool moves = axis >= added && axis < shape_.rank && own.extent[axis - added] > 1;
      own.stride[axis] = moves ? own.stride[axis - added] : 0;
    }
    own.rank = shape_.rank;
    own.extent = shape_.extent;
  }
  merge_operands();
  expression_.steps = {steps_.data(), step_count_};
  expression_.scalars = scalars_.first(scalar_count_);
  expression_.results = {results_.data(), result_count_};
  return {};
}

bool needs_temporary(const formula_builder& source, const placed_layout& destination) noexcept {
  return std::ranges::any_of(source.operands(), [&](const formula_builder::operand& each) {
    if (each.kind == step_kind::position) return false;
    if (each.source != nullptr) return true;  // its get() may read anything
    bool in_step =
        each.place.byte == destination.first.byte && size_of(each.type) == destination.element_size;
    for (std::size_t axis = 0; axis != each.shape.rank; ++axis) {
      in_step &=
          each.shape.extent[axis] == 1 || each.shape.stride[axis] == destination.strides[axis];
    }
    return !in_step && share_bytes(destination, {each.shape, each.place, size_of(each.type)});
  });
}

tl::unexpected<error> check_failed(std::string_view operation, const claim& what,
                                   index_span extents, index position) {
  layout at(extents, extents);
  for (std::size_t axis = at.rank; axis-- != 0; position /= extents[axis])
    at.extent[axis] = position % extents[axis];
  return fail(errc::domain, operation,
              {what.subject, what.predicate, ": this fails first at position ", at.extents(),
               " of extents ", extents});
}

}  // namespace sluice::detail
