// Built once for each implementation. It needs no test framework, so that it can be built against
// another standard library.
#include MDSPAN_HEADER

#include <cstdio>
#include <numeric>
#include <sluice/adapters/mdspan.hpp>
#include <sluice/arrays.hpp>

namespace {

namespace md = MDSPAN_NAMESPACE;
namespace sl = sluice;

template <class Mdspan>
bool sees_the_same(const Mdspan& m) {
  const auto seen = sl::view(m);
  bool same = seen && seen->size() == static_cast<sl::index>(m.size());
  for (int i = 0; same && i != m.extent(0); ++i) {
    for (int j = 0; j != m.extent(1); ++j)
      same &= &(*seen)(i, j) == m.data_handle() + m.mapping()(i, j);
  }
  return same;
}

struct every_other : md::default_accessor<float> {
  static float& access(float* data, std::size_t i) { return data[2 * i]; }
};

}  // namespace

int main() {
  std::array<float, 24> cells{};
  using extents = md::extents<int, 3, md::dynamic_extent>;
  using right = md::mdspan<float, extents>;
  using left = md::mdspan<const float, extents, md::layout_left>;
  using spaced = md::mdspan<float, extents, md::layout_stride>;
  const spaced::mapping_type steps(extents(4), MDSPAN_ARRAY<int, 2>{8, 2});

  static_assert(std::same_as<decltype(sl::view(right()))::value_type, sl::subarray<float, 2>>);
  static_assert(std::same_as<decltype(sl::view(left()))::value_type, sl::strided<const float, 2>>);
  static_assert(std::same_as<decltype(sl::view(right(), sl::cuda{}))::value_type,
                             sl::subarray<float, 2, sl::cuda>>);
  static_assert(!sl::array_like<md::mdspan<float, extents, md::layout_right, every_other>>);
  const std::array held{
      sees_the_same(right(cells.data(), 4)), sees_the_same(left(cells.data(), 4)),
      sees_the_same(spaced(cells.data(), steps)), sees_the_same(left(nullptr, 0)),
      sl::view(md::mdspan<float, md::extents<int>, md::layout_left>(cells.data()))->size() == 1};
  const int passed = std::accumulate(held.begin(), held.end(), 0);
  std::printf("%d of %zu checks held\n", passed, held.size());
  return passed == held.size() ? 0 : 1;
}
