// A small hierarchy and a generic function over it. Neither knows the types that tests add later.
#pragma once

#include <sluice/dispatch.hpp>
#include <string>

namespace sl = sluice;
namespace is = sluice::is;

namespace game {

struct body : sl::abstract<> {};
struct craft : sl::abstract<body> {};
struct rock {
  using supertype = body;
};
struct ship {
  using supertype = craft;
};

constexpr auto says(const char* text) {
  return [text](const auto&... /*args*/) { return std::string(text); };
}

struct meet_fn : sl::generic<meet_fn> {
  static constexpr auto methods() {
    return sl::method_table(sl::method<body, body>("bodies", says("bounce")),
                            sl::method<ship, rock>("ship and rock", says("crash")),
                            sl::method<craft, body>("craft first", says("steer")),
                            sl::method<body, craft>("craft second", says("dodge")));
  }
};
inline constexpr meet_fn meet;

template <class Body>
std::string meet_a_rock(const Body& x) {
  return meet(x, rock{});
}

}  // namespace game
