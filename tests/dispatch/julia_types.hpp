// The type tree of tests/data/dispatch.txt, and the check that the generated test makes.
#pragma once

#include <gtest/gtest.h>

#include <sluice/dispatch.hpp>
#include <string>

namespace julia {

namespace sl = sluice;
namespace is = sluice::is;

template <class Supertype>
struct concrete {
  using supertype = Supertype;
};

// NOLINTBEGIN(readability-identifier-naming): the case file's names
struct Number : sl::abstract<> {};
struct Real : sl::abstract<Number> {};
struct Float : sl::abstract<Real> {};
struct Integer : sl::abstract<Real> {};
struct F32 : concrete<Float> {};
struct F64 : concrete<Float> {};
struct I32 : concrete<Integer> {};
struct C64 : concrete<Number> {};

template <class E>
struct Array : sl::abstract<> {};
template <class E>
struct Strided : sl::abstract<Array<E>> {};
template <class E>
struct Rows : sl::abstract<Strided<E>> {};
template <class E>
struct Dense : concrete<Rows<E>> {};
template <class E>
struct Sub : concrete<Rows<E>> {};
template <class E>
struct Step : concrete<Strided<E>> {};
template <class E>
struct Lazy : concrete<Array<E>> {};
// NOLINTEND(readability-identifier-naming)

template <int Number>
struct returns {
  int operator()(const auto&... /*args*/) const { return Number; }
};

template <class Function, class... Args>
std::string verdict() {
  if constexpr (sl::applicable_to<Function, Args...>) {
    return std::to_string(Function{}(Args{}...));
  } else {
    return sl::detail::resolution_of<Function, Args...>::count == 0 ? "none" : "ambiguous";
  }
}

/// The two functions have the same methods, defined in opposite orders.
template <class Forwards, class Backwards, class... Args>
void expect_verdict(const char* call, const char* expected) {
  EXPECT_EQ((verdict<Forwards, Args...>()), expected) << call;
  EXPECT_EQ((verdict<Backwards, Args...>()), expected) << call;
}

}  // namespace julia
