#include <algorithm>
#include <numeric>
#include <sluice/dispatch/table.hpp>
#include <sstream>
#include <vector>

namespace sluice::detail {

tl::unexpected<error> report(const miss& reason) {
  constexpr std::size_t closest_listed = 3;
  std::vector<std::size_t> order(reason.candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return std::pair(reason.matching_arguments[b], a) < std::pair(reason.matching_arguments[a], b);
  });
  if (!reason.ambiguous) order.resize(std::min(order.size(), closest_listed));

  std::ostringstream text;
  text << (reason.ambiguous ? "several methods tie for (" : "no method matches (");
  for (const std::string_view& type : reason.types) {
    text << (&type == reason.types.data() ? "" : ", ") << type;
  }
  text << "); define one for these types. "
       << (reason.ambiguous ? "The candidates:" : "The closest candidates:");
  for (const std::size_t i : order) text << "\n  " << reason.candidates[i];
  return fail(reason.ambiguous ? errc::ambiguous : errc::no_method, reason.function, {text.str()});
}

tl::unexpected<error> report_valueless(std::string_view function) {
  return fail(errc::invalid_argument, function,
              {"a std::variant argument is valueless after an exception; assign it a value"});
}

}  // namespace sluice::detail
