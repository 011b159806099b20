// Only traits can speak for a type from outside it, so only they can be hidden from one file and
// seen by another. Two such files define one symbol with and without thread storage, which an ELF
// linker refuses, quoting its name.
#pragma once

#include <sluice/dispatch/hierarchy.hpp>

namespace sluice::detail {

template <class T>
struct link_check {
  [[gnu::used]] static inline char every_file_must_see_the_same_traits = 0;
};

template <class T>
  requires(!std::is_void_v<typename dispatch_traits_of<T>::type>)
struct link_check<T> {
  [[gnu::used]] static inline thread_local char every_file_must_see_the_same_traits = 0;
};

/// Instantiates the symbol. No instruction refers to it.
template <class T>
constexpr void record_for_linker() noexcept {
  if constexpr (std::is_class_v<T>) {
    [[maybe_unused]] const auto never_called = [] {
      return &link_check<T>::every_file_must_see_the_same_traits;
    };
  }
}

}  // namespace sluice::detail
