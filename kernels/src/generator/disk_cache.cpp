#include "generator/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sluice/error.hpp>
#include <sstream>
#include <vector>

namespace sluice::detail::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "sluice-kernel-";
constexpr std::uintmax_t default_limit = std::uintmax_t{256} << 20U;

/// FNV-1a, to name files and to notice damage.
std::uint64_t digest(std::string_view bytes) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return hash;
}

std::string_view setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

std::uintmax_t size_limit() {
  const std::string_view text = setting("SLUICE_CACHE_BYTES");
  std::uintmax_t limit = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), limit);
  return status == std::errc{} && end == text.end() ? limit : default_limit;
}

/// What is in the cache gets run, so nobody else may have been able to write it.
bool is_private(const fs::path& path) {
  struct stat about{};
  return stat(path.c_str(), &about) == 0 && about.st_uid == geteuid() &&
         (about.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Empty if there is none that can be trusted.
fs::path folder() {
  fs::path path = setting("SLUICE_CACHE_DIR");
  if (const fs::path caches = setting("XDG_CACHE_HOME"); path.empty() && caches.is_absolute())
    path = caches / "sluice";
  if (const fs::path home = setting("HOME"); path.empty() && home.is_absolute())
    path = home / ".cache" / "sluice";
  if (path.empty() || size_limit() == 0) return {};
  if (!path.has_filename()) path = path.parent_path();
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  mkdir(path.c_str(), S_IRWXU);
  return is_private(path) ? path : fs::path();
}

fs::path entry_for(const fs::path& folder, std::string_view key) {
  return folder / concat({prefix, digest(key)});
}

/// An entry is this line, the key and the binary.
std::string first_line(std::string_view key, std::string_view binary) {
  return concat({"sluice 1 ", key.size(), " ", binary.size(), " ", digest(binary), "\n"});
}

/// Removes the entries that were used longest ago, and with them any that a crash left unfinished.
void trim(const fs::path& folder) {
  struct entry {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<entry> entries;
  std::error_code failed;
  for (fs::directory_iterator next(folder, failed), end; !failed && next != end;
       next.increment(failed)) {
    if (!next->path().filename().string().starts_with(prefix)) continue;
    std::error_code gone;
    const std::uintmax_t size = next->file_size(gone);
    if (!gone) entries.push_back({next->last_write_time(gone), size, next->path()});
  }
  std::ranges::sort(entries, std::greater{}, &entry::used);
  const std::uintmax_t limit = size_limit();
  std::uintmax_t total = 0;
  for (const entry& each : entries) {
    total += each.size;
    if (total > limit) fs::remove(each.path, failed);
  }
}

}  // namespace

bool is_on() { return !folder().empty(); }

std::optional<std::string> find(std::string_view key) {
  const fs::path home = folder();
  const fs::path path = entry_for(home, key);
  if (home.empty() || !is_private(path)) return {};
  std::ostringstream read;
  read << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string contents = std::move(read).str();
  const std::size_t key_start = contents.find('\n') + 1;
  if (contents.compare(key_start, key.size(), key) != 0) return {};
  std::string binary = contents.substr(key_start + key.size());
  if (!contents.starts_with(first_line(key, binary))) return {};
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return binary;
}

void store(std::string_view key, std::string_view binary) {
  const fs::path home = folder();
  if (home.empty()) return;
  const fs::path path = entry_for(home, key);
  std::string draft = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());  // which only this user can read
  if (descriptor < 0) return;
  close(descriptor);
  std::ofstream out(draft, std::ios::binary);
  out << first_line(key, binary) << key << binary;
  out.close();
  std::error_code failed;
  if (out) fs::rename(draft, path, failed);
  if (!out || failed) fs::remove(draft, failed);
  trim(home);
}

}  // namespace sluice::detail::disk_cache
