// DLPack tensors of any rank, element type and device.
#include <map>
#include <sluice/adapters/dlpack.hpp>

#include "fuzz/fuzz.hpp"

namespace test {
namespace {

/// Mostly one that Sluice has.
DLDataType type_from(input& in) {
  const auto byte = [&](unsigned limit) { return static_cast<std::uint8_t>(in.below(limit)); };
  if (in.below(16) == 15) return {byte(256), byte(256), byte(3)};
  return {byte(7), static_cast<std::uint8_t>(8U << in.below(5)), 1};
}

std::vector<std::byte>& buffer_of(sl::dtype type) {
  static std::map<sl::dtype, std::vector<std::byte>> known;
  std::vector<std::byte>& bytes = known[type];
  if (bytes.empty()) bytes = encode(type, values_of(type));
  return bytes;
}

model model_of(const DLTensor& tensor, index element_size) {
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  model shape{std::vector<big>(rank), std::vector<big>(rank),
              big{tensor.byte_offset} / element_size};
  big dense = 1;
  for (std::size_t axis = rank; axis-- != 0; dense *= std::max<big>(shape.extents[axis], 1)) {
    shape.extents[axis] = tensor.shape[axis];
    shape.strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : dense;
  }
  return shape;
}

}  // namespace

void fuzz_descriptor(input& in) {
  // The element type decides which buffer the tensor is of.
  alignas(16) std::array<std::byte, 16> one{};
  DLTensor tensor{one.data(), {kDLCPU, 0}, 0, type_from(in), nullptr, nullptr, 0};
  const auto scalar = sl::from_dlpack(tensor);
  if (!scalar) {
    require(scalar.error().code() == sl::errc::unsupported);
    return;
  }
  const index size = tensor.dtype.bits / 8;

  tensor.ndim = static_cast<int>(in.below(12)) - 1;
  std::vector<index> extents(static_cast<std::size_t>(std::max(tensor.ndim, 0)));
  std::vector<index> strides(extents.size());
  for (index& extent : extents) extent = in.integer();
  for (index& stride : strides) stride = in.integer();
  tensor.data = in.below(32) == 31 ? nullptr : buffer_of(scalar->type()).data();
  tensor.shape = in.below(32) == 31 ? nullptr : extents.data();
  tensor.strides = in.below(4) == 3 ? nullptr : strides.data();
  tensor.byte_offset = static_cast<std::uint64_t>(in.integer()) * (in.below(8) == 7 ? 1 : 256);
  if (in.below(8) == 7) {
    const auto type = static_cast<std::int32_t>(in.integer());
    std::memcpy(&tensor.device.device_type, &type, sizeof type);
    tensor.device.device_id = static_cast<int>(in.integer());
  }

  const auto x = sl::from_dlpack(tensor);
  if (!x) {
    require(!x.error().message().empty());
    return;
  }
  const model shape = model_of(tensor, size);
  require(x->size() == shape.size() && (tensor.data != nullptr || shape.size() == 0));
  const double p = in.order();
  require(sl::explain(sl::norm, *x, p).has_value());

  const auto exported = sl::to_dlpack(*x);
  const auto back = exported.and_then([](const auto& held) { return sl::from_dlpack(*held); });
  require(back && back->type() == x->type() && std::ranges::equal(back->extents(), x->extents()) &&
          std::ranges::equal(back->strides(), x->strides()) &&
          back->data() == (x->size() != 0 ? x->data() : nullptr));

  // Only the producer knows where its memory ends, so a tensor that leaves it is not read.
  if (std::holds_alternative<sl::cpu>(x->space()) && shape.is_inside_buffer() &&
      tensor.byte_offset % static_cast<std::uint64_t>(size) == 0) {
    check_norm(*x, shape, p);
  }
}

}  // namespace test
