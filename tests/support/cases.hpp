// tests/data/reductions.tsv, whose format is in tests/data/README.md.
#pragma once

#include <string>
#include <vector>

#include "support/layouts.hpp"
#include "support/reference.hpp"

namespace test {

struct reduction_case {
  std::string name;
  sluice::dtype type{};
  double p = 0;
  layout view;
  std::vector<number> buffer;
  wide expected = 0;
};

/// The rows for one operation. The file is in $SLUICE_TEST_DATA, or else in the source tree.
std::vector<reduction_case> read_cases(std::string_view operation);

}  // namespace test
