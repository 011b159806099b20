// What operations ask of a backend: memory and two primitives. docs/architecture.md has the
// contract.
#pragma once

#include <array>
#include <cstddef>
#include <sluice/arrays.hpp>
#include <sluice/dispatch.hpp>
#include <sluice/plan.hpp>
#include <vector>

namespace sluice::detail {

/// Each backend's header specialises this. It holds the space that work runs on, and owns that
/// backend's methods of the primitives.
template <memory_space Space>
struct backend;

/// Whether new memory is an array's, or is freed before the call returns.
enum class lifetime : std::uint8_t { array, call };

/// A view whose element type and rank are data.
template <memory_space Space>
struct raw_view {
  handle_t<Space, std::byte> data{};
  layout shape;
  dtype type{};
  Space space{};

  [[nodiscard]] std::size_t element_size() const noexcept { return size_of(type); }
};

template <class T, std::size_t Rank, class Space>
raw_view<Space> to_raw(const view_base<T, Rank, Space>& x) noexcept {
  return {handle_cast<std::byte>(x.data()), layout(x.extents(), x.strides()), dtype_of<T>,
          x.space()};
}

/// The bytes of one element.
struct raw_value {
  alignas(16) std::array<std::byte, 16> bytes{};
};

/// The p-norm, as a request. Each backend turns it into one of reducers/norm.hpp.
struct norm_request {
  std::string_view operation;
  double p;
};

template <memory_space Space>
struct reduce_input {
  handle_t<Space, const std::byte> data;
  dtype type;
  reduce_plan plan;
};

/// The facts that every backend's explanation of a reduction has.
[[nodiscard]] std::vector<fact> explain_reduction(const norm_request& request, dtype type,
                                                  const reduce_plan& plan, std::string kernel,
                                                  std::string steps);

/// reduce_primitive(backend, request, x) is the whole of x reduced to a result<double>.
struct reduce_primitive_fn : generic<reduce_primitive_fn> {
  static constexpr auto methods() {
    constexpr auto refuse = []<class X>(const auto&, const norm_request& request, const X&) {
      return no_memory(request.operation, type_name<X>(), true);
    };
    // The only method for a device array without memory: there is no element loop to fall into.
    return method_table(
        method<is::any, norm_request, is::indexed<is::any, is::subtype<is::device_space>>>(
            "refuse_scalar_fallback",
            [refuse](const auto&... args) -> result<double> { return refuse(args...); })
            .explained_by(refuse));
  }
};
inline constexpr reduce_primitive_fn reduce_primitive;

/// map_primitive(backend, operation, destination, source) writes every element of a raw_view from a
/// raw_view of the same extents, or from a raw_value. The caller has ruled out overlap.
struct map_primitive_fn : generic<map_primitive_fn> {};
inline constexpr map_primitive_fn map_primitive;

using planner = reduce_plan (*)(index_span extents, index_span strides) noexcept;

/// A backend's method of reduce_primitive for one layout family: Plan makes the loops, and the
/// backend's `reduce` runs them.
template <class Space, template <class, class> class Family, planner Plan>
constexpr auto reduce_method(std::string_view name,
                             std::source_location where = std::source_location::current()) {
  constexpr auto planned = [](auto use) {
    return [use]<class X>(const auto& runner, const norm_request& request, const X& x) {
      const auto seen = checked_view(request.operation, x);
      using outcome = decltype(use(runner, request, reduce_input<Space>{}));
      if (!seen) return outcome(pass_on(seen));
      return use(
          runner, request,
          reduce_input<Space>{handle_cast<const std::byte>(seen->data()), dtype_of<element_t<X>>,
                              Plan(seen->extents(), seen->strides())});
    };
  };
  return method<backend<Space>, norm_request, Family<is::any, Space>>(
             name, planned([](const auto& runner, const auto&... args) {
               return runner.reduce(args...);
             }),
             where)
      .explained_by(
          planned([](const auto& runner, const auto&... args) { return runner.explain(args...); }));
}

/// A backend's method of map_primitive for one kind of source: its `map` overload.
template <class Space, class Source>
constexpr auto map_method(std::string_view name,
                          std::source_location where = std::source_location::current()) {
  return method<backend<Space>, is::any, raw_view<Space>, Source>(
      name, [](const auto& runner, const auto&... args) { return runner.map(args...); }, where);
}

}  // namespace sluice::detail
