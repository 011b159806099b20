// extreme_modulus.hpp: the largest key wins. `mode` is 1 for the smallest modulus.

typedef BITS OWN(state);

INLINE BITS OWN(identity)(struct job_reducer own) { return 0; }
INLINE BITS OWN(merge)(struct job_reducer own, BITS a, BITS b) { return LARGER(a, b); }

#if IS_COMPLEX

// Every pattern is wide: 64 is added to a finite one's exponent, and twice that to the others.
INLINE BITS OWN(infinite)(void) { return INFINITY_BITS + ((BITS)128 << MANTISSA); }

INLINE BITS OWN(pattern_of)(VALUE z) {
  const REAL largest = OF(largest_part)(z);
  const int exponent = OF(exponent_for)(largest);
  const REAL scaled = sqrt(OF(squared_modulus)(z, POWER_OF_TWO(-exponent)));
  if (!(largest <= LARGEST)) return TO_BITS(largest) - INFINITY_BITS + OWN(infinite)();
  return largest == 0 ? 0 : TO_BITS(scaled) + ((BITS)(exponent + 64) << MANTISSA);
}

INLINE outcome OWN(outcome_of)(BITS pattern, long form) {
  if (pattern == 0) return PART(norm_outcome)(0, 0, 1, form);
  if (pattern >= OWN(infinite)())
    return PART(norm_outcome)(FROM_BITS(pattern - OWN(infinite)() + INFINITY_BITS), 0, 1, form);
  const BITS field = pattern >> MANTISSA;
  return PART(norm_outcome)(FROM_BITS(pattern - ((field - BIAS) << MANTISSA)),
                            (long)field - BIAS - 64, 1, form);
}

#else

INLINE BITS OWN(infinite)(void) { return INFINITY_BITS; }
INLINE BITS OWN(pattern_of)(VALUE x) { return TO_BITS(OF(magnitude)(x)); }
INLINE outcome OWN(outcome_of)(BITS pattern, long form) {
  return PART(norm_outcome)(FROM_BITS(pattern), 0, 1, form);
}

#endif

/// It is its own inverse.
INLINE BITS OWN(key_of)(struct job_reducer own, BITS pattern) {
  return own.mode != 0 ? OWN(infinite)() - pattern : pattern;
}

INLINE void OWN(accumulate)(struct job_reducer own, BITS* s, const VALUE* batch, int count,
                            places where) {
  BITS best = *s;
  EACH(k) {
    const BITS key = OWN(key_of)(own, OWN(pattern_of)(batch[k]));
    best = LARGER(best, key);
  }
  *s = best;
}

INLINE void OWN(finish)(struct job_reducer own, BITS s, long repeats, outcome* results) {
  results[0] = OWN(outcome_of)(repeats == 0 ? 0 : OWN(key_of)(own, s), own.form);
}
