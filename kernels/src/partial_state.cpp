#include <cmath>
#include <cstring>
#include <sluice/expressions/promotion.hpp>
#include <sluice/ops/reduction.hpp>
#include <sluice/partial_state.hpp>

#include "host_state.hpp"

namespace sluice::detail {
namespace {

using wide = long double;
using number = std::complex<wide>;
using enum statistic;

static_assert(std::numeric_limits<wide>::digits >= 64 &&
                  std::numeric_limits<wide>::max_exponent >= 4096,
              "a state must hold any element, and the square of any");

bool is_position(statistic what) { return what >= argmin; }
bool is_extreme(statistic what) { return what >= minimum && what <= extrema; }

/// Whether the state is an integer that merges by addition.
bool is_tally(const partial_state& state) {
  const statistic what = state.choice.what;
  return (what == norm && state.choice.p == 0) ||
         (is_integer(state.type) && what != prod && what < minimum);
}

template <class Use>
auto with_element_type(dtype type, Use use) {
  return mp::mp_with_index<mp::mp_size<element_types>>(
      static_cast<std::size_t>(type),
      [&](auto position) { return use(mp::mp_at<element_types, decltype(position)>{}); });
}

number number_in(const raw_value& bytes, dtype type) {
  return with_element_type(type, [&]<class T>(T x) {
    std::memcpy(static_cast<void*>(&x), bytes.bytes.data(), sizeof x);
    if constexpr (half_precision<T>) {
      return number(static_cast<float>(x));
    } else if constexpr (is_complex(dtype_of<T>)) {
      return number(x);
    } else {
      return number(static_cast<wide>(x));
    }
  });
}

void write_number(const number& x, dtype type, void* values, std::size_t position = 0) {
  with_element_type(type, [&]<class T>(T value) {
    if constexpr (is_complex(dtype_of<T>)) {
      value = T(x);
    } else {
      value = static_cast<std::conditional_t<half_precision<T>, float, T>>(x.real());
    }
    std::memcpy(static_cast<std::byte*>(values) + position * sizeof value, &value, sizeof value);
  });
}

/// Moves a product's exponent out of its mantissa.
void set_product(partial_state& state, const number& mantissa, index exponent) {
  constexpr index farthest = index{1} << 61;
  const wide largest = std::fmax(std::abs(mantissa.real()), std::abs(mantissa.imag()));
  const int taken = std::isnormal(largest) ? std::ilogb(largest) : 0;
  state.first = std::ldexp(mantissa.real(), -taken);
  state.second = std::ldexp(mantissa.imag(), -taken);
  state.position = std::clamp(exponent + taken, -farthest, farthest);
}

void merge_products(partial_state& a, const partial_state& b) {
  a.word *= b.word;
  const number product = is_complex(a.type) ? number(a.first, a.second) * number(b.first, b.second)
                                            : number(a.first * b.first);
  set_product(a, product, a.position + b.position);
}

/// Adds to a sum, and keeps what that rounds away, so that the error does not grow with the number
/// of merges.
void add_to(wide& sum, double& lost, wide term, wide term_lost) {
  const wide rounded = sum + term;
  const wide taken = rounded - sum;
  const wide rest = (sum - (rounded - taken)) + (term - taken) + term_lost + lost;
  sum = std::isfinite(rest) ? rounded + rest : rounded;
  lost = std::isfinite(rest) ? static_cast<double>(rest - (sum - rounded)) : 0;
}

void merge_norms(partial_state& a, partial_state b) {
  const double p = a.choice.p;
  if (std::isnan(b.first) || (p > 0 ? b.first > a.first : b.first < a.first)) {
    std::swap(a.first, b.first);
    std::swap(a.second, b.second);
    std::swap(a.lost, b.lost);
  }
  // Zero, infinity and NaN decide by themselves where they lead.
  if (!std::isnormal(a.first)) return;
  const wide ratio = b.first / a.first;
  const wide weight = p == 2 ? ratio * ratio : std::pow(ratio, wide{p});
  add_to(a.second, a.lost[1], b.second * weight, b.lost[1] * weight);
}

/// NaN wins, and -0 is below +0.
wide extreme_of(wide a, wide b, bool highest) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  const bool is_below = a < b || (a == b && std::signbit(a));
  return is_below == highest ? b : a;
}

template <class F>
F finished_norm(const partial_state& state) {
  if (!std::isnormal(state.first)) return static_cast<F>(state.first);
  const wide p = state.choice.p;
  const wide root =
      state.first * (p == 2 ? std::sqrt(state.second) : std::pow(state.second, 1 / p));
  if (!std::isfinite(root) || !std::isinf(static_cast<F>(root))) return static_cast<F>(root);
  int exponent = 0;
  const auto mantissa = static_cast<double>(std::frexp(root, &exponent));
  // Below 2^-12 only a lone element has a finite norm, which is exact.
  const auto sensitivity =
      static_cast<double>(std::abs(p) < 0x1p-12L ? 1 : std::fmax(1, 1 / std::abs(p)));
  return scale_to<F>(mantissa, exponent, sensitivity);
}

}  // namespace

void read_divisor(partial_state& state, std::complex<double> divisor) noexcept {
  state.first = divisor.real() < 0 ? 0 : wide{divisor.imag()} / divisor.real();
  state.second = 1;
  state.is_blank = false;
  if (state.choice.p == 0) state.word = static_cast<std::uint64_t>(state.first);
}

