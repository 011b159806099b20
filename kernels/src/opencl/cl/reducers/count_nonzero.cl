// count_nonzero.hpp. `mode` is its report: the number, whether that reaches a threshold, or a norm.

typedef long OWN(state);

INLINE long OWN(identity)(struct job_reducer own) { return 0; }
INLINE long OWN(merge)(struct job_reducer own, long a, long b) { return a + b; }

INLINE void OWN(accumulate)(struct job_reducer own, long* s, const VALUE* batch, int count,
                            places where) {
  int found = 0;
  EACH(k) found += OF(equal)(batch[k], 0) ? 0 : 1;
  *s += found;
}

INLINE void OWN(finish)(struct job_reducer own, long s, long repeats, outcome* results) {
  const long all = s * repeats;
  results[0] = (outcome)((ulong)(own.mode == 0 ? all : all >= own.threshold), 0);
#if !IS_WORD
  if (own.mode == 2) results[0] = PART(norm_outcome)((REAL)all, 0, 1, own.form);
#endif
}
