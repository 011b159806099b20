// The CUDA source of a formula's kernel: a loader, handed to the library's own kernel templates.
#pragma once

#include "cuda/reducer_list.hpp"
#include "cuda/walk_builder.hpp"

namespace sluice::detail::gpu {

inline constexpr const char* generated_name = "sluice_kernel";

inline constexpr std::size_t slots_per_reducer = std::tuple_size_v<decltype(reducer_entry::object)>;
using argument_list = boost::container::static_vector<outcome, most_scalars + most_operands +
                                                                   most_parts * slots_per_reducer>;

/// The kernel takes (job, tracks, arguments).
struct kernel_spec {
  const operand_list<cuda>& inputs;
  kernel_variant variant;
  std::span<const reducer_entry> reducers;  ///< none for a write
  dtype destination;                        ///< of a write

  [[nodiscard]] std::size_t track_count() const noexcept;
  [[nodiscard]] argument_list arguments() const;

  /// Equal for two specs only if their source is. No scalar, extent or stride is in either.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] std::string source() const;
};

}  // namespace sluice::detail::gpu
