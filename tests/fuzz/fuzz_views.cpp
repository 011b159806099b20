// Feeds extents, strides, offsets, slices, axes and DLPack descriptors to the public API.
#include <iostream>
#include <map>

#include "fuzz/fuzz.hpp"

namespace test {

unsigned input::below(unsigned limit) {
  if (bytes_.empty()) return 0;
  return std::exchange(bytes_, bytes_.subspan(1)).front() % limit;
}

index input::integer() {
  const unsigned kind = below(32);
  if (kind < 24) return kind % 6;
  if (kind < 27) return -index{below(8)};
  if (kind < 30) return below(256);
  const std::uint64_t near_power = (std::uint64_t{1} << below(64)) + below(3) - 1;
  return static_cast<index>(kind == 30 ? near_power : 0 - near_power);
}

double input::order() {
  return std::array{2.0, 1.0, sl::inf, 3.0, 0.0, 2.5, -sl::inf}.at(below(7));
}

const std::vector<number>& values_of(sl::dtype type) {
  static std::map<sl::dtype, std::vector<number>> known;
  std::vector<number>& values = known[type];
  if (!values.empty()) return values;
  generator random(1);
  for (index i = 0; i != buffer_elements; ++i)
    values.emplace_back(random.between(0, 100), random.between(-3, 3));
  return values = decode(type, encode(type, values));
}

big model::size() const {
  big count = 1;
  for (const big extent : extents) count = std::min(count * std::max<big>(extent, 0), big{1} << 64);
  return count;
}

bool model::is_inside_buffer() const {
  if (std::ranges::any_of(extents, [](big extent) { return extent < 0; })) return false;
  if (size() == 0) return true;
  big lowest = offset;
  big highest = offset;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    (strides[axis] < 0 ? lowest : highest) += (extents[axis] - 1) * strides[axis];
    if (lowest < 0 || highest >= buffer_elements) return false;
  }
  return lowest >= 0 && highest < buffer_elements;
}

std::optional<std::vector<index>> model::offsets() const {
  if (size() > 4 * buffer_elements) return std::nullopt;
  std::vector<index> all(static_cast<std::size_t>(size()));
  for (index position = 0; index & each : all) {
    big at = offset;
    index rest = position++;
    for (std::size_t axis = extents.size(); axis-- != 0; rest /= static_cast<index>(extents[axis]))
      at += rest % static_cast<index>(extents[axis]) * strides[axis];
    each = static_cast<index>(at);
  }
  return all;
}

void require(bool holds, std::source_location where) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": the model disagrees\n";
  std::abort();
}

void check_norm(const sl::any_view& x, const model& shape, double p) {
  // An axis of stride 0 is counted and not walked, so it may have any extent.
  model walked = shape;
  wide repeats = 1;
  for (std::size_t axis = 0; axis != shape.extents.size(); ++axis) {
    if (shape.strides[axis] == 0 && shape.extents[axis] > 1)
      repeats *= static_cast<wide>(std::exchange(walked.extents[axis], 1));
  }
  const auto offsets = walked.offsets();
  if (!offsets) return;
  std::vector<number> values;
  for (const index at : *offsets)
    values.push_back(values_of(x.type()).at(static_cast<std::size_t>(at)));
  const wide once = reference_of({statistic::norm, p}, x.type(), values, {}).value.real();
  const wide expected = once * (p == 0 ? repeats : std::pow(repeats, 1 / wide{p}));
  const wide epsilon =
      result_type_of(statistic::norm, x.type()) == sl::dtype::float32 ? 0x1p-23 : 0x1p-52;
  const sl::result<double> found = sl::norm(x, p);
  if (found && agrees(*found, {expected, 32 * epsilon * expected}, false)) return;
  std::cerr << x.type() << ", " << to_string(layout(x.extents(), x.strides())) << ", p = " << p
            << ": " << found << ", not " << expected << '\n';
  require(false);
}

}  // namespace test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test::input in({data, size});
  (in.below(4) == 3 ? test::fuzz_descriptor : test::fuzz_typed_view)(in);
  return 0;
}
