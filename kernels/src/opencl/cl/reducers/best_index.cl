// best_index.hpp, with the same keys. The bits of `mode` are 1 to compare magnitudes, and 2 for the
// smallest. With a `threshold`, only the top key gives an index.

typedef struct {
  BITS key;
  long index;
} OWN(state);

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
  const OWN(state) none = {0, LONG_MAX};
  return none;
}

INLINE OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  return b.key > a.key || (b.key == a.key && b.index < a.index) ? b : a;
}

INLINE BITS OWN(key_of)(struct job_reducer own, VALUE x) {
  const BITS keeps_sign = (own.mode & 1) != 0 ? 0 : ~(BITS)0;
  const BITS reverses = (own.mode & 2) != 0 ? ~(BITS)0 : 0;
#if IS_WORD
  const BITS sign_bit = own.is_signed ? TOP_BIT : 0;
  return (keeps_sign != 0 ? x ^ sign_bit : (x & sign_bit) != 0 ? 0 - x : x) ^ reverses;
#elif IS_COMPLEX
  const VALUE part = fabs(x);
  const REAL sum = part.x + part.y;
  const BITS doubled = TO_BITS(part.x / 2 + part.y / 2) + ((BITS)1 << MANTISSA);
  return sum >= 0 ? ((sum <= LARGEST ? TO_BITS(sum) : doubled) + 1) ^ reverses : ~(BITS)0;
#else
  const BITS magnitude = TO_BITS(x) & ~TOP_BIT;
  const BITS negates = (TO_BITS(x) >= TOP_BIT ? keeps_sign : 0) ^ reverses;
  return magnitude > INFINITY_BITS ? ~(BITS)0 : ((magnitude ^ negates) - negates) ^ TOP_BIT;
#endif
}

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  BITS best = 0;
  EACH(k) {
    const BITS key = OWN(key_of)(own, batch[k]);
    best = LARGER(best, key);
  }
  if (best < s->key || (best == s->key && where.step >= 0 && where.first > s->index)) return;
  EACH(k) {
    const OWN(state) one = {best, where.first + POSITION(k, where.spacing) * where.step};
    if (OWN(key_of)(own, batch[k]) == best) *s = OWN(merge)(own, *s, one);
  }
}

INLINE void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
  const bool is_found = own.threshold == 0 || s.key == ~(BITS)0;
  results[0] = (outcome)((ulong)(is_found ? s.index + own.origin : -1), (ulong)s.key);
}
