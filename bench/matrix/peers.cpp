// Eigen, OpenBLAS and a plain read, compiled for this machine. For a whole reduction they are given
// the view as an expert would pass it: as three loops in memory order, with reversals undone.
#include <cblas.h>
#include <omp.h>

#include <Eigen/Core>
#include <cstring>

#include "job.hpp"

namespace bench {
namespace {

using Eigen::Dynamic;

template <class T>
std::complex<double> answer_of(T x) {
  if constexpr (Eigen::NumTraits<T>::IsComplex) {
    return x;
  } else {
    return static_cast<double>(x);
  }
}

/// In Eigen's own arithmetic a sum of bfloat16 stops growing, so those are widened first.
template <class Map>
auto widened(const Map& x) {
  using T = typename Map::Scalar;
  return x.template cast<std::conditional_t<std::is_same_v<T, Eigen::bfloat16>, float, T>>();
}

/// |re| + |im|, as BLAS compares.
template <class Array>
auto sizes(const Array& x) {
  if constexpr (Eigen::NumTraits<typename Array::Scalar>::IsComplex) {
    return x.real().abs() + x.imag().abs();
  } else {
    return x.abs();
  }
}

/// Calls `use(terms, p)` with what a norm or a distance adds up.
template <class Use>
double with_terms(const job& work, Use use) {
  if (work.what == operation::distance)
    return use([](const auto& a, const auto& b) { return (a - b).abs2(); }, 2);
  if (work.p == 2) return use([](const auto& a, const auto&) { return a.abs2(); }, 2);
  if (work.p == 1) return use([](const auto& a, const auto&) { return a.abs(); }, 1);
  if (work.p == 3) return use([](const auto& a, const auto&) { return a.abs().cube(); }, 3);
  return use(
      [p = work.p]<class Array>(const Array& a, const auto&) {
        return a.abs().pow(static_cast<typename Array::RealScalar>(p));
      },
      work.p);
}

/// `plane(data, k)` is number k of the outermost loop.
template <class Plane>
double time_whole(job& work, Plane plane) {
  const auto at = [&](const void* data, std::int64_t k) { return widened(plane(data, k)); };
  const auto fold = [&](auto of_plane, auto join) {
    auto all = of_plane(0);
    for (std::int64_t k = 1; k < work.extents[0]; ++k) all = join(all, of_plane(k));
    return all;
  };
  if (work.what == operation::sum) {
    return seconds_of(work, [&] {
      return answer_of(fold([&](std::int64_t k) { return at(work.x, k).sum(); }, std::plus{}));
    });
  }
  const auto larger = [](auto a, auto b) { return std::max(a, b); };
  if (work.what == operation::iamax) {
    const auto best_of = [&](std::int64_t k) {
      Eigen::Index inner = 0;
      Eigen::Index outer = 0;
      const auto size = sizes(at(work.x, k)).maxCoeff(&inner, &outer);
      return std::pair(size, (k * work.extents[1] + outer) * work.extents[2] + inner);
    };
    return seconds_of(work, [&] { return answer_of(fold(best_of, larger).second); });
  }
  if (work.what == operation::norm && std::isinf(work.p)) {
    return seconds_of(work, [&] {
      return answer_of(
          fold([&](std::int64_t k) { return at(work.x, k).abs().maxCoeff(); }, larger));
    });
  }
  return with_terms(work, [&](auto terms, double p) {
    return seconds_of(work, [&] {
      const auto sum = fold(
          [&](std::int64_t k) { return terms(at(work.x, k), at(work.y, k)).sum(); }, std::plus{});
      return answer_of(p == 1 ? sum : p == 2 ? std::sqrt(sum) : std::pow(sum, 1 / p));
    });
  });
}

/// The job is a dense matrix, which Eigen sees transposed.
template <class T, int Rows, int Columns, bool Colwise>
double time_axis(job& work) {
  const auto at = [&](const void* data) {
    return widened(Eigen::Map<const Eigen::Array<T, Rows, Columns>>(
        static_cast<const T*>(data), work.extents[1], work.extents[0]));
  };
  const auto lines = [](const auto& x) {
    if constexpr (Colwise) {
      return x.colwise();
    } else {
      return x.rowwise();
    }
  };
  const Eigen::Index count = work.extents[Colwise ? 0 : 1];
  const auto time = [&](auto results) {
    using result = typename decltype(results())::Scalar;
    Eigen::Map<Eigen::Array<result, Colwise ? 1 : Dynamic, Colwise ? Dynamic : 1>> out(
        static_cast<result*>(work.out), count);
    return seconds_of(work, [&] { return out = results(), 0.0; });
  };
  if (work.what == operation::sum) return time([&] { return lines(at(work.x)).sum(); });
  if (work.what == operation::iamax) {
    return seconds_of(work, [&] {
      for (Eigen::Index i = 0; i != count; ++i) {
        Eigen::Index* found = static_cast<Eigen::Index*>(work.out) + i;
        Colwise ? sizes(at(work.x)).col(i).maxCoeff(found)
                : sizes(at(work.x)).row(i).maxCoeff(found);
      }
      return 0.0;
    });
  }
  if (work.what == operation::norm && std::isinf(work.p))
    return time([&] { return lines(at(work.x).abs()).maxCoeff(); });
  return with_terms(work, [&](auto terms, double p) {
    const auto sums = [&] { return lines(terms(at(work.x), at(work.y))).sum(); };
    using real = typename decltype(sums())::Scalar;
    return p == 1   ? time(sums)
           : p == 2 ? time([&] { return sums().sqrt(); })
                    : time([&] { return sums().pow(static_cast<real>(1 / p)); });
  });
}

template <class T>
double time_eigen_on(job& work) {
  if (work.axis >= 0) {
    if (work.extents[1] == 3)
      return work.axis == 1 ? time_axis<T, 3, Dynamic, true>(work)
                            : time_axis<T, 3, Dynamic, false>(work);
    return work.axis == 1 ? time_axis<T, Dynamic, Dynamic, true>(work)
                          : time_axis<T, Dynamic, Dynamic, false>(work);
  }
  const auto first = [&](const void* data, std::int64_t k) {
    return static_cast<const T*>(data) + k * work.strides[0];
  };
  using vector = const Eigen::Array<T, Dynamic, 1>;
  if (work.extents[1] > 1) {
    return time_whole(work, [&](const void* data, std::int64_t k) {
      return Eigen::Map<const Eigen::Array<T, Dynamic, Dynamic>, 0, Eigen::OuterStride<>>(
          first(data, k), work.extents[2], work.extents[1], Eigen::OuterStride<>(work.strides[1]));
    });
  }
  if (work.strides[2] == 1) {
    return time_whole(work, [&](const void* data, std::int64_t k) {
      return Eigen::Map<vector>(first(data, k), work.extents[2]);
    });
  }
  return time_whole(work, [&](const void* data, std::int64_t k) {
    return Eigen::Map<vector, 0, Eigen::InnerStride<>>(first(data, k), work.extents[2],
                                                       Eigen::InnerStride<>(work.strides[2]));
  });
}

/// Loads everything from the view's first byte to its last: the limit for any reduction. It reads
/// four quarters side by side, which from memory is faster than reading in order.
std::uint32_t read_lines(const std::byte* first, std::int64_t bytes) {
  using pack [[gnu::vector_size(32)]] = std::uint32_t;
  pack seen[4] = {};
  constexpr std::int64_t step = 2 * sizeof seen;
  const std::int64_t quarter = bytes / 4 / step * step;
  for (std::int64_t done = 0; done != quarter; done += step) {
    for (std::int64_t stream = 0; stream != 4; ++stream) {
      for (std::size_t k = 0; k != step / sizeof(pack); ++k) {
        pack loaded;
        std::memcpy(&loaded, first + stream * quarter + done + k * sizeof loaded, sizeof loaded);
        seen[k % 4] |= loaded;
      }
    }
  }
  const pack all = seen[0] | seen[1] | seen[2] | seen[3];
  std::uint32_t bits = 0;
  for (int lane = 0; lane != 8; ++lane) bits |= all[lane];
  return bits;
}

}  // namespace

extern "C" double time_eigen(job* work) {
  constexpr std::array of_type{time_eigen_on<float>, time_eigen_on<double>,
                               time_eigen_on<Eigen::bfloat16>, time_eigen_on<std::complex<float>>};
  return of_type.at(static_cast<std::size_t>(work->type))(*work);
}

/// BLAS takes one stride.
extern "C" double time_openblas(job* work) {
  if (work->axis >= 0 || work->extents[0] * work->extents[1] != 1) return cannot;
  openblas_set_num_threads(static_cast<int>(work->threads));
  const auto time = [&]<class T, class Result>(Result (*routine)(blasint, const T*, blasint)) {
    const auto n = static_cast<blasint>(work->extents[2]);
    const auto step = static_cast<blasint>(work->strides[2]);
    return seconds_of(*work,
                      [&] { return answer_of(routine(n, static_cast<const T*>(work->x), step)); });
  };
  const auto choose = [&](auto nrm2, auto iamax) {
    return work->what == operation::iamax                  ? time(iamax)
           : work->what == operation::norm && work->p == 2 ? time(nrm2)
                                                           : cannot;
  };
  const auto of_reals = [&](auto asum, auto sum, auto nrm2, auto iamax) {
    return work->what == operation::sum                    ? time(sum)
           : work->what == operation::norm && work->p == 1 ? time(asum)
                                                           : choose(nrm2, iamax);
  };
  switch (work->type) {
    case element::float32: return of_reals(cblas_sasum, cblas_ssum, cblas_snrm2, cblas_isamax);
    case element::float64: return of_reals(cblas_dasum, cblas_dsum, cblas_dnrm2, cblas_idamax);
    case element::complex64: return choose(cblas_scnrm2, cblas_icamax);
    default: return cannot;
  }
}

/// Here the job's one extent counts bytes.
extern "C" double time_plain_read(job* work) {
  const std::int64_t share = work->extents[0] / work->threads;
  const auto read = [&](int part) {
    const auto from = [&](const void* data) {
      return read_lines(static_cast<const std::byte*>(data) + part * share, share);
    };
    return from(work->x) | (work->what == operation::distance ? from(work->y) : 0);
  };
  if (work->threads == 1) return seconds_of(*work, [&] { return answer_of(read(0)); });
  return seconds_of(*work, [&] {
    std::uint32_t bits = 0;
#pragma omp parallel num_threads(static_cast<int>(work->threads)) reduction(| : bits)
    bits |= read(omp_get_thread_num());
    return answer_of(bits);
  });
}

}  // namespace bench
