// What a layout must satisfy, and the errors that say why one does not.
#include <sluice/arrays/overlap.hpp>
#include <sluice/arrays/view.hpp>

namespace sluice::detail {
namespace {

/// Whether every byte has an address that is reached without wrapping round. Whether an offset is
/// inside its buffer is for the backend to say.
bool is_addressable(address first, byte_span span) noexcept {
  index lowest = 0;
  index end = 0;
  if (__builtin_add_overflow(first.byte, span.first, &lowest) ||
      __builtin_add_overflow(first.byte, span.end, &end))
    return false;
  // A tagged pointer may be negative as an integer.
  return first.region != nullptr || lowest > 0 || end < 0;
}

}  // namespace

result<void> check_extents(std::string_view operation, index_span extents,
                           std::size_t element_size) {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] < 0) {
      return fail(errc::invalid_argument, operation,
                  {"extent ", extents[axis], " of axis ", axis, " is negative; pass 0 or more"});
    }
  }
  // Empty axes are skipped, so that strides can be computed for an empty array too.
  auto total = static_cast<index>(element_size);
  for (const index extent : extents) {
    if (extent > 0 && __builtin_mul_overflow(total, extent, &total)) {
      return fail(errc::too_large, operation,
                  {"the size of extents ", extents, " overflows 64 bits; pass smaller extents"});
    }
  }
  return {};
}

result<void> check_view(std::string_view operation, index_span extents, index_span strides,
                        element_format format, address first) {
  if (auto valid = check_extents(operation, extents, 1); !valid) return valid;
  bool empty = false;
  bool overflows = false;
  index span = 1;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    empty |= extents[axis] == 0;
    if (extents[axis] < 2) continue;
    const index steps = strides[axis] < 0 ? 1 - extents[axis] : extents[axis] - 1;
    index reach = 0;
    overflows |= __builtin_mul_overflow(strides[axis], steps, &reach);
    overflows |= __builtin_add_overflow(span, reach, &span);
  }
  if (overflows || __builtin_mul_overflow(span, format.size, &span)) {
    return fail(errc::too_large, operation,
                {"the bytes spanned by extents ", extents, " with strides ", strides,
                 " overflow 64 bits; strides count elements, not bytes"});
  }
  if (empty) return {};
  if (first.region == nullptr && first.byte == 0) return null_data(operation, extents);
  if (const auto excess = static_cast<std::size_t>(first.byte) & (format.alignment - 1);
      excess != 0) {
    return fail(errc::invalid_argument, operation,
                {"the data's address is ", excess, " past a multiple of ", format.alignment,
                 ", its elements' alignment; copy it to aligned memory"});
  }
  if (!is_addressable(first, bytes_spanned(extents, strides, format.size))) {
    return fail(errc::out_of_bounds, operation,
                {"extents ", extents, " with strides ", strides,
                 " leave the address space; pass the address of element (0, ..., 0), and strides "
                 "that count elements"});
  }
  return {};
}

tl::unexpected<error> null_data(std::string_view operation, index_span extents) {
  return fail(errc::invalid_argument, operation,
              {"the data pointer is null but extents ", extents,
               " hold elements; pass the address of the first"});
}

tl::unexpected<error> no_memory(std::string_view operation, std::string_view type, bool on_device) {
  if (on_device) {
    return fail(errc::scalar_indexing, operation,
                {type,
                 " is in device memory and offers only get(), so this would be a loop of single "
                 "transfers; give its array_traits data() and strides()"});
  }
  return fail(errc::unsupported, operation,
              {type, " offers only get(), so there is no memory to view; copy it with sluice::to"});
}

result<index> locate(std::string_view operation, const layout& x, index_span position) {
  index offset = 0;
  for (std::size_t axis = 0; axis != x.rank; ++axis) {
    if (position[axis] < 0 || position[axis] >= x.extent[axis]) {
      return fail(errc::out_of_bounds, operation,
                  {"position ", position, " is outside extents ", x.extents(),
                   "; indices run from 0 to one less than the extent"});
    }
    offset += position[axis] * x.stride[axis];
  }
  return offset;
}

}  // namespace sluice::detail
