#include "cuda/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "generator/disk_cache.hpp"
#include "generator/own_stack.hpp"

#ifndef SLUICE_NVRTC_NAME
#define SLUICE_NVRTC_NAME "libnvrtc.so"
#define SLUICE_NVRTC_FOLDER ""
#endif

namespace sluice::detail::gpu {
namespace {

/// The part of nvrtc.h that is used. Each function returns 0 on success.
struct nvrtc {
  using program = struct opaque_program*;

  /// Bytes that a program holds.
  struct product {
    int (*size)(program, std::size_t*);
    int (*get)(program, char*);

    [[nodiscard]] std::string of(program compiled) const {
      std::size_t count = 0;
      if (size(compiled, &count) != 0) return {};
      std::string bytes(count, '\0');
      return get(compiled, bytes.data()) == 0 ? bytes : std::string();
    }
  };

  int (*version)(int*, int*);
  int (*count_architectures)(int*);
  int (*list_architectures)(int*);
  int (*create)(program*, const char*, const char*, int, const char* const*, const char* const*);
  int (*compile)(program, int, const char* const*);
  int (*destroy)(program*);
  product log;
  product cubin;
  product ptx;
};

/// The library is never unloaded, so opening it again costs little.
result<nvrtc> load(std::string_view operation) {
  const char* chosen = std::getenv("SLUICE_NVRTC");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  void* library = dlopen(is_chosen ? chosen : SLUICE_NVRTC_NAME, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr && !is_chosen)
    library = dlopen(SLUICE_NVRTC_FOLDER SLUICE_NVRTC_NAME, RTLD_NOW | RTLD_LOCAL);
  const auto find = [library]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  };
  nvrtc api{};
  if (library != nullptr && find(api.version, "nvrtcVersion") &&
      find(api.count_architectures, "nvrtcGetNumSupportedArchs") &&
      find(api.list_architectures, "nvrtcGetSupportedArchs") &&
      find(api.create, "nvrtcCreateProgram") && find(api.compile, "nvrtcCompileProgram") &&
      find(api.destroy, "nvrtcDestroyProgram") && find(api.log.size, "nvrtcGetProgramLogSize") &&
      find(api.log.get, "nvrtcGetProgramLog") && find(api.cubin.size, "nvrtcGetCUBINSize") &&
      find(api.cubin.get, "nvrtcGetCUBIN") && find(api.ptx.size, "nvrtcGetPTXSize") &&
      find(api.ptx.get, "nvrtcGetPTX")) {
    return api;
  }
  const char* reason = dlerror();
  return fail(
      errc::unavailable, operation,
      {"expressions on sluice::cuda need NVRTC, which cannot be loaded (",
       reason != nullptr ? reason : "no reason given",
       "); install the CUDA Toolkit's " SLUICE_NVRTC_NAME ", or set SLUICE_NVRTC to its path"});
}

/// The newest that NVRTC has and the device can run, or 0.
int architecture_for(const nvrtc& api, int capability) {
  int count = 0;
  if (api.count_architectures(&count) != 0) return 0;
  std::vector<int> known(static_cast<std::size_t>(count));
  api.list_architectures(known.data());
  int best = 0;
  for (const int each : known) best = each <= capability ? std::max(best, each) : best;
  return best;
}

}  // namespace

result<std::string> compile(std::string_view operation, const std::string& source, int capability) {
  const auto api = load(operation);
  if (!api) return pass_on(api);
  int major = 0;
  int minor = 0;
  api->version(&major, &minor);
  const int architecture = architecture_for(*api, capability);
  if (architecture == 0) {
    return fail(errc::unsupported, operation,
                {"NVRTC ", major, ".", minor, " cannot compile for sm_", capability,
                 "; set SLUICE_NVRTC to a version that can"});
  }
  // For a device that is newer than NVRTC, the driver finishes the job from PTX.
  const bool is_exact = architecture == capability;
  const std::string target =
      concat({"--gpu-architecture=", is_exact ? "sm_" : "compute_", architecture});
  const std::array options{target.c_str(), "--std=c++20", "--device-as-default-execution-space"};

  std::string key = concat({"nvrtc ", major, ".", minor, "\nheaders ", embedded.digest, "\n"});
  for (const char* option : options) key += concat({option, "\n"});
  key += source;
  if (auto kept = disk_cache::find(key)) return std::move(*kept);

  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const embedded_file& header : embedded.files) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtc::program program = nullptr;
  int status = api->create(&program, source.c_str(), "expression.cu",
                           static_cast<int>(names.size()), texts.data(), names.data());
  const std::unique_ptr<nvrtc::program, int (*)(nvrtc::program*)> owner(
      status == 0 ? &program : nullptr, api->destroy);
  if (status == 0) {
    status = on_own_stack(
        [&] { return api->compile(program, static_cast<int>(options.size()), options.data()); });
  }
  std::string binary = status == 0 ? (is_exact ? api->cubin : api->ptx).of(program) : "";
  if (binary.empty()) {
    const std::string log = owner ? api->log.of(program) : "";
    return fail(errc::device, operation,
                {"NVRTC failed with status ", status,
                 " on an expression's kernel; check that its toolkit is complete. Its log:\n",
                 log.c_str()});
  }
  disk_cache::store(key, binary);
  return binary;
}

}  // namespace sluice::detail::gpu
