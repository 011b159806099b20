// extremes.hpp: values become unsigned keys in the same order. `mode` is 1 if the maximum is first.

typedef struct {
  BITS lowest;
  BITS highest;
} OWN(state);

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
  const OWN(state) none = {~(BITS)0, 0};
  return none;
}

INLINE OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  a.lowest = SMALLER(a.lowest, b.lowest);
  a.highest = LARGER(a.highest, b.highest);
  return a;
}

#if IS_WORD
INLINE BITS OWN(key_of)(struct job_reducer own, VALUE x) { return own.is_signed ? x ^ TOP_BIT : x; }
INLINE VALUE OWN(value_of)(struct job_reducer own, BITS key) { return OWN(key_of)(own, key); }
#else
INLINE BITS OWN(key_of)(struct job_reducer own, VALUE x) {
  return TO_BITS(x) >= TOP_BIT ? ~TO_BITS(x) : TO_BITS(x) ^ TOP_BIT;
}
INLINE VALUE OWN(value_of)(struct job_reducer own, BITS key) {
  return FROM_BITS(key < TOP_BIT ? ~key : key ^ TOP_BIT);
}
#endif

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  BITS lowest = s->lowest;
  BITS highest = s->highest;
  EACH(k) {
    const BITS key = OWN(key_of)(own, batch[k]);
    lowest = SMALLER(lowest, key);
    highest = LARGER(highest, key);
  }
  s->lowest = lowest;
  s->highest = highest;
}

INLINE void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
#if !IS_WORD
  if (s.lowest < OWN(key_of)(own, -INFINITE)) s.highest = s.lowest;
  if (s.highest > OWN(key_of)(own, INFINITE)) s.lowest = s.highest;
#endif
  results[0] = OF(outcome)(OWN(value_of)(own, own.mode != 0 ? s.highest : s.lowest));
  results[1] = OF(outcome)(OWN(value_of)(own, s.highest));
}
