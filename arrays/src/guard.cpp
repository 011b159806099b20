#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>
#include <sluice/arrays/guard.hpp>
#include <string>

namespace sluice {
namespace {

constexpr const char* variable = "SLUICE_SCALAR_INDEXING";

std::string read_variable() {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

struct shared_state {
  std::mutex mutex;
  std::string environment = read_variable();
  std::set<std::string> warned;
};

/// Never destroyed, so that `get` works in the destructors of statics.
shared_state& state() {
  static auto* const instance = new shared_state;
  return *instance;
}

constinit std::atomic<std::optional<scalar_indexing>> chosen_mode{std::nullopt};
constinit thread_local int open_scopes = 0;

result<scalar_indexing> mode_for(std::string_view operation, const detail::call_site& site) {
  if (const auto chosen = chosen_mode.load()) return *chosen;
  const std::scoped_lock lock(state().mutex);
  const std::string& setting = state().environment;
  if (setting.empty()) return site.default_mode;
  if (setting == "error") return scalar_indexing::error;
  if (setting == "warn") return scalar_indexing::warn;
  if (setting == "allow") return scalar_indexing::allow;
  return detail::fail(errc::invalid_argument, operation,
                      {variable, " is \"", setting, "\"; set it to error, warn or allow"});
}

bool first_visit(const std::source_location& where) {
  const std::scoped_lock lock(state().mutex);
  const auto insert = [&]() -> result<bool> {
    return state()
        .warned.insert(detail::concat({where.file_name(), ":", where.line(), ":", where.column()}))
        .second;
  };
  return detail::unless_out_of_memory("get", insert).value_or(true);
}

}  // namespace

void set_scalar_indexing(scalar_indexing mode) noexcept { chosen_mode = mode; }

void reset_scalar_indexing() {
  const std::scoped_lock lock(state().mutex);
  state().environment = read_variable();
  chosen_mode = std::nullopt;
}

allow_scalar::allow_scalar() noexcept { ++open_scopes; }
allow_scalar::~allow_scalar() { --open_scopes; }

result<void> detail::permit_scalar(std::string_view operation, std::string_view space,
                                   const call_site& site) {
  if (open_scopes > 0) return {};
  const auto mode = mode_for(operation, site);
  if (!mode) return pass_on(mode);
  if (*mode == scalar_indexing::allow) return {};
  if (*mode == scalar_indexing::warn && !first_visit(site.where)) return {};
  constexpr std::string_view remedy =
      "use a whole-array operation or to_vector, or permit it with a sluice::allow_scalar scope";
  auto refusal = fail(errc::scalar_indexing, operation,
                      {"a single element of ", space, " memory at ", site.where.file_name(), ":",
                       site.where.line(), " costs a whole transfer; ", remedy});
  if (*mode == scalar_indexing::error) return refusal;
  std::fprintf(stderr, "sluice: warning: %s\n", refusal.value().message().c_str());
  return {};
}

}  // namespace sluice
