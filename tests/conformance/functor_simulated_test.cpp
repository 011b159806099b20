// What sluice.hpp includes under nvcc, against the simulator.
#include <sluice/cuda/user_kernels.hpp>

#include "conformance/functor_tests.hpp"
