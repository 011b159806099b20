// What the reducers of one precision share. None uses a wider type, so float needs no fp64.

/// A running sum. `high` is its value, and `low` what rounding that has lost.
typedef struct {
  REAL high;
  REAL low;
} PART(total);

INLINE PART(total) PART(add)(PART(total) t, REAL term) {
  const REAL sum = t.high + term;
  const REAL taken = sum - t.high;
  const REAL lost = t.low + ((t.high - (sum - taken)) + (term - taken));
  const bool is_finite = PART(is_finite)(lost);
  t.high = is_finite ? sum + lost : sum;
  t.low = is_finite ? lost - (t.high - sum) : 0;
  return t;
}

INLINE PART(total) PART(add_totals)(PART(total) a, PART(total) b) {
  a.low += b.low;
  return PART(add)(a, b.high);
}

INLINE outcome PART(pair_outcome)(REAL first, REAL second) {
#if SINGLE
  return (outcome)(upsample(as_uint(second), as_uint(first)), 0);
#else
  return (outcome)(as_ulong(first), as_ulong(second));
#endif
}

/// x * 2^n, for any n.
static REAL PART(shifted)(REAL x, long n) { return ldexp(x, (int)clamp(n, -8192L, 8192L)); }

/// The norm x * 2^n in the form that is wanted, as norm_outcome in outcome.hpp gives it.
static outcome PART(norm_outcome)(REAL x, long n, REAL sensitivity, long form) {
  REAL rounded = PART(shifted)(x, n);
  if (rounded > LARGEST &&
      PART(shifted)(x * (1 - sensitivity * POWER_OF_TWO(3 - MANTISSA)), n) <= LARGEST) {
    rounded = LARGEST;
  }
  if (form != ending_divisor) return PART(outcome)(rounded);
  if (x == 0) return PART(pair_outcome)(-1, -1);
  const int shift = rounded < SMALLEST_NORMAL ? BIAS - 1 : rounded >= LARGEST ? 1 - BIAS : 0;
  return PART(pair_outcome)(POWER_OF_TWO(shift), PART(shifted)(x, n + shift));
}
