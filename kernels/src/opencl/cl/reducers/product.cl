// float_product of product.hpp: mantissa * 2^exponent. Zero, infinity and NaN stay in the mantissa.

typedef struct {
  VALUE mantissa;
  long exponent;
} OWN(state);

INLINE OWN(state) OWN(split)(VALUE x, long exponent) {
  const int taken = clamp(EXPONENT_OF(OF(largest_part)(x)), 1 - BIAS, BIAS - 1);
  const OWN(state) s = {x * POWER_OF_TWO(-taken), exponent + taken};
  return s;
}

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
#if IS_COMPLEX
  return OWN(split)((VALUE)(1, 0), 0);
#else
  return OWN(split)(1, 0);
#endif
}

INLINE OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  return OWN(split)(OF(product)(a.mantissa, b.mantissa),
                    clamp(a.exponent + b.exponent, -(1L << 61), 1L << 61));
}

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  EACH(k)* s = OWN(merge)(own, *s, OWN(split)(batch[k], 0));
}

static void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
  OWN(state) all = repeats == 1 ? s : OWN(identity)(own);
  for (long left = repeats == 1 ? 0 : repeats; left != 0; left /= 2, s = OWN(merge)(own, s, s)) {
    if (left % 2 != 0) all = OWN(merge)(own, all, s);
  }
  results[0] = PART(pair_outcome)(PART(shifted)(OF(real_part)(all.mantissa), all.exponent),
                                  PART(shifted)(OF(imaginary_part)(all.mantissa), all.exponent));
}
