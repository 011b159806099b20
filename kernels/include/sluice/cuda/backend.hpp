// Plain C++: the kernels are compiled into the library. In a build without CUDA every member
// reports errc::unavailable.
#pragma once

#include <sluice/backend.hpp>

namespace sluice::detail {

template <>
struct backend<cuda> {
  cuda space;

  static bool available() noexcept;
  [[nodiscard]] result<void> synchronize() const;
  [[nodiscard]] result<storage<cuda>> allocate(std::string_view operation, std::size_t bytes,
                                               lifetime use) const;

  [[nodiscard]] result<void> upload(std::string_view operation, std::byte* destination,
                                    const std::byte* source, std::size_t bytes,
                                    bool source_is_temporary) const;
  [[nodiscard]] result<void> download(std::string_view operation, std::byte* destination,
                                      const std::byte* source, std::size_t bytes) const;

  [[nodiscard]] result<void> map(std::string_view operation, const raw_view<cuda>& destination,
                                 const raw_view<cuda>& source) const;
  [[nodiscard]] result<void> map(std::string_view operation, const raw_view<cuda>& destination,
                                 const raw_value& value) const;

  [[nodiscard]] result<double> reduce(const norm_request& request,
                                      const reduce_input<cuda>& input) const;
  [[nodiscard]] static result<std::vector<fact>> explain(const norm_request& request,
                                                         const reduce_input<cuda>& input);

  static constexpr auto methods_for(reduce_primitive_fn /*function*/) {
    return method_table(reduce_method<cuda, is::dense, plan_dense>("cuda.reduce.dense"),
                        reduce_method<cuda, is::subarray, plan_subarray>("cuda.reduce.subarray"),
                        reduce_method<cuda, is::strided, plan_strided>("cuda.reduce.strided"));
  }

  static constexpr auto methods_for(map_primitive_fn /*function*/) {
    return method_table(map_method<cuda, raw_view<cuda>>("cuda.map.copy"),
                        map_method<cuda, raw_value>("cuda.map.fill"));
  }
};

}  // namespace sluice::detail
