#include "support/cases.hpp"

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace test {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<index> integers(const std::string& text) {
  std::vector<index> values;
  for (const std::string& word : split(text, ' ')) values.push_back(std::stoll(word));
  return values;
}

std::vector<number> buffer_of(const std::string& text) {
  std::vector<number> values;
  for (const std::string& word : split(text, ' ')) {
    const auto repeated = split(word, '*');
    const auto parts = split(repeated.at(0), ',');
    // Integers need all 64 bits. Other values are the shortest text of a double.
    const auto parse = [](const std::string& part) {
      return part.find_first_of(".en") == std::string::npos ? std::stold(part)
                                                            : std::strtod(part.c_str(), nullptr);
    };
    const number value(parse(parts.at(0)), parts.size() > 1 ? parse(parts[1]) : 0);
    values.insert(values.end(), repeated.size() > 1 ? std::stoul(repeated[1]) : 1, value);
  }
  return values;
}

}  // namespace

std::vector<reduction_case> read_cases(std::string_view operation) {
  using enum sluice::dtype;
  const std::map<std::string, sluice::dtype> types{
      {"f16", float16}, {"bf16", bfloat16}, {"f32", float32},     {"f64", float64},
      {"i8", int8},     {"c64", complex64}, {"c128", complex128}, {"i16", int16},
      {"i32", int32},   {"i64", int64},     {"u8", uint8},        {"u16", uint16},
      {"u32", uint32},  {"u64", uint64},    {"bool", boolean}};
  const char* folder = std::getenv("SLUICE_TEST_DATA");
  const std::string path =
      std::string(folder != nullptr ? folder : SLUICE_TEST_DATA) + "/reductions.tsv";
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<reduction_case> cases;
  for (std::string line; std::getline(file, line);) {
    const auto field = split(line, '\t');
    if (field.size() < 2 || field[1] != operation) continue;
    cases.push_back(
        {field[0], types.at(field.at(2)), std::strtod(field.at(3).c_str(), nullptr),
         make_layout(integers(field.at(4)), integers(field.at(5)), std::stoll(field.at(6))),
         buffer_of(field.at(7)), std::stold(field.at(8))});
  }
  return cases;
}

}  // namespace test
