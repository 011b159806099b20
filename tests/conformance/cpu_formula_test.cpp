// The CPU's special loops for the steps of a formula.
#include "conformance/suite.hpp"

namespace test {
namespace {

/// A sum and its product are one loop, which must round as two would.
TEST(Cpu, SumsOfProductsRoundTwice) {
  generator random(41);
  const auto check = [&]<class F>(F) {
    std::vector<F> as(1500);
    std::vector<F> bs(1500);
    for (auto* values : {&as, &bs}) {
      for (F& x : *values) x = static_cast<F>(random.signed_unit());
    }
    const auto a = sl::view(as.data(), {as.size()}).value();
    const auto b = sl::view(bs.data(), {bs.size()}).value();
    const auto ab = sl::eval(a * b).value();
    const auto aa = sl::eval(a * a).value();
    const auto expect_same = [](const auto& x, const auto& y) {
      EXPECT_EQ(elements_of(sl::eval(x)), elements_of(sl::eval(y)));
    };
    expect_same(a * b + a, ab + a);
    expect_same(b + a * b, b + ab);
    expect_same(a * b - b, ab - b);
    expect_same(b - a * b, b - ab);
    expect_same(a * b - a * a, ab - aa);
    expect_same((a - b) * (a + b) + (a * b - a), sl::eval((a - b) * (a + b)) + (ab - a));
    expect_same((a * b + a) / (a * b), (ab + a) / ab);

    const auto expected = elements_of(sl::eval(b - ab));
    ASSERT_OK(sl::assign(b, b - a * b));
    EXPECT_EQ(bs, expected);
  };
  check(float{});
  check(double{});
}

}  // namespace
}  // namespace test
