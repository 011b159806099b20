// real_power.hpp and logarithm.hpp. `real` holds p in two parts, and the grid of references.

/// whole + fraction, where `whole` is a multiple of 1/2. NaN shows in `fraction`.
typedef struct {
  REAL whole;
  REAL fraction;
} OWN(logarithm);

typedef struct {
  PART(total) sum;
  OWN(logarithm) leader;
} OWN(state);

/// Stands for the logarithm of infinity, and negated of zero.
#define UNBOUNDED POWER_OF_TWO(24)
#define CEILING 40
#define P_HIGH FROM_BITS((BITS)own.real[0])
#define P_LOW FROM_BITS((BITS)own.real[1])
#define GRID FROM_BITS((BITS)own.real[2])

INLINE OWN(logarithm) OWN(log_of_normal)(REAL x) {
  const BITS lowest = (BITS)(SINGLE ? 0x3f3504f3UL : 0x3fe6a09e667f3bcdUL);  // the root of 1/2
  const BITS moved = TO_BITS(x) + (TO_BITS((REAL)1) - lowest);
  const BITS mantissa = (moved & (((BITS)1 << MANTISSA) - 1)) + lowest;
  const OWN(logarithm) parts = {(REAL)EXPONENT_OF(FROM_BITS(moved)), log2(FROM_BITS(mantissa))};
  return parts;
}

static OWN(logarithm) OWN(log_modulus)(VALUE x) {
  const REAL largest = OF(largest_part)(x);
#if IS_COMPLEX
  const int exponent = OF(exponent_for)(largest);
  OWN(logarithm) parts = OWN(log_of_normal)(OF(squared_modulus)(x, POWER_OF_TWO(-exponent)));
  parts.whole /= 2;
  parts.fraction /= 2;
#else
  const int exponent = largest < SMALLEST_NORMAL ? -MANTISSA : 0;
  OWN(logarithm) parts = OWN(log_of_normal)(largest * POWER_OF_TWO(-exponent));
#endif
  parts.whole += (REAL)exponent;
  if (largest == 0 || largest == INFINITE) {
    parts.whole = largest == 0 ? -UNBOUNDED : UNBOUNDED;
    parts.fraction = 0;
  } else if (largest != largest) {
    parts.fraction = largest;
  }
  return parts;
}

static OWN(logarithm) OWN(reference)(struct job_reducer own, OWN(logarithm) leader) {
  const REAL inverse = POWER_OF_TWO(-EXPONENT_OF(GRID));
  leader.whole = rint(leader.whole * inverse) * GRID;
  leader.fraction = rint(leader.fraction * inverse) * GRID;
  return leader;
}

/// 2^(p * (x - base)), with the rounding errors of the exponent put back.
static REAL OWN(term)(struct job_reducer own, OWN(logarithm) x, OWN(logarithm) base) {
  const REAL wholes = x.whole - base.whole;
  const REAL fractions = x.fraction - base.fraction;
  const REAL apart = wholes + fractions;
  const REAL exponent = P_HIGH * apart;
  const REAL lost =
      fma(P_HIGH, (wholes - apart) + fractions, fma(P_LOW, apart, fma(P_HIGH, apart, -exponent)));
  if (exponent > CEILING) return POWER_OF_TWO(CEILING);
  const REAL rough = exp2(exponent);
  return fma(rough, lost * M_LN2_F, rough);
}

/// Whichever has the larger term; `a` if they tie or `b` is NaN.
INLINE OWN(logarithm) OWN(dominant)(struct job_reducer own, OWN(logarithm) a, OWN(logarithm) b) {
  const REAL lead = (b.whole - a.whole) + (b.fraction - a.fraction);
  return (P_HIGH > 0 ? lead : -lead) > 0 ? b : a;
}

/// Converts the sum to the reference of a leader that the present one does not dominate.
static OWN(state) OWN(following)(struct job_reducer own, OWN(state) s, OWN(logarithm) leader) {
  const OWN(logarithm) from = OWN(reference)(own, s.leader);
  const OWN(logarithm) to = OWN(reference)(own, leader);
  s.leader = leader;
  if (from.whole == to.whole && from.fraction == to.fraction) return s;
  const REAL factor = OWN(term)(own, from, to);
  s.sum.high *= factor;
  s.sum.low *= factor;
  return s;
}

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
  const OWN(state) none = {{0, 0}, {P_HIGH > 0 ? -UNBOUNDED : UNBOUNDED, 0}};
  return none;
}

static OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  const OWN(logarithm) leader = OWN(dominant)(own, a.leader, b.leader);
  a = OWN(following)(own, a, leader);
  a.sum = PART(add_totals)(a.sum, OWN(following)(own, b, leader).sum);
  return a;
}

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  OWN(logarithm) logs[BATCH];
  EACH(k) logs[k] = OWN(log_modulus)(batch[k]);
  for (bool may_retry = true;; may_retry = false) {
    const OWN(logarithm) base = OWN(reference)(own, s->leader);
    REAL sum = 0;
    EACH(k) sum += OWN(term)(own, logs[k], base);
    if (!may_retry || !(sum >= POWER_OF_TWO(CEILING))) {
      s->sum = PART(add)(s->sum, sum);
      return;
    }
    OWN(logarithm) best = s->leader;
    EACH(k) best = OWN(dominant)(own, best, logs[k]);
    *s = OWN(following)(own, *s, best);
  }
}

static void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
  const REAL sum = s.sum.high * (REAL)repeats;
  // Each term is then within 10% of 1, and the root of two of them is beyond any range.
  const bool is_tiny = fabs(P_HIGH) < POWER_OF_TWO(-12);
  REAL mantissa = sum;
  REAL exponent = 0;
  if (sum > 0 && fabs(s.leader.whole) == UNBOUNDED) {
    mantissa = s.leader.whole > 0 ? INFINITE : 0;
  } else if (is_tiny && sum >= 1.5F) {
    mantissa = P_HIGH > 0 ? INFINITE : 0;
  } else if (sum > 0) {
    const OWN(logarithm) base = is_tiny ? s.leader : OWN(reference)(own, s.leader);
    const OWN(logarithm) of_sum = OWN(log_of_normal)(is_tiny ? 1 : sum);
    const REAL large = of_sum.whole / P_HIGH;
    const REAL left = fma(-large, P_LOW, fma(-large, P_HIGH, of_sum.whole));
    const REAL small = base.fraction + (left + of_sum.fraction) / P_HIGH;
    exponent = rint(base.whole + large + small);
    mantissa = exp2(((base.whole - exponent) + large) + small);
  }
  const REAL sensitivity = is_tiny ? 1 : fmax(1 / fabs(P_HIGH), 1);
  results[0] = PART(norm_outcome)(mantissa, (long)exponent, sensitivity, own.form);
}

#undef UNBOUNDED
#undef CEILING
#undef P_HIGH
#undef P_LOW
#undef GRID
