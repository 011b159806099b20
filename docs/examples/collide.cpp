// Multiple dispatch with no arrays in sight.
#include <iostream>
#include <sluice/dispatch.hpp>
#include <string>
#include <variant>

namespace sl = sluice;

struct body : sl::abstract<> {};
struct rock {
  using supertype = body;
};

struct collide_fn : sl::generic<collide_fn> {
  static constexpr auto methods() {
    return sl::method_table(
        sl::method<body, body>("any two", [](auto, auto) { return std::string("bounce"); }));
  }
};
inline constexpr collide_fn collide;

// This could be in another header: a type brings its own methods.
struct ship {
  using supertype = body;
  static constexpr auto methods_for(collide_fn /*function*/) {
    return sl::method_table(sl::method_with_next<ship, rock>(
        "ship hits rock", [](auto next, auto a, auto b) { return "dent, then " + next(a, b); }));
  }
};

int main() {
  const std::string now = collide(ship{}, rock{});  // chosen at compile time
  const std::variant<rock, ship> unknown = ship{};
  const sl::result<std::string> later = sl::visit(collide, unknown, rock{});  // from a table
  std::cout << now << '\n' << sl::which(collide, ship{}, rock{}) << '\n';
  return now == "dent, then bounce" && later == now ? 0 : 1;
}
