#pragma once

#include <sluice/backend.hpp>
#include <sluice/cpu/element_source.hpp>

namespace sluice::detail {

[[nodiscard]] tl::unexpected<error> no_host_memory(std::string_view operation, std::size_t bytes);

template <>
struct backend<cpu> {
  cpu space;

  static bool available() noexcept { return true; }
  [[nodiscard]] static result<void> synchronize() { return {}; }
  [[nodiscard]] result<storage<cpu>> allocate(std::string_view operation, std::size_t bytes,
                                              lifetime use) const;

  [[nodiscard]] result<void> map(std::string_view operation, const raw_view<cpu>& destination,
                                 const raw_view<cpu>& source) const;
  [[nodiscard]] result<void> map(std::string_view operation, const raw_view<cpu>& destination,
                                 const raw_value& value) const;

  [[nodiscard]] result<double> reduce(const norm_request& request,
                                      const reduce_input<cpu>& input) const;
  [[nodiscard]] static double reduce(const norm_request& request, const element_source& source);
  [[nodiscard]] result<std::vector<fact>> explain(const norm_request& request,
                                                  const reduce_input<cpu>& input) const;
  [[nodiscard]] static std::vector<fact> explain(const norm_request& request,
                                                 const element_source& source);

  static constexpr auto methods_for(reduce_primitive_fn /*function*/) {
    return method_table(
        reduce_method<cpu, is::dense, plan_dense>("cpu.reduce.dense"),
        reduce_method<cpu, is::subarray, plan_subarray>("cpu.reduce.subarray"),
        reduce_method<cpu, is::strided, plan_strided>("cpu.reduce.strided"),
        method<backend, norm_request, is::indexed<is::any, cpu>>(
            "cpu.reduce.indexed",
            [](backend /*runner*/, const norm_request& request, const auto& x) {
              return source_of(request.operation, x).map([&](const element_source& source) {
                return reduce(request, source);
              });
            })
            .explained_by([](backend /*runner*/, const norm_request& request, const auto& x) {
              return source_of(request.operation, x).map([&](const element_source& source) {
                return explain(request, source);
              });
            }));
  }

  static constexpr auto methods_for(map_primitive_fn /*function*/) {
    return method_table(map_method<cpu, raw_view<cpu>>("cpu.map.copy"),
                        map_method<cpu, raw_value>("cpu.map.fill"));
  }
};

}  // namespace sluice::detail