part_reader::part_reader(partial_state& state, const reducer_choice& wanted,
                         index_span extents) noexcept
    : state_(state), choice_{wanted.what, wanted.p}, type_(state.type) {
  state.choice.p = wanted.what == norm ? wanted.p : 0;
  state.is_blank = false;
  state.choice.origin = wanted.origin;
  state.count = layout::dense(extents).size();
  if (wanted.what == any || wanted.what == all || (wanted.what == norm && wanted.p == 0)) {
    choice_.what = count;
    type_ = dtype::int64;
  } else if (wanted.what == norm) {
    choice_.what = divisor;
    type_ = complex_type_of(state.type);
  } else if (is_position(wanted.what)) {
    type_ = dtype::complex128;  // as large as the index and its key
  }
  for (std::size_t k = 0; k != places_.size(); ++k) {
    places_[k] = {values_[k].bytes.data(), static_cast<std::uint32_t>(size_of(type_)),
                  static_cast<std::uint32_t>(alignment_of(type_))};
  }
}

void part_reader::read() noexcept {
  const quiet_arithmetic quietly;
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(values_[0].bytes);
  if (is_position(choice_.what)) {
    state_.position = static_cast<index>(words[0]);
    state_.word = words[1];
    return;
  }
  const number value = number_in(values_[0], type_);
  if (is_integer(type_)) state_.word = words[0];
  if (choice_.what == divisor) {
    read_divisor(state_, std::complex<double>(value));
  } else if (choice_.what == prod) {
    set_product(state_, value, 0);
  } else if (is_extreme(choice_.what)) {
    state_.first = value.real();
    state_.second = number_in(values_[places().size() - 1], type_).real();
  } else {
    const auto weight = static_cast<wide>(choice_.what == mean ? state_.count : 1);
    state_.first = value.real() * weight;
    state_.second = value.imag() * weight;
  }
}

result<void> merge_into(partial_state& state, const partial_state& later) {
  const quiet_arithmetic quietly;
  if (state.is_blank || later.is_blank) {
    if (state.is_blank) state = later;
    return {};
  }
  if (state.choice.p != later.choice.p) {
    return fail(errc::invalid_argument, "merge",
                {"one state has p = ", state.choice.p, " and another p = ", later.choice.p,
                 "; take them all with one p"});
  }
  if (state.choice.origin != later.choice.origin) {
    return fail(errc::invalid_argument, "merge",
                {"only some of the states count from 1; pass sluice::one_based to all or none"});
  }
  if (state.count == 0 || later.count == 0) {
    if (state.count == 0) state = later;
    return {};
  }
  if (state.is_placed != later.is_placed) {
    return fail(errc::invalid_argument, "merge",
                {"only some of the positions have been placed; place all of them or none"});
  }
  const index before = state.count;
  if (__builtin_add_overflow(before, later.count, &state.count)) {
    return fail(errc::too_large, "merge",
                {before, " and ", later.count, " elements overflow 64 bits; merge fewer"});
  }
  const statistic what = state.choice.what;
  if (is_position(what)) {
    const index position = later.position + (later.is_placed ? 0 : before);
    if (later.word > state.word || (later.word == state.word && position < state.position)) {
      state.word = later.word;
      state.position = position;
    }
  } else if (is_tally(state)) {
    state.word += later.word;
  } else if (what == norm) {
    merge_norms(state, later);
  } else if (what == prod) {
    merge_products(state, later);
  } else if (is_extreme(what)) {
    state.first = extreme_of(state.first, later.first, false);
    state.second = extreme_of(state.second, later.second, true);
  } else {
    add_to(state.first, state.lost[0], later.first, later.lost[0]);
    add_to(state.second, state.lost[1], later.second, later.lost[1]);
  }
  return {};
}

result<void> finish_into(std::string_view operation, const partial_state& state, void* values) {
  const quiet_arithmetic quietly;
  const statistic what = state.choice.what;
  if (state.count == 0 && needs_elements(state.choice)) {
    return fail(errc::empty, operation,
                {"no part has an element, and this reduction has no value for none; test the "
                 "state's count() first"});
  }
  const auto write = [&](const number& x) { write_number(x, state.type, values); };
  if (is_position(what)) {
    *static_cast<index*>(values) = state.position + state.choice.origin;
  } else if (state.count == 0) {
    write(what == prod || what == all ? 1 : 0);
  } else if (what == any || what == all) {
    write(static_cast<index>(state.word) >= (what == any ? 1 : state.count) ? 1 : 0);
  } else if (is_extreme(what)) {
    write(what == maximum ? state.second : state.first);
    if (what == extrema) write_number(state.second, state.type, values, 1);
  } else if (is_integer(state.type)) {
    std::memcpy(values, &state.word, sizeof state.word);
  } else if (what == norm) {
    write(state.choice.p == 0            ? static_cast<wide>(state.word)
          : state.type == dtype::float32 ? finished_norm<float>(state)
                                         : finished_norm<double>(state));
  } else if (what == prod) {
    const auto exponent = static_cast<int>(std::clamp<index>(state.position, -8192, 8192));
    write({std::ldexp(state.first, exponent), std::ldexp(state.second, exponent)});
  } else {
    write(number(state.first, state.second) / static_cast<wide>(what == mean ? state.count : 1));
  }
  return {};
}

}  // namespace sluice::detail
