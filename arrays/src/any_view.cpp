#include <sluice/arrays/any_view.hpp>

namespace sluice {
namespace {

std::string_view name_of(const any_space& space) {
  return std::visit([](const auto& held) { return held.name; }, space);
}

}  // namespace

result<any_view> any_view::of(const void* data, dtype type, const detail::index_list& extents,
                              const detail::index_list& strides, const any_space& space) {
  using detail::fail;
  if (type > dtype::boolean) {
    return fail(errc::invalid_argument, "any_view",
                {"type code ", static_cast<int>(type), " is unknown; pass one of sluice::dtype"});
  }
  if (extents.size() > max_rank) {
    return fail(errc::unsupported, "any_view",
                {"rank ", extents.size(), " is above ", max_rank, "; merge some axes first"});
  }
  if (strides.size() != 0 && strides.size() != extents.size()) {
    return fail(errc::invalid_argument, "any_view",
                {"extents ", extents.kept(), " and strides ", strides.kept(),
                 " differ in length; pass one stride an axis, or none"});
  }
  if (const auto valid = detail::check_extents("any_view", extents.kept(), 1); !valid) {
    return detail::pass_on(valid);
  }
  any_view made;
  made.data_ = data;
  made.shape_ = strides.size() == 0 ? detail::layout::dense(extents.kept())
                                    : detail::layout(extents.kept(), strides.kept());
  made.space_ = space;
  made.type_ = type;
  const detail::address first = std::holds_alternative<opencl>(space)
                                    ? detail::address_of(made.data<opencl>())
                                    : detail::address_of(made.data());
  return detail::check_view("any_view", made.extents(), made.strides(),
                            {detail::size_of(type), detail::alignment_of(type)}, first)
      .map([&] { return made; });
}

result<any_view> any_view::of(void* data, dtype type, const detail::index_list& extents,
                              const detail::index_list& strides, const any_space& space) {
  auto made = of(static_cast<const void*>(data), type, extents, strides, space);
  if (made) made->writable_ = true;
  return made;
}

result<any_view> any_view::on(const any_space& space) const {
  if (space.index() != space_.index()) {
    return detail::fail(errc::invalid_argument, "on",
                        {"the view is in ", name_of(space_), " memory, so it cannot run on ",
                         name_of(space), "; move data with sluice::to"});
  }
  any_view moved = *this;
  moved.space_ = space;
  return moved;
}

result<void> any_view::check_is(dtype type, std::size_t rank, const any_space& space,
                                bool writes) const {
  if (type != type_ || rank != shape_.rank || space.index() != space_.index()) {
    return detail::fail(errc::invalid_argument, "any_view",
                        {"it holds ", to_string(type_), " of rank ", shape_.rank, " in ",
                         name_of(space_), ", not ", to_string(type), " of rank ", rank, " in ",
                         name_of(space), "; check type(), rank() and space() first"});
  }
  if (writable_ || !writes) return {};
  return detail::fail(errc::invalid_argument, "any_view",
                      {"it is read-only; ask for const elements, or make it from writable memory"});
}

}  // namespace sluice
