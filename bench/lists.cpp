// A list of arrays on the CPU and on OpenCL. gpu_norm.cpp has it on CUDA.
#include "list_race.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  namespace sl = sluice;
  constexpr sl::index width = 256;
  std::vector races{bench::list_race("CPU, one thread", sl::cpu{.threads = 1}, width),
                    bench::list_race("CPU, all threads", sl::cpu{}, width)};
  if (sl::available<sl::opencl>()) races.push_back(bench::list_race("OpenCL", sl::opencl{}, width));
  return bench::run_races(argc, argv, races);
}
