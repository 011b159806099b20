// The simulator's stand-in for NVRTC: the host compiler builds the same text as a shared object.
// If $SIMT_SOURCES names a folder, each source that is compiled is left there.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

namespace fs = std::filesystem;

struct program {
  std::string source;
  fs::path folder;
};

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

int size_of(const program* compiled, const char* file, std::size_t* size) {
  *size = contents_of(compiled->folder / file).size() + 1;
  return 0;
}

int copy(const program* compiled, const char* file, char* out) {
  *std::ranges::copy(contents_of(compiled->folder / file), out).out = '\0';
  return 0;
}

constexpr int compilation_error = 6;
constexpr int invalid_program = 4;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVRTC's names
extern "C" {

/// No real version, so that no real cache entry is taken for one of these.
int nvrtcVersion(int* major, int* minor) {
  *major = 0;
  *minor = static_cast<int>(std::hash<std::string>{}(contents_of(SIMT_INCLUDE "/simt_device.h")) %
                            1000000);
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  *architectures = 90;
  return 0;
}

int nvrtcCreateProgram(program** made, const char* source, const char* /*name*/, int count,
                       const char* const* headers, const char* const* names) {
  std::string folder = fs::temp_directory_path() / "simt-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return invalid_program;
  *made = new program{source, folder};
  for (int i = 0; i != count; ++i) {
    const fs::path file = fs::path(folder) / names[i];
    fs::create_directories(file.parent_path());
    std::ofstream(file) << headers[i];
  }
  return 0;
}

int nvrtcCompileProgram(program* given, int /*count*/, const char* const* /*options*/) {
  if (const char* kept = std::getenv("SIMT_SOURCES")) {
    static std::atomic<int> number;
    fs::create_directories(kept);
    std::ofstream(fs::path(kept) /
                  (std::to_string(getpid()) + "-" + std::to_string(++number) + ".cu"))
        << given->source;
  }
  std::ofstream(given->folder / "kernel.cpp")
      << "#include <simt_module.h>\n"
      << given->source << "using sluice::detail::gpu::sluice_kernel;\n"
      << "extern \"C\" const simt::kernel_entry simt_entry = "
         "simt::entry_of<sluice_kernel>(sluice_kernel);\n";
  // Every kernel has the same name and types, which must not be taken for another's.
  const std::string command =
      "cd '" + given->folder.string() +
      "' && '" SIMT_COMPILER
      "' -std=c++20 -Og -fno-strict-aliasing -ffp-contract=off -shared -fPIC"
      " -Wl,-Bsymbolic-functions -Dloader=loader_" +
      std::to_string(std::hash<std::string>{}(given->source)) +
      " -I. '-I" SIMT_INCLUDE "' kernel.cpp -o kernel.so >log 2>&1";
  // NOLINTNEXTLINE(bugprone-command-processor): it runs the compiler
  return std::system(command.c_str()) == 0 ? 0 : compilation_error;
}

int nvrtcDestroyProgram(program** given) {
  fs::remove_all((*given)->folder);
  delete *given;
  return 0;
}

int nvrtcGetProgramLogSize(const program* compiled, std::size_t* size) {
  return size_of(compiled, "log", size);
}
int nvrtcGetProgramLog(const program* compiled, char* out) { return copy(compiled, "log", out); }
int nvrtcGetCUBINSize(const program* compiled, std::size_t* size) {
  return size_of(compiled, "kernel.so", size);
}
int nvrtcGetCUBIN(const program* compiled, char* out) { return copy(compiled, "kernel.so", out); }
int nvrtcGetPTXSize(const program* /*compiled*/, std::size_t* /*size*/) { return invalid_program; }
int nvrtcGetPTX(const program* /*compiled*/, char* /*out*/) { return invalid_program; }
}
// NOLINTEND(readability-identifier-naming)
