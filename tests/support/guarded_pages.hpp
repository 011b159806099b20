// Host memory between two pages that fault when they are touched.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <system_error>

namespace test {

class guarded_pages {
 public:
  /// Rounds `bytes` up to whole pages.
  explicit guarded_pages(std::size_t bytes)
      : page_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
        bytes_((bytes + page_ - 1) / page_ * page_),
        mapping_(static_cast<char*>(
            mmap(nullptr, bytes_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (mapping_ == MAP_FAILED || mprotect(begin<char>(), bytes_, PROT_READ | PROT_WRITE) != 0)
      throw std::system_error(errno, std::generic_category(), "guarded_pages");
  }
  guarded_pages(const guarded_pages&) = delete;
  guarded_pages& operator=(const guarded_pages&) = delete;
  ~guarded_pages() { munmap(mapping_, bytes_ + 2 * page_); }

  template <class T>
  [[nodiscard]] T* begin() const {
    return reinterpret_cast<T*>(mapping_ + page_);
  }
  template <class T>
  [[nodiscard]] T* end() const {
    return reinterpret_cast<T*>(mapping_ + page_ + bytes_);
  }

 private:
  std::size_t page_;
  std::size_t bytes_;
  char* mapping_;
};

}  // namespace test
