#include "support/statistics.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>

#include "support/element_types.hpp"

namespace test {
namespace {

using sluice::dtype;
using namespace sluice::detail;
using enum statistic;

bool has_floats(dtype type) {
  return is_half(type) || type == dtype::float32 || type == dtype::complex64;
}
bool sums_are_signed(dtype type) { return is_signed_integer(type) || type == dtype::boolean; }
wide epsilon_of(dtype type) { return has_floats(type) ? 0x1p-23L : 0x1p-52L; }
wide tiniest_of(dtype type) { return has_floats(type) ? 0x1p-149L : 0x1p-1074L; }

expectation wrapped(statistic what, dtype type, std::span<const number> x,
                    std::span<const number> y) {
  const auto bits = [](wide value) {
    return static_cast<std::uint64_t>(static_cast<__int128_t>(value));
  };
  std::uint64_t all = what == prod ? 1 : 0;
  for (std::size_t i = 0; i != x.size(); ++i) {
    const std::uint64_t each = bits(what == asum ? std::abs(x[i].real()) : x[i].real());
    all = what == prod ? all * each
                       : all + each * (what == dot      ? bits(y[i].real())
                                       : what == sum_sq ? each
                                                        : 1);
  }
  return {sums_are_signed(type) ? static_cast<wide>(static_cast<std::int64_t>(all))
                                : static_cast<wide>(all)};
}

wide taxicab(const number& z) { return std::abs(z.real()) + std::abs(z.imag()); }

expectation summed(statistic what, dtype type, std::span<const number> x,
                   std::span<const number> y) {
  number all = 0;
  wide magnitudes = 0;
  for (std::size_t i = 0; i != x.size(); ++i) {
    const number term =
        what == dot      ? (is_complex(type) ? std::conj(x[i]) * y[i] : x[i].real() * y[i].real())
        : what == sum_sq ? x[i].real() * x[i].real() + x[i].imag() * x[i].imag()
        : what == asum   ? taxicab(x[i])
                         : x[i];
    all += term;
    // A part that is not finite leaves the sum of the other parts as accurate as ever.
    const auto if_finite = [](wide part) { return std::isfinite(part) ? part : 0; };
    magnitudes += std::hypot(if_finite(term.real()), if_finite(term.imag()));
  }
  const auto terms = static_cast<wide>(x.size());
  const wide over = what == mean ? terms : 1;
  return {{all.real() / over, all.imag() / over},
          32 * epsilon_of(type) * magnitudes / over + terms * tiniest_of(type)};
}

expectation multiplied(dtype type, std::span<const number> x) {
  number all = 1;
  for (const number& each : x) all = is_complex(type) ? all * each : all.real() * each.real();
  return {all,
          2 * static_cast<wide>(x.size()) * epsilon_of(type) * std::abs(all) + tiniest_of(type)};
}

std::size_t position_of(statistic what, dtype type, std::span<const number> x) {
  const auto key = [&](const number& z) {
    // As in BLAS, |re| + |im| is rounded to the elements' precision, though here it cannot
    // overflow.
    const wide size = type == dtype::complex64 ? 2 * wide{static_cast<float>(taxicab(z) / 2)}
                      : type == dtype::complex128
                          ? 2 * wide{std::abs(static_cast<double>(z.real())) / 2 +
                                     std::abs(static_cast<double>(z.imag())) / 2}
                          : taxicab(z);
    return (what >= iamin ? size : z.real()) * (what == argmin || what == iamin ? -1 : 1);
  };
  std::size_t best = 0;
  for (std::size_t i = 0; i != x.size(); ++i) {
    if (std::isnan(key(x[i]))) return i;
    if (key(x[i]) > key(x[best])) best = i;
  }
  return best;
}

wide extreme_of(bool largest, std::span<const number> x) {
  const auto order = [](wide value) { return std::pair(value, !std::signbit(value)); };
  wide best = x[0].real();
  for (const number& each : x) {
    if (std::isnan(each.real())) return each.real();
    if ((order(each.real()) > order(best)) == largest) best = each.real();
  }
  return best;
}

expectation spread(const statistic_case& wanted, dtype type, std::span<const number> x) {
  const auto terms = static_cast<wide>(x.size());
  // Each round leaves the mean of what the last left, however large the first is.
  std::vector<number> deviations(x.begin(), x.end());
  for (int round = 0; round != 3; ++round) {
    const number center = std::accumulate(deviations.begin(), deviations.end(), number{}) / terms;
    for (number& each : deviations) each -= center;
  }
  wide squares = 0;
  for (const number& each : deviations) squares += std::norm(each);
  const wide variance = terms > wanted.p ? squares / (terms - wanted.p) : NAN;
  const wide value = wanted.what == stddev ? std::sqrt(variance) : variance;
  const wide largest = has_floats(type) ? FLT_MAX : DBL_MAX;
  if (value > largest) return {std::numeric_limits<wide>::infinity()};
  return {value, value == 0 ? 0 : 128 * epsilon_of(type) * value + tiniest_of(type)};
}

expectation log_of_exponentials(dtype type, std::span<const number> x) {
  wide top = -std::numeric_limits<wide>::infinity();
  for (const number& each : x) top = std::isnan(top) || each.real() <= top ? top : each.real();
  if (!std::isfinite(top)) return {top};
  wide all = 0;
  for (const number& each : x) all += std::exp(each.real() - top);
  const wide value = top + std::log(all);
  return {value, 32 * epsilon_of(type) * std::max<wide>(1, std::abs(value))};
}

}  // namespace

reducer_choice choice_for(const statistic_case& wanted) {
  const auto choices =
      []<class... All>(reduction_list<All...>) {
        return std::array{choice_of<All>()...};
      }(reduction_list<norm_reduction, var_reduction, stddev_reduction, logsumexp_reduction,
                       mean_reduction, sum_reduction, sum_sq_reduction, asum_reduction,
                       count_reduction, any_reduction, all_reduction, prod_reduction, dot_reduction,
                       minimum_reduction, maximum_reduction, extrema_reduction, argmin_reduction,
                       argmax_reduction, iamin_reduction, iamax_reduction>{});
  reducer_choice choice = choices.at(static_cast<std::size_t>(wanted.what));
  choice.parameter = wanted.p;
  return choice;
}

dtype result_type_of(statistic what, dtype type) {
  const dtype real = has_floats(type) ? dtype::float32 : dtype::float64;
  if (what == any || what == all) return dtype::boolean;
  if (what == count || what >= argmin) return dtype::int64;
  if (what >= minimum) return type;
  if (what < mean) return real;
  if (is_integer(type) && what != mean) return sums_are_signed(type) ? dtype::int64 : dtype::uint64;
  return is_complex(type) && what != sum_sq && what != asum ? type : real;
}

expectation reference_of(const statistic_case& choice, dtype type, std::span<const number> x,
                         std::span<const number> y) {
  const statistic what = choice.what;
  const auto found = static_cast<std::size_t>(
      std::ranges::count_if(x, [](const number& z) { return z != number{}; }));
  if (what == count) return {static_cast<wide>(found)};
  if (what == any || what == all) return {(what == any ? found != 0 : found == x.size()) ? 1 : 0};
  if (what >= argmin) return {static_cast<wide>(position_of(what, type, x))};
  if (what >= minimum) return {extreme_of(what == maximum, x)};
  if (what == var || what == stddev || what == logsumexp) {
    std::vector<number> widened(x.begin(), x.end());
    if (is_integer(type)) {
      for (number& each : widened) each = static_cast<double>(each.real());
    }
    return what == logsumexp ? log_of_exponentials(type, widened) : spread(choice, type, widened);
  }
  if (what == norm) {
    std::vector<wide> magnitudes;
    for (const number& z : x) magnitudes.push_back(std::hypot(z.real(), z.imag()));
    const wide value = reference_norm(magnitudes, choice.p);
    const wide factor = choice.p == 0 ? 0 : std::max(1.0, 1 / std::abs(choice.p));
    return {value, 32 * epsilon_of(type) * factor * value + tiniest_of(type)};
  }
  if (is_integer(type) && what != mean) return wrapped(what, type, x, y);
  return what == prod ? multiplied(type, x) : summed(what, type, x, y);
}

bool agrees(const number& actual, const expectation& expected, bool signed_zero) {
  const auto near = [&](wide a, wide b) {
    if (!std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return a == b || std::abs(a - b) <= expected.tolerance;
  };
  const wide real = expected.value.real();
  if (signed_zero && real == 0 && std::signbit(real) != std::signbit(actual.real())) return false;
  return near(actual.real(), real) && near(actual.imag(), expected.value.imag());
}

std::vector<std::byte> encode(dtype type, std::span<const number> values) {
  std::vector<std::byte> bytes(values.size() * size_of(type));
  with_element_type(type, [&]<class T>() {
    for (std::size_t i = 0; i != values.size(); ++i) {
      const T element = test::to_element<T>(values[i]);
      std::memcpy(&bytes[i * sizeof(T)], &element, sizeof(T));
    }
  });
  return bytes;
}

std::vector<number> decode(dtype type, std::span<const std::byte> bytes) {
  std::vector<number> values(bytes.size() / size_of(type));
  with_element_type(type, [&]<class T>() {
    for (std::size_t i = 0; i != values.size(); ++i) {
      T element;
      std::memcpy(static_cast<void*>(&element), &bytes[i * sizeof(T)], sizeof(T));
      if constexpr (is_complex(sluice::dtype_of<T>)) {
        values[i] = number(element);
      } else {
        values[i] = static_cast<wide>(element);
      }
    }
  });
  return values;
}

}  // namespace test
