// The run-time tables of the library's own functions, compiled here once rather than in every
// caller.
#include <sluice/sluice.hpp>

namespace sluice::detail {

result<double> norm_of_erased(const any_view& x, double p) { return sluice::visit(norm, x, p); }

result<std::vector<fact>> explain_norm_of_erased(const any_view& x, double p) {
  using table = run_time_table<norm_fn, dispatcher<norm_fn, explain_mode>, const any_view, double,
                               const options<>>;
  return table::call(x, p, {}).map([](explanation&& typed) {
    typed.facts.insert(typed.facts.begin(), {"reaches", std::string(typed.method.name)});
    return std::move(typed.facts);
  });
}

}  // namespace sluice::detail
