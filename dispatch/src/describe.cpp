#include <algorithm>
#include <ostream>
#include <sluice/dispatch/explain.hpp>

namespace sluice {

std::ostream& operator<<(std::ostream& out, const method_info& info) {
  return out << info.name << '(' << info.signature << ") at " << info.file << ':' << info.line;
}

std::string_view explanation::operator[](std::string_view topic) const noexcept {
  const auto found = std::ranges::find(facts, topic, &fact::topic);
  return found == facts.end() ? std::string_view() : found->text;
}

std::ostream& operator<<(std::ostream& out, const explanation& what) {
  out << "method: " << what.method;
  for (const auto& [topic, text] : what.facts) out << '\n' << topic << ": " << text;
  return out;
}

result<explanation> detail::make_explanation(const method_info& method,
                                             result<std::vector<fact>> facts) {
  if (!facts) return pass_on(facts);
  return explanation{method, std::move(*facts)};
}

}  // namespace sluice
