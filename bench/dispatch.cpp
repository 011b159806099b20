// A call on two variants through Sluice's table, beside std::visit.
#include <random>
#include <sluice/dispatch.hpp>

#include "race.hpp"

namespace {

namespace sl = sluice;

struct shape : sl::abstract<> {};

template <int Kind>
struct piece {
  using supertype = shape;
  static constexpr int kind = Kind;
  int size = 1;
};
using any_piece = std::variant<piece<1>, piece<2>, piece<3>, piece<4>>;

constexpr auto general = [](const auto& a, const auto& b) {
  return a.kind * a.size + b.kind * b.size;
};
constexpr auto alike = []<int Kind>(const piece<Kind>& a, const piece<Kind>& b) {
  return a.size * b.size;
};

struct score_fn : sl::generic<score_fn> {
  static constexpr auto methods() {
    using same = sl::is::var<'T', shape>;
    return sl::method_table(sl::method<shape, shape>("general", general),
                            sl::method<same, same>("alike", alike));
  }
};

struct overloads : std::remove_const_t<decltype(general)>, std::remove_const_t<decltype(alike)> {
  using decltype(general)::operator();
  using decltype(alike)::operator();
};

template <class Score>
[[gnu::noinline]] double total(const std::vector<any_piece>& pieces, Score score) {
  long sum = 0;
  for (std::size_t i = 1; i < pieces.size(); ++i) sum += score(pieces[i - 1], pieces[i]);
  return static_cast<double>(sum);
}

bench::race race_of(const std::string& name, std::size_t period) {
  const std::array<any_piece, 4> kinds{piece<1>{}, piece<2>{}, piece<3>{}, piece<4>{}};
  std::minstd_rand random(1);
  std::vector<any_piece> pieces(1 << 16);
  for (std::size_t i = 0; i != pieces.size(); ++i) {
    pieces[i] = i < period ? kinds.at(random() % kinds.size()) : pieces[i - period];
  }
  const auto ours = [pieces] {
    return total(pieces, [](const auto& a, const auto& b) {
      return sl::visit(score_fn{}, a, b).value_or(0);
    });
  };
  const auto standard = [pieces] {
    return total(pieces,
                 [](const auto& a, const auto& b) { return std::visit(overloads{}, a, b); });
  };
  return {name,
          static_cast<double>(pieces.size() * sizeof(any_piece)),
          standard(),
          {{"Sluice", ours}, {"std::visit", standard}},
          {{1 / 1.1, {"std::visit"}}}};
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  return bench::run_races(argc, argv,
                          {race_of("65536 two-argument calls, predictable", 8),
                           race_of("65536 two-argument calls, random", 1 << 16)});
}
