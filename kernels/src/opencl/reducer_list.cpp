#include "opencl/reducer_list.hpp"

namespace sluice::detail::ocl {
namespace {

struct version {
  const char* file;
  std::string_view macros;
  job_reducer own;
};

long number(auto value) { return static_cast<long>(value); }

template <class Value, summand Term>
version version_of(const float_sum<Value, Term>& sum) {
  return {"reducers/float_sum.cl",
          Term == summand::magnitude ? "OF_MAGNITUDES 1\n" : "OF_MAGNITUDES 0\n",
          {.real = {number(to_bits(static_cast<real_of<Value>>(sum.divisor)))}}};
}

template <summand Term>
version version_of(const integer_sum<u64, Term>& sum) {
  return {"reducers/integer_fold.cl",
          Term == summand::square      ? "MULTIPLIES 0\nDEGREE 2\n"
          : Term == summand::magnitude ? "MULTIPLIES 0\nDEGREE 1\n"
                                       : "MULTIPLIES 0\nDEGREE 0\n",
          {.is_signed = number(sum.sign.sign_bit != 0)}};
}

version version_of(const integer_product& /*product*/) {
  return {"reducers/integer_fold.cl", "MULTIPLIES 1\nDEGREE 0\n", {}};
}

template <class Value>
version version_of(const float_product<Value>& /*product*/) {
  return {"reducers/product.cl", "", {}};
}

template <class Value, int Degree>
version version_of(const sum_of_powers<Value, Degree>& norm) {
  return {"reducers/sum_of_powers.cl",
          Degree == 1   ? "DEGREE 1\n"
          : Degree == 2 ? "DEGREE 2\n"
                        : "DEGREE 3\n",
          {.form = number(norm.form)}};
}

template <class Value>
version version_of(const real_power<Value>& norm) {
  return {"reducers/real_power.cl",
          "",
          {.form = number(norm.form()),
           .real = {number(to_bits(norm.p_high())), number(to_bits(norm.p_low())),
                    number(to_bits(norm.grid()))}}};
}

template <class Value>
version version_of(const extreme_modulus<Value>& norm) {
  return {"reducers/extreme_modulus.cl",
          "",
          {.form = number(norm.form()), .mode = number(norm.seeks_smallest())}};
}

template <class Value>
version version_of(const count_nonzero<Value>& count) {
  return {"reducers/count_nonzero.cl",
          "",
          {.form = number(count.form), .mode = number(count.gives), .threshold = count.threshold}};
}

template <class Value>
version version_of(const extremes<Value>& ends) {
  return {"reducers/extremes.cl",
          "",
          {.mode = number(ends.highest_first), .is_signed = number(ends.is_signed)}};
}

template <class Value>
version version_of(const best_index<Value>& best) {
  return {"reducers/best_index.cl",
          "",
          {.mode = number(best.by_magnitude()) + 2 * number(best.seeks_smallest()),
           .threshold = number(best.only_top_key())}};
}

reducer_entry entry_for(const reducer_recipe& recipe, dtype type) {
  const auto describe = [&]<class Reducer>(const Reducer& reducer) {
    version made = version_of(reducer);
    if constexpr (needs_index<Reducer>) {
      made.own.is_signed = number(recipe.is_signed);
      made.own.origin = recipe.origin;
    }
    return reducer_entry{facts_of<Reducer>,   dtype_of_value<typename Reducer::value_type>,
                         results_of<Reducer>, made.file,
                         made.macros,         made.own};
  };
  const bool widens = is_widening(recipe, type);
  // The 0-"norm" of integers is a double too.
  const bool is_norm = recipe.what == statistic::norm || recipe.what == statistic::divisor;
  if (is_integer(type) && !widens && !is_norm) return with_exact_reducer<u64>(recipe, describe);
  return with_wide_value(type, [&]<class Value>(Value) {
    return widens ? with_widening_reducer<Value>(recipe, describe)
                  : with_exact_reducer<Value>(recipe, describe);
  });
}

}  // namespace

reducer_list reducers_for(const operand_list<opencl>& inputs, choice_list choices, index count) {
  reducer_list reducers;
  for (const reducer_choice& choice : choices) {
    const dtype type = inputs.type(reducers.size());
    reducers.push_back(entry_for(recipe_for(choice, type, count), type));
  }
  return reducers;
}

}  // namespace sluice::detail::ocl
