// Under nvcc, sluice.hpp brings the kernel templates.
#include "conformance/functor_tests.hpp"
