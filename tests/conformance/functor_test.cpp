// On the CPU, a plain C++ file will do.
#include "conformance/functor_tests.hpp"
