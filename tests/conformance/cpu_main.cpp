// Runs the suite once for each instruction set that was compiled and that this machine has.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <iostream>
#include <string_view>
#include <vector>

#include "cpu/kernel_table.hpp"
#include "support/small_stack.hpp"

namespace {

/// Whether the kernels now run on that instruction set.
bool force(std::int64_t target) {
  hwy::SetSupportedTargetsForTest(target);
  hwy::GetChosenTarget().Update(target);
  sluice::detail::kernel_table::choose_again();
  return std::string_view(sluice::detail::instruction_set()) == hwy::TargetName(target);
}

class each_instruction_set : public testing::EmptyTestEventListener {
 public:
  each_instruction_set() {
    for (std::int64_t rest = hwy::SupportedTargets() | HWY_SCALAR; rest != 0; rest &= rest - 1) {
      if (force(rest & -rest)) targets_.push_back(rest & -rest);
    }
  }

  [[nodiscard]] int count() const { return static_cast<int>(targets_.size()); }

  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override {
    force(targets_.at(static_cast<std::size_t>(iteration)));
    std::cout << "Instruction set: " << sluice::detail::instruction_set() << '\n';
  }

 private:
  std::vector<std::int64_t> targets_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  auto* listener = new each_instruction_set;
  testing::UnitTest::GetInstance()->listeners().Append(listener);
  if (listener->count() == 0) {
    std::cerr << "no instruction set could be forced\n";
    return 1;
  }
  testing::GTEST_FLAG(repeat) = listener->count();
  return test::run_tests_on_small_stack();
}
