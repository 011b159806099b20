// extreme_modulus.hpp: the largest key wins. `mode` is 1 for the smallest modulus.

typedef BITS OWN(state);

INLINE BITS OWN(identity)(struct job_reducer own) { return 0; }
INLINE BITS OWN(merge)(struct job_reducer own, BITS a, BITS b) { return LARGER(a, b); }

/// It is its own inverse.
INLINE BITS OWN(key_of)(struct job_reducer own, BITS pattern) {
  return own.mode != 0 ? INFINITY_BITS - pattern : pattern;
}

INLINE void OWN(accumulate)(struct job_reducer own, BITS* s, const VALUE* batch, int count,
                            places where) {
  BITS best = *s;
  EACH(k) {
    const BITS key = OWN(key_of)(own, TO_BITS(OF(magnitude)(batch[k])));
    best = LARGER(best, key);
  }
  *s = best;
}

INLINE void OWN(finish)(struct job_reducer own, BITS s, long repeats, outcome* results) {
  const REAL extreme = repeats == 0 ? 0 : FROM_BITS(OWN(key_of)(own, s));
  results[0] = PART(norm_outcome)(extreme, 0, 1, own.form);
}
