// Sluice's side of the matrix. It is given each view as it is, as a strided one.
#include <sluice/sluice.hpp>

#include "job.hpp"

namespace bench {
namespace {

namespace sl = sluice;

template <class T>
std::complex<double> answer_of(const sl::result<T>& outcome) {
  if constexpr (std::is_void_v<T>) {
    return outcome ? 0 : NAN;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return outcome ? static_cast<double>(*outcome) : NAN;
  } else {
    return outcome.value_or(NAN);
  }
}

/// `options<T>()` are those for results of type T.
template <class View, class Options>
double time_views(job& work, const View& x, const View& y, Options options) {
  using type = sl::element_t<View>;
  const auto time = [&]<class T>(T, auto call) {
    const auto given = options.template operator()<T>();
    return seconds_of(work, [&] { return answer_of(std::apply(call, given)); });
  };
  const double p = work.p;
  switch (work.what) {
    case operation::norm:
      return time(sl::norm_t<type>{},
                  [&](const auto&... given) { return sl::norm(x, p, given...); });
    case operation::sum:
      return time(sl::sum_t<type>{}, [&](const auto&... given) { return sl::sum(x, given...); });
    case operation::iamax:
      return time(sl::index{}, [&](const auto&... given) { return sl::iamax(x, given...); });
    case operation::var:
      return time(sl::norm_t<type>{}, [&](const auto&... given) { return sl::var(x, given...); });
    case operation::logsumexp:
      if constexpr (std::is_same_v<type, float>) {
        return time(float{}, [&](const auto&... given) { return sl::logsumexp(x, given...); });
      }
      return cannot;
    default:
      return time(sl::norm_t<type>{},
                  [&](const auto&... given) { return sl::norm(x - y, given...); });
  }
}

template <class T, std::size_t Rank>
auto view_of(const job& work, const void* data) {
  std::array<sl::index, Rank> extents{};
  std::array<sl::index, Rank> strides{};
  std::copy_n(work.extents.begin(), Rank, extents.begin());
  std::copy_n(work.strides.begin(), Rank, strides.begin());
  return sl::view(static_cast<const T*>(data), extents, strides,
                  sl::cpu{static_cast<int>(work.threads)})
      .value();
}

template <class T, std::size_t Rank>
double time_rank(job& work) {
  const auto x = view_of<T, Rank>(work, work.x);
  const auto y = view_of<T, Rank>(work, work.y);
  if constexpr (Rank == 2) {
    if (work.axis >= 0) {
      return time_views(work, x, y, [&]<class Result>() {
        const auto out =
            sl::view(static_cast<Result*>(work.out), {x.extent(work.axis == 0 ? 1 : 0)}, x.space());
        return std::tuple(sl::axes{work.axis}, sl::into(out));
      });
    }
  }
  return time_views(work, x, y, []<class>() { return std::tuple(); });
}

template <class T>
double time_type(job& work) {
  constexpr std::array of_rank{time_rank<T, 1>, time_rank<T, 2>, time_rank<T, 3>, time_rank<T, 4>};
  return of_rank.at(static_cast<std::size_t>(work.rank - 1))(work);
}

}  // namespace

extern "C" double time_sluice(job* work) {
  constexpr std::array of_type{time_type<float>, time_type<double>, time_type<sl::bfloat16>,
                               time_type<std::complex<float>>};
  return of_type.at(static_cast<std::size_t>(work->type))(*work);
}

}  // namespace bench
