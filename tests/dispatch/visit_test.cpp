#include <gmock/gmock.h>

#include <stdexcept>

#include "dispatch/bodies.hpp"

namespace game {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using thing = std::variant<rock, ship, int>;

TEST(Visit, ChoosesAsTheCompilerWould) {
  EXPECT_EQ(sl::visit(meet, thing(ship{}), thing(rock{})), "crash");
  EXPECT_EQ(sl::visit(meet, thing(rock{}), thing(ship{})), "dodge");
  const std::variant<ship, rock> other = rock{};
  EXPECT_EQ(sl::visit(meet, thing(rock{}), other), "bounce");
  EXPECT_EQ(sl::visit(meet, ship{}, other), "crash");
}

TEST(Visit, ATieListsTheCandidates) {
  const sl::error failure = sl::visit(meet, thing(ship{}), thing(ship{})).error();
  EXPECT_EQ(failure.code(), sl::errc::ambiguous);
  EXPECT_THAT(failure.message(), AllOf(HasSubstr("meet_fn"), HasSubstr("(game::ship, game::ship)"),
                                       HasSubstr("craft first"), HasSubstr("craft second"),
                                       testing::Not(HasSubstr("bodies("))));
}

TEST(Visit, AMissListsTheClosestCandidates) {
  const sl::error failure = sl::visit(meet, thing(3), thing(rock{})).error();
  EXPECT_EQ(failure.code(), sl::errc::no_method);
  EXPECT_THAT(failure.message(), AllOf(HasSubstr("(int, game::rock)"), HasSubstr("ship and rock("),
                                       testing::Not(HasSubstr("craft second"))));
}

struct bump_fn : sl::generic<bump_fn> {
  static constexpr auto methods() {
    return sl::method_table(sl::method<is::real>("bump", [](auto& x) { ++x; }),
                            sl::method<is::real, int>("float", [](auto, int) { return 0.5F; }),
                            sl::method<double, int>("fails", [](double, int) -> sl::result<double> {
                              return sl::detail::fail(sl::errc::domain, "bump", {});
                            }));
  }
};

TEST(Visit, MethodsMayWriteReturnNothingOrFail) {
  std::variant<int, double> x = 1;
  EXPECT_TRUE(sl::visit(bump_fn{}, x));
  EXPECT_EQ(std::get<int>(x), 2);
  static_assert(std::same_as<decltype(sl::visit(bump_fn{}, x, 0)), sl::result<double>>);
  EXPECT_EQ(sl::visit(bump_fn{}, x, 0), 0.5);
  x = 1.0;
  EXPECT_EQ(sl::visit(bump_fn{}, x, 0).error().code(), sl::errc::domain);
}

struct brittle {
  std::vector<int> keeps_it_from_being_trivial;
  brittle() { throw std::runtime_error("brittle"); }
};

TEST(Visit, AValuelessVariantIsAnError) {
  std::variant<rock, brittle> x;
  EXPECT_THROW(x.emplace<brittle>(), std::runtime_error);
  ASSERT_TRUE(x.valueless_by_exception());
  EXPECT_EQ(sl::visit(meet, rock{}, x).error().code(), sl::errc::invalid_argument);
}

}  // namespace
}  // namespace game
