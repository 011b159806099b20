// float_sum of sums.hpp. With OF_MAGNITUDES, a complex value counts as |re| + |im|.

typedef struct {
  PART(total) of_part[2];
} OWN(state);

INLINE OWN(state) OWN(identity)(struct job_reducer own) {
  const OWN(state) none = {{{0, 0}, {0, 0}}};
  return none;
}

INLINE OWN(state) OWN(merge)(struct job_reducer own, OWN(state) a, OWN(state) b) {
  a.of_part[0] = PART(add_totals)(a.of_part[0], b.of_part[0]);
  if (IS_COMPLEX) a.of_part[1] = PART(add_totals)(a.of_part[1], b.of_part[1]);
  return a;
}

INLINE void OWN(accumulate)(struct job_reducer own, OWN(state) * s, const VALUE* batch, int count,
                            places where) {
  VALUE sum = 0;
#if OF_MAGNITUDES
  FOLD(VALUE, sum, PLUS, fabs(x))
  s->of_part[0] = PART(add)(s->of_part[0], sum.x + sum.y);
#else
  FOLD(VALUE, sum, PLUS, x)
  s->of_part[0] = PART(add)(s->of_part[0], OF(real_part)(sum));
  if (IS_COMPLEX) s->of_part[1] = PART(add)(s->of_part[1], OF(imaginary_part)(sum));
#endif
}

INLINE void OWN(finish)(struct job_reducer own, OWN(state) s, long repeats, outcome* results) {
  const REAL divisor = FROM_BITS((BITS)own.real[0]);
  REAL part[2];
  for (int i = 0; i < 2; ++i) {
    const REAL sum = s.of_part[i].high;
    part[i] = divisor == 1 ? sum * (REAL)repeats : sum / (divisor / (REAL)repeats);
  }
  results[0] = PART(pair_outcome)(part[0], part[1]);
}
