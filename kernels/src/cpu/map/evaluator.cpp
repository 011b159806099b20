#include "cpu/map/evaluator.hpp"

#include <algorithm>
#include <bitset>
#include <sluice/expressions/promotion.hpp>

#include "cpu/driver/scratch.hpp"
#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

bool is_constant_step(const step& each) {
  return each.kind == step_kind::scalar || each.kind == step_kind::uniform;
}

bool calls(const step& each, function_id function) {
  return each.kind == step_kind::call && each.function == function;
}

bool is_taken_in(const step& each) { return each.kind == step_kind::call && each.arity == 0; }

}  // namespace

/// A sum or a difference of reals takes in a product that nothing else needs, which saves a pass.
/// The product is left as a call with no arguments.
void evaluation::take_in_products() {
  std::array<int, most_steps> uses{};
  for (const step& each : expression_.steps) {
    for (const std::uint8_t from : each.arguments()) ++uses[from];
  }
  for (const formula::result& each : expression_.results) ++uses[each.step];

  for (std::size_t i = 0; i != expression_.steps.size(); ++i) {
    step& sum = actions_[i].does;
    const bool adds = calls(sum, function_id::add);
    if (kind_of(sum.type) != 2 || !(adds || calls(sum, function_id::subtract))) continue;
    for (const std::size_t side : {0U, 1U}) {
      step& product = actions_[sum.from[side]].does;
      if (!calls(product, function_id::multiply) || uses[sum.from[side]] != 1) continue;
      using enum product_sum;
      actions_[i].kernel = kernel_for(adds        ? plus
                                      : side == 0 ? minus
                                                  : taken_from,
                                      carrier_of(sum.type));
      sum.from = {product.from[0], product.from[1], sum.from[1 - side]};
      sum.arity = 3;
      product.arity = 0;
      break;
    }
  }
}

evaluation::evaluation(const operand_list<cpu>& inputs, const reduce_plan& plan, const dtype* types)
    : inputs_(inputs), expression_(*inputs.expression), plan_(plan) {
  std::ranges::transform(expression_.steps, std::back_inserter(actions_), [](const step& each) {
    return action{each, nullptr, nullptr, 1, static_cast<index>(size_of(carrier_of(each.type)))};
  });
  take_in_products();
  std::array<std::uint8_t, most_steps> last_use{};
  std::size_t widest = 4;
  for (std::size_t i = 0; i != expression_.steps.size(); ++i) {
    for (const std::uint8_t from : actions_[i].does.arguments())
      last_use[from] = static_cast<std::uint8_t>(i);
    widest = std::max(widest, size_of(carrier_of(expression_.steps[i].type)));
  }
  for (std::size_t k = 0; k != expression_.results.size(); ++k) {
    last_use[expression_.results[k].step] = most_steps;
    types_[k] = types[k];
    storers_[k] = packer_for(carrier_of(expression_.results[k].type), types[k]);
    widest = std::max(widest, size_of(types[k]));
  }
  capacity_ =
      std::clamp<index>(plan.loops.size(), 1, cpu_tuning::step_bytes / static_cast<index>(widest));
  slot_bytes_ = scratch::whole_lines(capacity_ * static_cast<index>(widest));

  // A slot is used again once its value is dead. Constants are filled in once, so theirs are new.
  std::bitset<most_steps + 1> free;
  for (std::size_t i = 0; i != expression_.steps.size(); ++i) {
    action& next = actions_[i];
    const step& each = next.does;
    if (is_taken_in(each)) continue;
    while (next.slot != slots_ &&
           (is_constant_step(each) || !free[static_cast<std::size_t>(next.slot)]))
      ++next.slot;
    free.reset(static_cast<std::size_t>(next.slot));
    slots_ = std::max(slots_, next.slot + 1);
    for (const std::uint8_t from : each.arguments()) {
      if (last_use[from] == i && !is_constant_step(expression_.steps[from]))
        free.set(static_cast<std::size_t>(actions_[from].slot));
    }
    if (next.kernel != nullptr) continue;
    if (each.arity != 0) {
      next.kernel = kernel_for(each, carrier_of(expression_.steps[each.arguments().back()].type));
    } else {
      const bool is_element = each.kind == step_kind::load || each.kind == step_kind::uniform;
      next.convert = packer_for(is_element ? inputs[each.from[0]].type : carrier_of(each.type),
                                carrier_of(each.type));
    }
  }
}

void evaluation::prepare(std::byte* buffer) const {
  for (std::size_t i = 0; i != expression_.steps.size(); ++i) {
    const step& each = expression_.steps[i];
    if (!is_constant_step(each)) continue;
    const std::byte* one = each.kind == step_kind::scalar
                               ? expression_.scalars[each.from[0]].bytes.data()
                               : inputs_[each.from[0]].data;
    actions_[i].convert({one, 1, capacity_, 0, 0}, buffer + actions_[i].slot * slot_bytes_);
  }
}

