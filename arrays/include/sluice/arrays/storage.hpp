#pragma once

#include <cstddef>
#include <sluice/arrays/spaces.hpp>
#include <utility>

namespace sluice::detail {

/// Owns memory that a backend allocated, and knows how to give it back.
template <memory_space Space>
class storage {
 public:
  using handle = handle_t<Space, std::byte>;
  using releaser = void (*)(handle, const Space&) noexcept;

  storage() = default;
  storage(handle data, const Space& space, releaser release) noexcept
      : data_(data), space_(space), release_(release) {}

  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  storage(storage&& other) noexcept
      : data_(std::exchange(other.data_, {})), space_(other.space_), release_(other.release_) {}
  storage& operator=(storage&& other) noexcept {
    storage taken(std::move(other));
    std::swap(data_, taken.data_);
    std::swap(space_, taken.space_);
    std::swap(release_, taken.release_);
    return *this;
  }
  ~storage() {
    if (data_) release_(data_, space_);
  }

  [[nodiscard]] handle data() const noexcept { return data_; }
  [[nodiscard]] const Space& space() const noexcept { return space_; }

 private:
  handle data_{};
  Space space_{};
  releaser release_ = nullptr;
};

}  // namespace sluice::detail
