// The loops that compute one step of a formula over a tile.
#pragma once

#include <sluice/formula.hpp>

namespace sluice::detail {

/// Rows of consecutive values. The stride is in bytes.
struct value_rows {
  std::byte* first;
  index stride;
};

/// The output may be the very memory of an argument.
using step_kernel = void (*)(const value_rows* arguments, value_rows out, index rows,
                             index columns);

/// For a step with arguments, the last of which is held in `carrier`.
[[nodiscard]] step_kernel kernel_for(const step& each, dtype carrier);

/// a * b + c, a * b - c and c - a * b, each with its two roundings.
enum class product_sum : std::uint8_t { plus, minus, taken_from };

/// `carrier` is float32 or float64.
[[nodiscard]] step_kernel kernel_for(product_sum form, dtype carrier);

}  // namespace sluice::detail
