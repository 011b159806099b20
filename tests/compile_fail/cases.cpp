// Programs that must not compile. Each case must give one error, with every phrase listed under it.
// With no case defined, the file compiles.
#include <sluice/sluice.hpp>

#include "dispatch/bodies.hpp"

struct grid {};

template <>
struct sluice::array_traits<grid> {
#ifndef MISSING_ELEMENT_TYPE
  using element_type = float;
#endif
#ifndef MISSING_SPACE
  using space = cpu;
#endif
#ifndef MISSING_RANK
  static constexpr std::size_t rank = 1;
#endif
#ifndef MISSING_EXTENTS
  static std::array<index, 1> extents(const grid&);
#endif
#ifndef MISSING_DATA
  static const float* data(const grid&);
#endif
};

// case MISSING_ELEMENT_TYPE
// says array_traits_lack_a_valid_member<grid,
// says member::element_type
// case MISSING_SPACE
// says array_traits_lack_a_valid_member<grid,
// says member::space
// case MISSING_RANK
// says array_traits_lack_a_valid_member<grid,
// says member::rank
// case MISSING_EXTENTS
// says array_traits_lack_a_valid_member<grid,
// says member::extents
// case MISSING_DATA
// says array_traits_lack_a_valid_member<grid,
// says member::data_or_get
float norm_of(const grid& x) {
  const auto outcome = sl::norm(x, 2);
  return outcome ? *outcome : 0;
}

std::size_t misuse([[maybe_unused]] sl::array<float, 1>& host,
                   [[maybe_unused]] sl::array<float, 1, sl::cuda>& device) {
#if defined(NO_METHOD)
  // case NO_METHOD
  // says no_method_matches<game::meet_fn,
  // says arguments<game::ship, int>
  // says signature<game::ship, game::rock>
  const auto outcome = game::meet(game::ship{}, 1);
#elif defined(AMBIGUOUS)
  // case AMBIGUOUS
  // says call_is_ambiguous<game::meet_fn,
  // says arguments<game::ship, game::ship>
  // says signature<game::craft, game::body>
  // says signature<game::body, game::craft>
  // says to_settle_it_define<game::craft, game::craft>
  const auto outcome = game::meet(game::ship{}, game::ship{});
#elif defined(NORM_OF_A_STRANGER)
  // case NORM_OF_A_STRANGER
  // says no_method_matches<sluice::norm_fn,
  // says arguments<game::rock, double,
  // says is::array
  const auto outcome = sl::norm(game::rock{}, 2).value();
#elif defined(ASSIGN_ACROSS_SPACES)
  // case ASSIGN_ACROSS_SPACES
  // says works within one space
  // says sluice::to
  const auto outcome = sl::assign(device, host);
#elif defined(WRONG_SPACE_OPTION)
  // case WRONG_SPACE_OPTION
  // says must name the array's own space
  const auto outcome = sl::norm(host, sl::on(sl::cuda{}));
#else
  const auto outcome = game::meet(game::ship{}, game::rock{});
#endif
  return sizeof outcome;
}
