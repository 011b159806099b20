#include <gmock/gmock.h>

#include "dispatch/bodies.hpp"

namespace game {
namespace {

template <class Element>
struct box : sl::abstract<> {};
template <class Element>
struct crate : sl::abstract<box<Element>> {};

template <class... Signatures>
struct with : sl::generic<with<Signatures...>> {
  template <class... Patterns>
  static constexpr auto define(sl::signature<Patterns...> /*patterns*/) {
    return sl::method<Patterns...>("", says(""));
  }
  static constexpr auto methods() { return sl::method_table(define(Signatures{})...); }
};

template <class... Signatures>
std::size_t ties() {
  return sl::ambiguities(with<Signatures...>{}).size();
}

using sl::signature;
using same = is::var<'T'>;

TEST(Ambiguities, NameThePairAndTheCall) {
  const auto found = sl::ambiguities(meet);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].first.name, "craft first");
  EXPECT_EQ(found[0].second.name, "craft second");
  EXPECT_EQ(found[0].call, "game::craft, game::craft");
}

TEST(Ambiguities, AreSettledOnlyByAMethodForTheWholeIntersection) {
  using left = signature<craft, body>;
  using right = signature<body, craft>;
  EXPECT_EQ((ties<left, right, signature<craft, craft>>()), 0);
  EXPECT_EQ((ties<left, right, signature<ship, ship>>()), 1);
  EXPECT_EQ((ties<left, signature<rock, craft>>()), 0);
}

TEST(Ambiguities, SeeThroughParametersUnionsVariablesAndVarargs) {
  using floats = is::subtype<is::floating>;
  EXPECT_EQ((ties<signature<box<floats>>, signature<crate<is::any>>>()), 1);
  EXPECT_EQ((ties<signature<box<floats>>, signature<crate<int>>>()), 0);
  EXPECT_EQ((ties<signature<is::one_of<int, rock>>, signature<body>>()), 1);
  EXPECT_EQ((ties<signature<same, same>, signature<is::real, is::integer>>()), 1);
  EXPECT_EQ((ties<signature<same, same>, signature<is::floating, is::integer>>()), 0);
  EXPECT_EQ((ties<signature<box<same>, same>, signature<crate<float>, is::integer>>()), 0);
  EXPECT_EQ((ties<signature<box<same>, same>, signature<crate<float>, is::real>>()), 1);
  EXPECT_EQ((ties<signature<is::varargs<craft>>, signature<body, ship, body>>()), 1);
  EXPECT_EQ((ties<signature<is::varargs<craft>>, signature<rock, ship>>()), 0);
}

}  // namespace
}  // namespace game
