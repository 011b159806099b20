// sum_of_powers.hpp, for p = DEGREE. The total is no wider than a batch's sum, so less is trusted:
// 2^63 batches must fit, and the total's low part must be a normal number.

/// sum = the sum of (|x| / 2^exponent)^DEGREE
typedef struct {
  PART(total) sum;
  int exponent;
} OWN(state);

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
  const OWN(state) none = {{0, 0}, 0};
  return none;
}

static OWN(state) OWN(moved_to)(OWN(state) s, int exponent) {
  s.sum.high = PART(shifted)(s.sum.high, DEGREE * (s.exponent - exponent));
  s.sum.low = PART(shifted)(s.sum.low, DEGREE * (s.exponent - exponent));
  s.exponent = exponent;
  return s;
}

INLINE OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  if (a.exponent != b.exponent) {
    if (b.sum.high == 0) return a;
    if (a.sum.high == 0) return b;
    const OWN(state) lower = a.exponent < b.exponent ? a : b;
    a = a.exponent < b.exponent ? b : a;
    b = OWN(moved_to)(lower, a.exponent);
  }
  a.sum = PART(add_totals)(a.sum, b.sum);
  return a;
}

INLINE REAL OWN(term)(VALUE x, REAL scale) {
#if IS_COMPLEX
  const REAL square = OF(squared_modulus)(x, scale);
  return DEGREE == 2 ? square : DEGREE == 1 ? sqrt(square) : sqrt(square) * square;
#else
  const REAL scaled = (DEGREE == 2 ? x : OF(magnitude)(x)) * scale;
  return DEGREE == 1 ? scaled : DEGREE == 2 ? scaled * scaled : scaled * scaled * scaled;
#endif
}

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  const int range = SINGLE ? 60 : 900;
  // A square root doubles the significance of what underflowed beneath it.
  const REAL lowest = POWER_OF_TWO(IS_COMPLEX && DEGREE == 1 ? -range / 3 : -range);
  for (bool is_rescaled = false;; is_rescaled = true) {
    const REAL scale = POWER_OF_TWO(-s->exponent);
    REAL sum = 0;
    FOLD(REAL, sum, PLUS, OWN(term)(x, scale))
    if (is_rescaled || (sum <= POWER_OF_TWO(range) && (sum >= lowest || s->sum.high >= lowest))) {
      s->sum = PART(add)(s->sum, sum);
      return;
    }
    BITS pattern = 0;
    EACH(k) {
      const BITS next = TO_BITS(OF(largest_part)(batch[k]));
      pattern = LARGER(pattern, next);
    }
    const REAL largest = FROM_BITS(pattern);
    if (largest == 0 || !(largest <= LARGEST)) {
      s->sum = PART(add)(s->sum, largest);
      return;
    }
    const int wanted = clamp(EXPONENT_OF(largest), 1 - BIAS, BIAS - 1);
    if (s->sum.high == 0 || wanted > s->exponent) *s = OWN(moved_to)(*s, wanted);
  }
}

INLINE void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
  // Fewer than 2^63 elements, repeats included, have a sum that still fits.
  const REAL sum = s.sum.high * (REAL)repeats;
  const bool roots = own.form != ending_sum;
  const REAL root = DEGREE == 1 || !roots ? sum : DEGREE == 2 ? sqrt(sum) : cbrt(sum);
  results[0] = PART(norm_outcome)(root, roots ? s.exponent : DEGREE * s.exponent, 1, own.form);
}
