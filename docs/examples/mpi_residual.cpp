// The residual of Poisson's equation, on a grid whose rows are shared out between MPI ranks.
#include <cmath>
#include <iostream>
#include <sluice/mpi.hpp>

namespace sl = sluice;
using sl::range_slice;

constexpr sl::index n = 100;

/// Whether the residual's norm, and the place of its largest element, are what they should be.
bool check_residual(int rank, int ranks) {
  const sl::index first = n * rank / ranks;
  const sl::index rows = n * (rank + 1) / ranks - first;

  // This rank's rows of u = x^2 + y^2, with a halo. It solves laplacian(u) = 4, except at one
  // point.
  auto u = sl::zeros<double>({rows + 2, n + 2});
  for (sl::index i = 0; u && i != rows + 2; ++i) {
    for (sl::index j = 0; j != n + 2; ++j) {
      const sl::index y = first + i - 1;
      const sl::index x = j - 1;
      (*u)(i, j) = static_cast<double>(x * x + y * y + (y == 70 && x == 5 ? 1 : 0));
    }
  }
  const auto at = [&](sl::index down, sl::index right) {
    return sl::slice(u, range_slice{1 + down, rows + 1 + down},
                     range_slice{1 + right, n + 1 + right});
  };

  // Had this rank failed to allocate u, every rank would get that error from the reductions.
  const sl::mpi::shard residual(MPI_COMM_WORLD,
                                at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0) - 4,
                                {first, 0}, {n, n});
  const auto size = sl::norm(residual);  // one pass over the rows, and one collective
  const auto worst = sl::iamax(residual);
  if (rank == 0) std::cout << "residual " << size << ", largest at index " << worst << '\n';
  return std::abs(size.value_or(0) - std::sqrt(20.0)) < 1e-14 && worst == 70 * n + 5;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool is_right = check_residual(rank, ranks);
  MPI_Finalize();
  return is_right ? 0 : 1;
}
