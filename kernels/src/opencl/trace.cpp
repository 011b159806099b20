#include "opencl/trace.hpp"

#include <sluice/error.hpp>
#include <utility>

namespace sluice::detail::ocl {
namespace {

thread_local trace* running = nullptr;

/// The value of that type whose bits are the lowest of an unsigned long.
std::string with_bits(std::string_view type, const std::string& bits) {
  if (type == "bool") return concat({"(", bits, " != 0)"});
  const bool is_narrow = type == "float" || type == "int" || type == "uint";
  return concat({"as_", type == "pair" ? "float2" : type, is_narrow ? "((uint)" : "(", bits, ")"});
}

}  // namespace

trace::trace() { running = this; }
trace::~trace() { running = nullptr; }

trace& trace::current() noexcept { return *running; }

std::vector<std::uint64_t> trace::end_parameters() {
  takes_parameters_ = false;
  return std::move(parameters_);
}

symbol trace::existing(const char* type, std::string name) {
  symbols_.push_back({type, std::move(name)});
  return static_cast<symbol>(symbols_.size() - 1);
}

symbol trace::constant(const char* type, std::uint64_t bits) {
  if (!takes_parameters_) return existing(type, with_bits(type, std::to_string(bits) + "UL"));
  parameters_.push_back(bits);
  return existing(type, with_bits(type, concat({"own.slot[", parameters_.size() - 1, "]"})));
}

symbol trace::compute(const char* type, std::string_view pattern,
                      std::initializer_list<symbol> arguments) {
  const symbol made = existing(type, concat({"t", symbols_.size()}));
  std::string text = concat({"  const ", type, " ", name_of(made), " = "});
  for (std::size_t i = 0; i != pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += name_of(std::data(arguments)[pattern[++i] - '0']);
    } else {
      text += pattern[i];
    }
  }
  write(text + ";\n");
  return made;
}

symbol trace::declare(const char* type, symbol value) {
  const symbol made = existing(type, concat({"t", symbols_.size()}));
  write(concat({"  ", type, " ", name_of(made), " = ", name_of(value), ";\n"}));
  return made;
}

void trace::write(std::string_view text) { now_.pieces.back() += text; }

bool trace::decide(symbol condition) {
  const std::size_t number = now_.conditions.size();
  if (number == now_.decisions.size()) now_.decisions.push_back(true);
  now_.conditions.push_back(condition);
  now_.pieces.emplace_back();
  return now_.decisions[number];
}

/// What follows these decisions. A run takes the true side of each later branch.
std::string trace::paths_after(std::vector<bool> decisions, const std::function<void()>& body) {
  const std::size_t known = decisions.size();
  const std::size_t symbols = symbols_.size();
  now_ = {std::move(decisions)};
  body();
  path run = std::move(now_);
  std::vector<std::string> conditions;
  conditions.reserve(run.conditions.size());
  for (const symbol each : run.conditions) conditions.push_back(name_of(each));
  symbols_.resize(symbols);  // so that the next run gives the same names to the same values

  std::string text = run.pieces.back();
  for (std::size_t k = conditions.size(); k-- != known;) {
    run.decisions.resize(k + 1);
    run.decisions[k] = false;
    text = concat({run.pieces[k], "  if (", conditions[k], ") {\n", text, "  } else {\n",
                   paths_after(run.decisions, body), "  }\n"});
  }
  return text;
}

void trace::write_paths(const std::function<void()>& body) {
  path outer = std::move(now_);
  const std::string text = paths_after({}, body);
  now_ = std::move(outer);
  write("{\n" + text + "}\n");
}

std::string trace::take_text() { return std::exchange(now_.pieces.back(), {}); }

}  // namespace sluice::detail::ocl
