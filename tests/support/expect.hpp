// Assertions on results.
#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <sluice/sluice.hpp>
#include <string_view>
#include <vector>

namespace sl = sluice;

namespace test {

testing::AssertionResult is_ok(const sl::error* failure);

/// The error has this code, and its message has each of these parts.
testing::AssertionResult is_error(const sl::error* failure, sl::errc code,
                                  std::initializer_list<std::string_view> parts);

template <class T, class Expected>
testing::AssertionResult has_value(const sl::result<T>& outcome, const Expected& expected) {
  if (!outcome) return is_ok(&outcome.error());
  if (*outcome == static_cast<T>(expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the value is " << testing::PrintToString(*outcome);
}

/// The elements in logical order; none, and a failure, if they cannot be read.
template <sl::array_argument X>
std::vector<sl::element_t<X>> elements_of(const X& x) {
  auto values = sl::to_vector(x);
  EXPECT_TRUE(is_ok(sl::detail::error_of(values)));
  return std::move(values).value_or(std::vector<sl::element_t<X>>{});
}

}  // namespace test

#define EXPECT_OK(...) EXPECT_TRUE(test::is_ok(sl::detail::error_of(__VA_ARGS__)))
#define ASSERT_OK(...) ASSERT_TRUE(test::is_ok(sl::detail::error_of(__VA_ARGS__)))
#define EXPECT_VALUE(outcome, expected) EXPECT_TRUE(test::has_value(outcome, expected))
#define ASSERT_VALUE(outcome, expected) ASSERT_TRUE(test::has_value(outcome, expected))
#define EXPECT_ERROR(outcome, code, ...) \
  EXPECT_TRUE(test::is_error(sl::detail::error_of(outcome), sl::errc::code, {__VA_ARGS__}))
