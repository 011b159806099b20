// The C library's functions, under one name for float and double, on the host and in kernels.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail::math {

#define SLUICE_FROM_LIBM(name)                                            \
  SLUICE_PORTABLE float name(float x) { return SLUICE_LIBM(name##f)(x); } \
  SLUICE_PORTABLE double name(double x) { return SLUICE_LIBM(name)(x); }
SLUICE_FROM_LIBM(exp)
SLUICE_FROM_LIBM(expm1)
SLUICE_FROM_LIBM(log)
SLUICE_FROM_LIBM(log1p)
SLUICE_FROM_LIBM(sin)
SLUICE_FROM_LIBM(cos)
SLUICE_FROM_LIBM(tan)
SLUICE_FROM_LIBM(asin)
SLUICE_FROM_LIBM(acos)
SLUICE_FROM_LIBM(atan)
SLUICE_FROM_LIBM(sinh)
SLUICE_FROM_LIBM(cosh)
SLUICE_FROM_LIBM(tanh)
#undef SLUICE_FROM_LIBM

SLUICE_PORTABLE float pow(float x, float y) { return SLUICE_LIBM(powf)(x, y); }
SLUICE_PORTABLE double pow(double x, double y) { return SLUICE_LIBM(pow)(x, y); }
SLUICE_PORTABLE float atan2(float y, float x) { return SLUICE_LIBM(atan2f)(y, x); }
SLUICE_PORTABLE double atan2(double y, double x) { return SLUICE_LIBM(atan2)(y, x); }
SLUICE_PORTABLE float copysign(float x, float y) { return SLUICE_LIBM(copysignf)(x, y); }
SLUICE_PORTABLE double copysign(double x, double y) { return SLUICE_LIBM(copysign)(x, y); }
SLUICE_PORTABLE float ldexp(float x, int n) { return SLUICE_LIBM(ldexpf)(x, n); }
SLUICE_PORTABLE int ilogb(float x) { return SLUICE_LIBM(ilogbf)(x); }
SLUICE_PORTABLE int ilogb(double x) { return SLUICE_LIBM(ilogb)(x); }

}  // namespace sluice::detail::math
