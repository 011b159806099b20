#include "conformance/suite.hpp"

#include <cmath>

namespace test {
namespace {

/// Every rank is instantiated for float. Other types add leading axes instead, to save build time.
template <class T, class Buffer>
sl::result<sl::norm_t<T>> norm_of(const Buffer& buffer, const layout& view, double p) {
  if constexpr (std::is_same_v<T, float>) {
    return boost::mp11::mp_with_index<sl::max_rank + 1>(
        view.rank, [&](auto rank) { return sl::norm(view_with<rank>(buffer, view), p); });
  } else {
    return sl::norm(view_with(buffer, view), p);
  }
}

}  // namespace

void check_norms(sl::dtype type, const std::vector<number>& buffer, const layout& view,
                 const std::vector<double>& orders, std::optional<wide> expected) {
  with_element_type(type, [&]<class T>() {
    auto host = sl::zeros<T>({buffer.size()});
    ASSERT_OK(host);
    std::ranges::transform(buffer, host->data(), to_element<T>);
    std::vector<wide> magnitudes;
    for (const index offset : offsets_of(view)) magnitudes.push_back(magnitude_of((*host)(offset)));
    const auto placed = sl::to(space{}, host);
    for (const double p : orders) {
      const bool exact = p == 0 || (std::isinf(p) && !sl::detail::is_complex(type));
      EXPECT_TRUE(is_norm(norm_of<T>(placed, view, p),
                          expected ? *expected : reference_norm(magnitudes, p), p, exact))
          << type << ", " << to_string(view);
    }
  });
}

}  // namespace test
