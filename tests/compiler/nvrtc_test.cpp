// The real NVRTC, on every source that the tests have run in the simulator.
#include "cuda/nvrtc.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "support/expect.hpp"

namespace {

using sl::detail::gpu::compile;
using testing::HasSubstr;

std::vector<std::string> generated_sources() {
  std::vector<std::string> sources;
  const char* folder = std::getenv("SIMT_SOURCES");
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder != nullptr ? folder : "", missing)) {
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    sources.push_back(text.str());
  }
  return sources;
}

TEST(Nvrtc, CompilesEveryGeneratedSource) {
  const auto sources = generated_sources();
  for (const char* kernel : {"reduce_runs", "reduce_short", "reduce_strided", "reduce_tiles",
                             "reduce_narrow", "map_runs", "map_elements", "map_tiles"}) {
    ASSERT_THAT(sources, testing::Contains(HasSubstr(kernel)));
  }
  std::vector<std::jthread> threads;
  for (const int capability : {75, 90}) {
    threads.emplace_back([&sources, capability] {
      for (const std::string& source : sources) {
        const auto code = compile("test", source, capability);
        ASSERT_OK(code) << source;
        EXPECT_TRUE(code->starts_with("\177ELF") &&
                    code->find("sluice_kernel") != std::string::npos);
      }
    });
  }
}

TEST(Nvrtc, ServesNewerDevicesAndSaysWhyItFails) {
  const std::string source = "extern \"C\" __global__ void nothing() {}";
  EXPECT_THAT(compile("test", source, 990).value(), HasSubstr(".entry nothing"));
  EXPECT_ERROR(compile("test", source, 20), unsupported, "sm_20");
  EXPECT_ERROR(compile("test", "int x = missing;", 90), device, "NVRTC",
               "\"missing\" is undefined");
}

}  // namespace
