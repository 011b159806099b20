// A few expressions, over seeded random layouts, against loops over the same elements. The values
// are small integers, so every result is exact.
#include "conformance/operands.hpp"
#include "support/statistics.hpp"
#include "support/tunings.hpp"

namespace test {
namespace {

using enum statistic;

template <class Result>
void expect_each(const Result& results, const statistic_case& choice,
                 const std::vector<std::vector<number>>& groups) {
  const auto actual = elements_of(results);
  ASSERT_EQ(actual.size(), groups.size());
  for (std::size_t i = 0; i != groups.size(); ++i) {
    ASSERT_TRUE(agrees(static_cast<wide>(actual[i]),
                       reference_of(choice, sl::dtype::float32, groups[i], {}), false))
        << "result " << i << " of statistic " << static_cast<int>(choice.what) << " is "
        << actual[i];
  }
}

void check(generator& random, const std::vector<index>& extents, const layout& first,
           const layout& second, const layout& written, unsigned reduced) {
  SCOPED_TRACE(to_string(first) + "; " + to_string(second) + "; " + to_string(written) + "; axes " +
               std::to_string(reduced));
  operand<float> a(random, first);
  operand<float> b(random, second);
  operand<float> out(random, written);
  const auto xs = a.values(extents);
  const auto ys = b.values(extents);
  std::vector<double> differences;
  std::vector<double> mixed;
  for (std::size_t i = 0; i != xs.size(); ++i) {
    differences.push_back(xs[i] - ys[i]);
    mixed.push_back(xs[i] * ys[i] + 2 * xs[i]);
  }
  const auto mix = a.get() * b.get() + 2 * a.get();

  ASSERT_OK(sl::assign(out.get(), mix));
  for (std::size_t i = 0; const index offset : offsets_of(written))
    out.host[static_cast<std::size_t>(offset)] = static_cast<float>(mixed[i++]);
  ASSERT_EQ(elements_of(out.placed), out.host);

  const auto axes = axes_for(reduced);
  const auto of_mix = group(mixed, extents, reduced);
  expect_each(sl::norm(a.get() - b.get(), axes), {norm, 2}, group(differences, extents, reduced));
  const auto together = sl::in_one_pass(sl::defer(sl::argmax, mix), sl::defer(sl::sum, mix),
                                        sl::defer(sl::minimum, a.get() - b.get()), axes);
  ASSERT_OK(together);
  expect_each(std::get<0>(*together), {argmax}, of_mix);
  expect_each(std::get<1>(*together), {sum}, of_mix);
  expect_each(std::get<2>(*together), {minimum}, group(differences, extents, reduced));
}

TEST(Expressions, MatchTheReferenceOnRandomLayouts) {
  generator random(32);
  for (int round = 0; round != 150; ++round) {
    const forced_steps forced(every_step_choice.at(static_cast<std::size_t>(round % 3)));
    const auto extents =
        random_extents(random, 3, random.between(1, random.pick({60, 3000, 3000, 30000})));
    auto fewer = extents;
    for (index& extent : fewer) extent = random.one_in(6) ? 1 : extent;
    const layout first = random_layout(random, extents, true);
    const layout second = random.one_in(3) ? first : random_layout(random, fewer, true);
    const auto longest = static_cast<unsigned>(std::ranges::max_element(extents) - extents.begin());
    const auto reduced =
        static_cast<unsigned>(random.between(0, 7)) | (first.size() > 3000 ? 1U << longest : 0);
    ASSERT_NO_FATAL_FAILURE(
        check(random, extents, first, second, random_layout(random, extents, false), reduced));
  }
}

TEST(Expressions, MatchTheReferenceOnCrossedAndDenseMatrices) {
  generator random(33);
  for (const auto& [rows, columns] :
       {std::pair<index, index>{32, 64}, {33, 95}, {9, 700}, {301, 5}, {410, 331}}) {
    const std::vector<index> extents{1, rows, columns};
    const layout straight = make_layout(extents, {0, columns, 1});
    const layout crossed = make_layout(extents, {0, 1, rows + 1}, 3);
    for (const unsigned reduced : {2U, 4U, 6U}) {
      const forced_steps forced(
          random.pick({step_choice::by_size, step_choice::one, step_choice::two}));
      ASSERT_NO_FATAL_FAILURE(
          check(random, extents, straight, crossed, reduced == 2 ? crossed : straight, reduced));
      ASSERT_NO_FATAL_FAILURE(check(random, extents, straight, straight, straight, reduced));
    }
  }
}

}  // namespace
}  // namespace test
