// element_math.hpp for a complex number, which is a vector of two.

INLINE VALUE OF(plus)(VALUE a, VALUE b) { return a + b; }
INLINE VALUE OF(negative)(VALUE a) { return -a; }
INLINE REAL OF(real_part)(VALUE a) { return a.x; }
INLINE REAL OF(imaginary_part)(VALUE a) { return a.y; }
INLINE VALUE OF(conjugate)(VALUE a) { return (VALUE)(a.x, -a.y); }
INLINE bool OF(equal)(VALUE a, VALUE b) { return a.x == b.x && a.y == b.y; }
INLINE bool OF(is_nan)(VALUE a) { return a.x != a.x || a.y != a.y; }
INLINE outcome OF(outcome)(VALUE a) { return PART(pair_outcome)(a.x, a.y); }

INLINE VALUE OF(product)(VALUE a, VALUE b) {
  return (VALUE)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/// A real factor scales each part, so an infinite part does not make the other NaN.
INLINE VALUE OF(times)(VALUE a, VALUE b) {
  return b.y == 0 ? a * b.x : a.y == 0 ? b * a.x : OF(product)(a, b);
}

/// It is zero, infinite or NaN exactly when the modulus is.
INLINE REAL OF(largest_part)(VALUE z) {
  const REAL re = PART(magnitude)(z.x);
  const REAL im = PART(magnitude)(z.y);
  return re == INFINITE || im == INFINITE ? INFINITE : PART(larger_magnitude)(re, im);
}

INLINE bool OF(is_finite)(VALUE a) { return OF(largest_part)(a) <= LARGEST; }

INLINE REAL OF(squared_modulus)(VALUE z, REAL scale) {
  const REAL re = z.x * scale;
  const REAL im = z.y * scale;
  return re * re + im * im;
}

/// The power of two to take out of a number, so that the square of its larger part is normal.
INLINE int OF(exponent_for)(REAL largest) {
  const int limit = SINGLE ? 50 : 450;
  const int shift = SINGLE ? 100 : 700;
  return largest > POWER_OF_TWO(limit) ? shift : largest < POWER_OF_TWO(-limit) ? -shift : 0;
}

INLINE REAL OF(magnitude)(VALUE z) {
  const REAL largest = OF(largest_part)(z);
  const int exponent = OF(exponent_for)(largest);
  const REAL scaled = sqrt(OF(squared_modulus)(z, POWER_OF_TWO(-exponent)));
  return largest <= LARGEST ? scaled * POWER_OF_TWO(exponent) : largest;
}

/// Smith's method, which squares neither part.
static VALUE OF(quotient)(VALUE a, VALUE b) {
  if (b.y == 0) return a / b.x;
  if (LARGER(OF(largest_part)(a), OF(largest_part)(b)) > LARGEST / 2) {
    a *= (REAL)0.5F;
    b *= (REAL)0.5F;
  }
  if (fabs(b.x) < fabs(b.y)) {
    a = (VALUE)(a.y, -a.x);
    b = (VALUE)(b.y, -b.x);
  }
  const REAL ratio = b.y / b.x;
  return (VALUE)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

static VALUE OF(exp)(VALUE z) {
  if (z.y == 0) return (VALUE)(exp(z.x), z.y);
  const REAL root = exp(z.x / 2);  // the parts may fit where the modulus does not
  return (VALUE)(root * cos(z.y) * root, root * sin(z.y) * root);
}

static VALUE OF(log)(VALUE z) {
  const REAL large = OF(largest_part)(z);
  const REAL small = SMALLER(fabs(z.x), fabs(z.y));
  const REAL scale = large > LARGEST / 2 ? 0.5F : 1;
  const bool near_one = large > 0.5F && large < 2;
  return (VALUE)(near_one ? log1p((large - 1) * (large + 1) + small * small) / 2
                          : log(OF(magnitude)(z * scale)) - log(scale),
                 atan2(z.y, z.x));
}

static VALUE OF(sqrt)(VALUE z) {
  if (z.x == 0 && z.y == 0) return (VALUE)(0, z.y);
  if (fabs(z.y) == INFINITE) return (VALUE)(INFINITE, z.y);
  const REAL scale = OF(largest_part)(z) > 1 ? 0.25F : 16;
  const REAL root = sqrt((fabs(z.x * scale) + OF(magnitude)(z * scale)) / 2) / sqrt(scale);
  const REAL other = fabs(z.y) / (2 * root);
  return (VALUE)(z.x >= 0 ? root : other, copysign(z.x >= 0 ? other : root, z.y));
}