value_rows evaluation::load(std::size_t number, const region& part, bool flat,
                            value_rows room) const {
  const step& each = expression_.steps[number];
  const std::size_t i = each.from[0];
  const operand_walk& walk = plan_.walks[i];
  const index row_stride = walk.stride[part.row_loop];
  const index stride = walk.stride[part.column_loop];
  if (each.kind == step_kind::position) {
    auto* out = reinterpret_cast<index*>(room.first);
    for (index r = 0; r != part.rows; ++r) {
      for (index c = 0; c != part.columns; ++c)
        *out++ = part.offsets[i] + r * row_stride + c * stride;
    }
    return room;
  }
  const reduce_operand<cpu>& input = inputs_[i];
  if (!flat && stride == 1 && input.source == nullptr && carrier_of(input.type) == input.type &&
      input.type != dtype::boolean) {
    const index size = actions_[number].value_size;
    return {const_cast<std::byte*>(input.data) + part.offsets[i] * size, row_stride * size};
  }
  pack_operand(input, walk, part.offsets[i], part, actions_[number].convert, carrier_of(input.type),
               room.first);
  return room;
}

void evaluation::store(std::size_t result, value_rows values, const region& part, const target& to,
                       std::byte* spare) const {
  const auto size = static_cast<index>(size_of(types_[result]));
  const index value_size = actions_[expression_.results[result].step].value_size;
  const patch all{values.first, part.rows, part.columns, values.stride / value_size, 1};
  store_values(all, storers_[result], to, size, spare);
}

void evaluation::write_piece(const region& part, const target* targets, std::byte* buffer) const {
  // Short rows are packed, and then computed as one.
  const bool flat = part.rows > 1 && part.columns < 2 * cpu_tuning::shortest_row;
  const std::size_t last = expression_.steps.size() - 1;
  const bool stores_directly =
      !flat && expression_.results.size() == 1 && expression_.results[0].step == last &&
      expression_.steps[last].arity != 0 && targets[0].column_stride == 1 &&
      same_bits(types_[0], carrier_of(expression_.steps[last].type));
  boost::container::small_vector<value_rows, 32> values(actions_.size(),
                                                        boost::container::default_init);
  for (std::size_t i = 0; i <= last; ++i) {
    const action& next = actions_[i];
    const step& each = next.does;
    if (is_taken_in(each)) continue;
    values[i] = {buffer + next.slot * slot_bytes_, part.columns * next.value_size};
    if (each.arity == 0) {
      values[i] =
          is_constant_step(each) ? value_rows{values[i].first, 0} : load(i, part, flat, values[i]);
      continue;
    }
    if (i == last && stores_directly)
      values[i] = {targets[0].first, targets[0].row_stride * next.value_size};
    std::array<value_rows, 3> arguments;
    for (std::size_t k = 0; k != each.arity; ++k) arguments[k] = values[each.from[k]];
    next.kernel(arguments.data(), values[i], flat ? 1 : part.rows,
                flat ? part.rows * part.columns : part.columns);
  }
  for (std::size_t k = 0; !stores_directly && k != expression_.results.size(); ++k) {
    store(k, values[expression_.results[k].step], part, targets[k], buffer);
  }
}

void evaluation::write(const region& whole, const target* targets, std::byte* buffer) const {
  const auto crosses = [&](const operand_walk& walk) {
    const index down = std::abs(walk.stride[whole.row_loop]);
    return down != 0 && down < std::abs(walk.stride[whole.column_loop]);
  };
  const bool in_squares = whole.rows >= cpu_tuning::fewest_columns / 2 &&
                          std::ranges::any_of(std::span(plan_.walks.data(), plan_.inputs), crosses);
  const index columns =
      std::min({whole.columns, capacity_, in_squares ? cpu_tuning::transpose_side : capacity_});
  index r = 0;
  index c = 0;
  for_each_piece(plan_, whole, capacity_ / columns, columns, [&](const region& part) {
    std::array<target, most_formula_results> corners;
    for (std::size_t k = 0; k != expression_.results.size(); ++k) {
      corners[k] = targets[k];
      corners[k].first += (r * targets[k].row_stride + c * targets[k].column_stride) *
                          static_cast<index>(size_of(types_[k]));
    }
    write_piece(part, corners.data(), buffer);
    c += part.columns;
    if (c != whole.columns) return;
    c = 0;
    r += part.rows;
  });
}

}  // namespace sluice::detail
