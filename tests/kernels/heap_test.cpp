// Counts calls of operator new.
#include <atomic>
#include <cstdlib>

#include "support/expect.hpp"

namespace {
std::atomic<int> allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace {

TEST(Heap, ViewsAndNormsAllocateNothing) {
  auto grid = sl::full({1000, 1000}, 1.0F);
  const int before = allocations;
  const auto stepped = sl::slice(grid, sl::range_slice{1, 999}, sl::range_slice{999, 0, -3});
  const std::array norms{sl::norm(grid), sl::norm(sl::transpose(stepped), 2.5)};
  const auto erased = sl::norm(sl::any_view::of(stepped));
  EXPECT_EQ(allocations, before);
  EXPECT_TRUE(norms[0] && norms[1] && erased);
  EXPECT_FALSE(sl::flip(grid, 2));
  EXPECT_GT(allocations, before) << "an error's message is counted";
}

}  // namespace
