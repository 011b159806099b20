// real_power's add_batch, on vectors.
#if defined(SLUICE_CPU_REAL_POWERS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // once for each instruction set
#ifdef SLUICE_CPU_REAL_POWERS_INL
#undef SLUICE_CPU_REAL_POWERS_INL
#else
#define SLUICE_CPU_REAL_POWERS_INL
#endif

#include "cpu/loops/real_power/quick_powers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sluice::detail::HWY_NAMESPACE {

/// real_power's `term` and `dominant`.
template <class Value>
class power_terms {
  using F = real_of<Value>;
  static constexpr int ceiling = real_power<Value>::ceiling_exponent;

 public:
  HWY_INLINE explicit power_terms(const real_power<Value>& reducer)
      : high_(splat(reducer.p_high())),
        low_(splat(reducer.p_low())),
        direction_(splat(reducer.p_high() > 0 ? F{1} : F{-1})) {}

  [[nodiscard]] HWY_INLINE vec<F> relative(log_vec<F> logs, log_vec<F> base) const {
    constexpr F negligible = -120;
    const vec<F> wholes = logs.whole - base.whole;
    const vec<F> fractions = logs.fraction - base.fraction;
    const vec<F> distance = wholes + fractions;
    const vec<F> exponent = high_ * distance;
    const nearest_integer<F> whole(exponent);
    vec<F> rest = hn::MulSub(high_, distance, whole.value());
    rest = hn::MulAdd(high_, (wholes - distance) + fractions, rest);
    if constexpr (sizeof(F) == 4) rest = hn::MulAdd(low_, distance, rest);
    return hn::IfThenElse(exponent > splat(F{ceiling}), splat(power_of_two<F>(ceiling)),
                          hn::IfThenZeroElse(exponent < splat(negligible), whole.exp2_with(rest)));
  }

  [[nodiscard]] HWY_INLINE log_vec<F> dominant(log_vec<F> a, log_vec<F> b) const {
    const auto b_leads =
        ((b.whole - a.whole) + (b.fraction - a.fraction)) * direction_ > splat(F{0});
    return {hn::IfThenElse(b_leads, b.whole, a.whole),
            hn::IfThenElse(b_leads, b.fraction, a.fraction)};
  }

 private:
  vec<F> high_;
  vec<F> low_;
  vec<F> direction_;
};

template <class Value>
class power_adder {
  using reducer = real_power<Value>;
  using F = real_of<Value>;

 public:
  explicit power_adder(const reducer& chosen) : reducer_(chosen), quick_(chosen) {}

  /// Flattened, because a call from wide vectors to the reducer's SSE code costs 100 ns on Intel.
  HWY_NOINLINE HWY_FLATTEN void add(typename reducer::state& state, const batch<Value>& values) {
    if (!quick_.add(state, values)) add_with_care(state, values);
  }

 private:
  /// Logarithms and powers have a loop each, which lets the processor overlap more of their steps.
  HWY_NOINLINE HWY_FLATTEN void add_with_care(typename reducer::state& state,
                                              const batch<Value>& values) const {
    log_vec<F> room[cpu_tuning::chain_length];
    log_vec<F>* end = room;
    values.for_each_vector(reducer_.padding(), [&](auto x) HWY_ATTR { *end++ = log_moduli<F>(x); });
    const log_list logs{room, end};
    if (state.sum.high != 0) {
      const F sum = sum_of(logs, reducer_.reference(state.leader));
      if (HWY_LIKELY(!reducer::needs_new_leader(sum))) return state.sum.add(sum);
    }
    reducer_.follow(state, leader_of(logs, state.leader));
    state.sum.add(sum_of(logs, reducer_.reference(state.leader)));
  }

  struct log_list {
    const log_vec<F>* first;
    const log_vec<F>* end;
  };

  [[nodiscard]] HWY_INLINE F sum_of(log_list logs, logarithm<F> base) const {
    const power_terms<Value> terms(reducer_);
    const log_vec<F> bases{splat(base.whole), splat(base.fraction)};
    vec<F> sum = splat(F{0});
    for (const log_vec<F>* each = logs.first; each != logs.end; ++each)
      sum = sum + terms.relative(*each, bases);
    return hn::GetLane(hn::SumOfLanes(tag<F>{}, sum));
  }

  [[nodiscard]] HWY_INLINE logarithm<F> leader_of(log_list logs, logarithm<F> leader) const {
    const power_terms<Value> terms(reducer_);
    log_vec<F> best{splat(leader.whole), splat(leader.fraction)};
    for (const log_vec<F>* each = logs.first; each != logs.end; ++each)
      best = terms.dominant(best, *each);
    std::array<F, lanes<F>> wholes{};
    std::array<F, lanes<F>> fractions{};
    hn::StoreU(best.whole, tag<F>{}, wholes.data());
    hn::StoreU(best.fraction, tag<F>{}, fractions.data());
    for (std::size_t i = 0; i != wholes.size(); ++i) {
      leader = reducer_.dominant(leader, {wholes[i], fractions[i]});
    }
    return leader;
  }

  const reducer& reducer_;
  quick_powers<Value> quick_;
};

}  // namespace sluice::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
