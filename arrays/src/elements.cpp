#include <array>
#include <ostream>
#include <sluice/arrays/elements.hpp>

namespace sluice {

std::string_view to_string(dtype type) noexcept {
  constexpr std::array<std::string_view, boost::mp11::mp_size<detail::element_types>::value> names{
      "float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int8",   "int16",
      "int32",   "int64",    "uint8",   "uint16",  "uint32",    "uint64",     "boolean"};
  const auto position = static_cast<std::size_t>(type);
  return position < names.size() ? names[position] : "unknown";
}

std::ostream& operator<<(std::ostream& out, dtype type) { return out << to_string(type); }

}  // namespace sluice
