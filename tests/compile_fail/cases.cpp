// Programs that must not compile. Each case must give one error, with every phrase listed under it.
// With no case defined, the file compiles.
#include <sluice/sluice.hpp>

#include "dispatch/bodies.hpp"

struct grid {};

struct collective {
  [[nodiscard]] collective with_error(const sluice::error& /*failure*/) const { return *this; }
  static constexpr auto methods_for(sluice::norm_fn /*function*/) {
    return sluice::method_table(sluice::method<collective, sluice::is::real, sluice::is::any>(
        "collective", [](const auto&... /*args*/) { return sluice::result<float>(); }));
  }
};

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
#if defined(MUTABLE_DATA_ONLY)
  static float* data(grid&);
#elif !defined(MISSING_DATA)
  static const float* data(const grid&);
#endif
#ifdef STRIDES_NOT_STATIC
  std::array<index, 1> strides(const grid&);
#endif
#ifdef WHERE_NOT_CONST
  static cpu where(grid&);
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
// case MUTABLE_DATA_ONLY
// says member::data>
// case STRIDES_NOT_STATIC
// says member::strides
// case WHERE_NOT_CONST
// says member::where
float norm_of(const grid& x) {
  const auto outcome = sl::norm(x, 2);
  return outcome ? *outcome : 0;
}

struct forgets_options {
  static constexpr auto methods_for(sl::norm_fn /*function*/) {
    return sl::method_table(
        sl::method<forgets_options, is::real>("short", game::says("")),
        sl::method<forgets_options, is::real, is::any>("whole", game::says("")));
  }
};

struct comet : game::body {
  using supertype = game::body;
};

struct mixed_fn : sl::generic<mixed_fn> {
  static constexpr auto methods() {
    return sl::method_table(sl::method<int>("signed", [](int) { return -1; }),
                            sl::method<char>("unsigned", [](char) { return 1U; }));
  }
};

void misuse([[maybe_unused]] sl::array<float, 1>& host,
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
#elif defined(READ_ONLY)
  // case READ_ONLY
  // says the destination is read-only
  const auto outcome = sl::fill(std::as_const(host), 1);
#elif defined(REFERENCE_PATTERN)
  // case REFERENCE_PATTERN
  // says patterns take no const and no reference
  const auto outcome = sl::method<const game::rock&>("never", game::says(""));
#elif defined(WRONG_ARITY)
  // case WRONG_ARITY
  // says wrong number of patterns
  const auto outcome = sl::norm(forgets_options{});
#elif defined(DERIVED_FROM_ABSTRACT)
  // case DERIVED_FROM_ABSTRACT
  // says derives from an abstract type
  const auto outcome = game::meet(comet{}, game::rock{});
#elif defined(MIXED_RETURNS)
  // case MIXED_RETURNS
  // says numbers of one signedness
  const auto outcome = sl::visit(mixed_fn{}, std::variant<int, char>());
#elif defined(WRONG_SPACE_OPTION)
  // case WRONG_SPACE_OPTION
  // says must name the array's own space
  const auto outcome = sl::norm(host, sl::on(sl::cuda{}));
#elif defined(FUNCTOR_ON_CUDA_FROM_CPP)
  // case FUNCTOR_ON_CUDA_FROM_CPP
  // says from a .cu file
  const auto outcome = sl::reduce([](float a, float b) { return a + b; }, device);
#elif defined(FUNCTOR_ON_OPENCL)
  // case FUNCTOR_ON_OPENCL
  // says cannot run on sluice::opencl
  const auto outcome =
      sl::reduce([](float a, float b) { return a + b; }, sl::array<float, 1, sl::opencl>());
#elif defined(RESULT_OF_AN_ERROR_CARRIER)
  // case RESULT_OF_AN_ERROR_CARRIER
  // says would skip a call that others wait for
  const auto outcome = sl::norm(sl::result<collective>());
#elif defined(CLIPPING_INTEGERS)
  // case CLIPPING_INTEGERS
  // says cannot scale integers
  const auto outcome = sl::clip_norm(std::vector<std::vector<int>>(1), 1);
#elif defined(MERGE_OF_TWO_REDUCTIONS)
  // case MERGE_OF_TWO_REDUCTIONS
  // says states of one reduction
  const auto outcome = sl::merge(sl::partial(sl::sum, host), sl::partial(sl::norm, host));
#elif defined(EXPRESSION_ACROSS_SPACES)
  // case EXPRESSION_ACROSS_SPACES
  // says must be in one space
  // says sluice::to
  const auto outcome = host - device;
#elif defined(FRACTIONS_INTO_INTEGERS)
  // case FRACTIONS_INTO_INTEGERS
  // says sluice::cast
  std::vector<int> whole(1);
  const auto outcome = sl::assign(whole, host * 2);
#elif defined(GET_OF_AN_EXPRESSION)
  // case GET_OF_AN_EXPRESSION
  // says sluice::eval it
  const auto outcome = sl::get(host + 1, 0);
#elif defined(ONE_BASED_SUM)
  // case ONE_BASED_SUM
  // says is for positions
  const auto outcome = sl::sum(host, sl::one_based);
#elif defined(CORRECTED_MEAN)
  // case CORRECTED_MEAN
  // says is for var and stddev
  const auto outcome = sl::mean(host, sl::correction{1});
#elif defined(PARTIAL_OF_OWN_POSITIONS)
  // case PARTIAL_OF_OWN_POSITIONS
  // says takes positions has no partial result
  struct last_position {
    using state = sl::index;
    static state identity() { return 0; }
    static void accumulate(state& s, float, sl::index at) { s = merge(s, at); }
    static state merge(state a, state b) { return std::max(a, b); }
    static state finish(state s) { return s; }
  };
  const auto outcome = sl::partial(last_position{}, host);
#elif defined(IF_ANY)
  // case IF_ANY
  // says deleted
  const bool outcome{sl::any(host)};
#elif defined(INTO_ANOTHER_TYPE)
  // case INTO_ANOTHER_TYPE
  // says the result's element type
  const auto outcome = sl::iamax(host, sl::into(sl::slice(host, 0)));
#elif defined(INTO_ANOTHER_SPACE)
  // case INTO_ANOTHER_SPACE
  // says in the input's space
  const auto outcome = sl::sum(device, sl::into(sl::slice(host, 0)));
#elif defined(TWO_AXES_OPTIONS)
  // case TWO_AXES_OPTIONS
  // says one sluice::axes
  const auto outcome = sl::sum(host, sl::axes{0}, sl::axes{0, 1});
#else
  const auto outcome = game::meet(game::ship{}, game::rock{});
#endif
  static_cast<void>(outcome);
}
