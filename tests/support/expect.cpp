#include "support/expect.hpp"

namespace test {

testing::AssertionResult is_ok(const sl::error* failure) {
  return failure == nullptr ? testing::AssertionSuccess() : testing::AssertionFailure() << *failure;
}

testing::AssertionResult is_error(const sl::error* failure, sl::errc code,
                                  std::initializer_list<std::string_view> parts) {
  if (failure == nullptr) return testing::AssertionFailure() << "the call succeeded";
  if (failure->code() != code) return testing::AssertionFailure() << "wrong code: " << *failure;
  for (const std::string_view part : parts) {
    if (failure->message().find(part) == std::string::npos) {
      return testing::AssertionFailure() << '"' << part << "\" is not in: " << *failure;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace test
