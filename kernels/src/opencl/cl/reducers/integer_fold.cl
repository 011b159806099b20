// integer_sum of sums.hpp and integer_product of product.hpp, modulo 2^64. DEGREE is 0 for a sum of
// values, and otherwise the power of their magnitudes.

typedef ulong OWN(state);

INLINE ulong OWN(identity)(struct job_reducer own) { return MULTIPLIES ? 1 : 0; }
INLINE ulong OWN(join)(ulong a, ulong b) { return MULTIPLIES ? a * b : a + b; }
INLINE ulong OWN(merge)(struct job_reducer own, ulong a, ulong b) { return OWN(join)(a, b); }

INLINE ulong OWN(term)(struct job_reducer own, ulong x) {
  return DEGREE == 2 ? x * x : DEGREE == 1 && own.is_signed && (long)x < 0 ? 0 - x : x;
}

INLINE void OWN(accumulate)(struct job_reducer own, ulong* s, const ulong* batch, int count,
                            places where) {
  EACH(k)* s = OWN(join)(*s, OWN(term)(own, batch[k]));
}

INLINE void OWN(finish)(struct job_reducer own, ulong s, long repeats, outcome* results) {
  ulong all = OWN(identity)(own);
  for (; repeats != 0; repeats /= 2, s = OWN(join)(s, s)) {
    if (repeats % 2 != 0) all = OWN(join)(all, s);
  }
  results[0] = OF(outcome)(all);
}
