#include "opencl/program_text.hpp"

#include <algorithm>
#include <sluice/expressions/promotion.hpp>
#include <sstream>

namespace sluice::detail::ocl {

std::string_view name_of(dtype type) {
  constexpr std::array<std::string_view, 15> names{"",        "",       "float", "double", "float2",
                                                   "double2", "char",   "short", "int",    "long",
                                                   "uchar",   "ushort", "uint",  "ulong",  "uchar"};
  return names.at(static_cast<std::size_t>(type));
}

void program_text::include(std::string_view file) {
  const auto found = std::ranges::find(embedded.files, file, &embedded_file::name);
  // So that a build log names the file.
  add({"#line 1 \"", file, "\"\n", found->text, "#line 1 \"generated\"\n"});
}

void program_text::instantiate(std::string_view file, dtype carrier, std::string_view macros) {
  const std::string_view value = name_of(carrier);
  const std::string_view real = name_of(real_type_of(carrier));
  const bool is_single = size_of(real_type_of(carrier)) <= 4;
  const std::string_view bits = is_single ? "uint" : "ulong";
  std::istringstream lines(concat({"VALUE ",
                                   value,
                                   "\nOF(name) name##_",
                                   value,
                                   "\nREAL ",
                                   real,
                                   "\nPART(name) name##_",
                                   real,
                                   "\nBITS ",
                                   bits,
                                   "\nTO_BITS as_",
                                   bits,
                                   "\nFROM_BITS as_",
                                   real,
                                   "\nSINGLE ",
                                   is_single,
                                   "\nIS_COMPLEX ",
                                   is_complex(carrier),
                                   "\nIS_WORD ",
                                   is_integer(carrier),
                                   "\nIS_SIGNED ",
                                   is_signed_integer(carrier),
                                   "\n",
                                   macros}));
  std::string undo;
  for (std::string line; std::getline(lines, line);) {
    add({"#define ", line, "\n"});
    undo += concat({"#undef ", line.substr(0, line.find_first_of(" (")), "\n"});
  }
  include(file);
  add({undo});
}

void program_text::require(dtype carrier) {
  if (!carriers_.insert(carrier).second) return;
  if (is_integer(carrier)) {
    instantiate("integer_math.cl", carrier);
  } else if (is_complex(carrier)) {
    require(real_type_of(carrier));
    instantiate("complex_math.cl", carrier);
  } else {
    instantiate("real_math.cl", carrier);
  }
}

}  // namespace sluice::detail::ocl
