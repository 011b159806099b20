// The checks of the calls that write, and their errors.
#include <algorithm>
#include <sluice/ops/transfer.hpp>

namespace sluice::detail {

result<void> check_destination(std::string_view operation, const layout& destination) {
  if (!overlaps_itself(destination)) return {};
  return fail(
      errc::overlap, operation,
      {"the destination, with extents ", destination.extents(), " and strides ",
       destination.strides(), ", names some elements twice; write to a view that does not"});
}

result<void> check_same_extents(std::string_view operation, index_span destination,
                                index_span source) {
  if (std::ranges::equal(destination, source)) return {};
  return fail(errc::shape_mismatch, operation,
              {"the destination has extents ", destination, " and the source ", source,
               "; slice, reshape or broadcast one to match"});
}

}  // namespace sluice::detail
