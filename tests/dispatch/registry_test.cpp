#include <gmock/gmock.h>

#include <memory>
#include <sstream>

#include "dispatch/bodies.hpp"

namespace game {
namespace {

using testing::HasSubstr;

/// A family that a user adds, with a method for all its members.
struct shielded : sl::abstract<craft> {
  static constexpr auto methods_for(meet_fn /*function*/) {
    return sl::method_table(sl::method_with_next<shielded, rock>(
        "shield", [](auto next, const auto& a, const rock& b) { return "shield, " + next(a, b); }));
  }
};

template <class Cargo>
struct freighter {
  using supertype = shielded;
  static constexpr auto methods_for(meet_fn /*function*/) {
    return sl::method_table(
        sl::method_with_next<freighter, rock>(
            "freighter",
            [](auto next, const auto& a, const rock& b) { return "brace, " + next(a, b); }),
        sl::method<freighter<is::any>, freighter<is::any>>("convoy", says("convoy")));
  }
};

TEST(Registry, TheMostSpecificMethodOverAllArgumentsWins) {
  EXPECT_EQ(meet(rock{}, rock{}), "bounce");
  EXPECT_EQ(meet(ship{}, rock{}), "crash");
  EXPECT_EQ(meet(rock{}, ship{}), "dodge");
  EXPECT_TRUE(sl::applicable(meet, rock{}, ship{}));
  EXPECT_FALSE(sl::applicable(meet, ship{}, ship{})) << "ambiguous";
  EXPECT_FALSE(sl::applicable(meet, ship{}, 1));
  EXPECT_FALSE(sl::applicable(meet, ship{}));
}

TEST(Registry, EarlierCodeSeesLaterMethodsAndNextWalksUp) {
  EXPECT_EQ(meet_a_rock(freighter<int>{}), "brace, shield, steer");
}

TEST(Registry, AMethodThatTwoOwnersListCountsOnce) {
  EXPECT_EQ(meet(freighter<int>{}, freighter<char>{}), "convoy");
}

TEST(Registry, InvokeCallsTheMethodOfAWiderSignature) {
  EXPECT_EQ((sl::invoke<craft, rock>(meet, ship{}, rock{})), "steer");
  EXPECT_EQ((sl::invoke<body, body>(meet, ship{}, ship{})), "bounce");
  EXPECT_EQ((sl::invoke<shielded, rock>(meet, freighter<int>{}, rock{})), "shield, steer");
}

TEST(Registry, WhichAndMethodsDescribe) {
  constexpr sl::method_info found = sl::which(meet, ship{}, rock{});
  EXPECT_EQ(found.name, "ship and rock");
  EXPECT_EQ(found.signature, "game::ship, game::rock");
  EXPECT_THAT(found.file, testing::EndsWith("bodies.hpp"));
  EXPECT_EQ(found.line, sl::which(meet, rock{}, rock{}).line + 1);
  EXPECT_THAT(sl::methods(meet), testing::AllOf(testing::SizeIs(4), testing::Contains(found)));
  EXPECT_EQ(sl::methods<freighter<int>>(meet).size(), 7);
}

struct kind_fn : sl::generic<kind_fn> {
  static constexpr auto methods() {
    return sl::method_table(
        sl::method<is::number>("number", [](auto) { return 0; }),
        sl::method<is::integer>("integer", [](long) { return 1; }),
        sl::method<sl::val_t<2>>("two", [](auto) { return 2; }),
        sl::method<is::one_of<ship, std::string>>("union", [](const auto&) { return 3; }),
        sl::method<std::unique_ptr<int>>("moved", [](std::unique_ptr<int> p) { return *p; }),
        sl::method<rock, int>("reference", [](rock, int& n) -> int& { return n; }));
  }
};
constexpr kind_fn kind;

TEST(Registry, NumbersAndCompileTimeValuesHaveSupertypes) {
  static_assert(kind(1.0) == 0 && kind(std::complex<float>()) == 0 && kind(2) == 1);
  static_assert(kind(sl::val<2>) == 2 && kind(sl::val<3>) == 1 && kind(ship{}) == 3);
  EXPECT_EQ(kind(std::string()), 3);
}

TEST(Registry, ArgumentsAndResultsAreForwardedAsTheyAre) {
  EXPECT_EQ(kind(std::make_unique<int>(9)), 9);
  int n = 0;
  EXPECT_EQ(&kind(rock{}, n), &n);
}

struct work_fn : sl::generic<work_fn> {
  static constexpr auto methods() {
    return sl::method_table(
        sl::method<int>("count", [](int& runs) { return ++runs; }).explained_by([](int runs) {
          return std::vector<sl::fact>{{"runs", std::to_string(runs)}};
        }),
        sl::forwarding_method<rock, int>(
            "forward", [](auto call, rock, auto& runs) { return call(work_fn{}, runs); }));
  }
};

TEST(Registry, WhichAndExplainFollowForwardingAndRunNothing) {
  constexpr work_fn work;
  int runs = 0;
  EXPECT_EQ(work(rock{}, runs), 1);
  EXPECT_EQ(sl::which(work, rock{}, runs).name, "count");
  std::ostringstream text;
  text << sl::explain(work, rock{}, runs);
  EXPECT_THAT(text.str(),
              testing::AllOf(HasSubstr("method: count(int) at "), HasSubstr("runs: 1")));
  EXPECT_EQ(runs, 1);
}

TEST(Errors, PrintTheirMessageAndCode) {
  std::ostringstream text;
  const sl::result<int> failed = sl::detail::fail(sl::errc::domain, "f", {-3, " and ", 0.5});
  text << failed << ' ' << sl::result<int>(4) << ' ' << sl::result<void>();
  EXPECT_EQ(text.str(), "f: -3 and 0.5 [domain] 4 ok");
}

}  // namespace
}  // namespace game
