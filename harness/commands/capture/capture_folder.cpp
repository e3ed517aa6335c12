#include "harness/commands/capture/capture_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "harness/workload/workload.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_file = ".captured";
constexpr std::string_view staging_prefix = ".capturing";

/// The hashes that each file, by its path in the folder, may have if nobody has edited it. Its
/// lines are the path, and a tab before each hash.
using Manifest = std::map<std::string, std::set<std::string>>;

std::string hash_of(const Path& file) {
  return stable_hash(MappedFile(file, MappedFile::Purpose::examination).bytes());
}

Manifest read_manifest(const Path& folder) {
  Manifest manifest;
  if (!is_file(folder / manifest_file)) return manifest;
  for (const std::string& line : split(read_file(folder / manifest_file), '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (!line.empty()) manifest[fields.front()] = {fields.begin() + 1, fields.end()};
  }
  return manifest;
}

void write_manifest(const Path& folder, const Manifest& manifest) {
  std::string text;
  for (const auto& [file, hashes] : manifest)
    text += fmt::format("{}\t{}\n", file, fmt::join(hashes, "\t"));
  write_file(folder / manifest_file, text);
}

/// The files that are where a capture keeps its own. A link counts as a file.
std::set<std::string> capture_files_in(const Path& folder) {
  std::set<std::string> files;
  for (const char* name : {capture_file, capture_shaders, capture_data}) {
    if (const auto status = symlink_status(folder / name); !is_directory(status)) {
      if (exists(status)) files.insert(name);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(folder / name)) {
      if (!is_directory(entry.symlink_status()))
        files.insert(entry.path().lexically_relative(folder).generic_string());
    }
  }
  return files;
}

bool is_staging_folder(const Path& path) {
  return path.filename().string().starts_with(staging_prefix);
}

/// Gives `to` the contents of `from`, which stays as it is. A file that it replaces keeps its mode.
void publish(const Path& from, const Path& to) {
  create_directories(to.parent_path());
  std::error_code error;
  const fs::perms mode = status(to, error).permissions();
  remove(to);
  create_hard_link(from, to, error);
  // FAT and some network file systems have no hard links.
  if (error) copy_file(from, to);
  if (mode != fs::perms::unknown) permissions(to, mode, error);
}

}  // namespace

CaptureFolder::CaptureFolder(Path folder, const OutputGuard& guard)
    : folder_(std::move(folder)),
      guard_(&guard),
      staging_((folder_ / fmt::format("{}-{:08x}", staging_prefix, std::random_device{}()))
                   .lexically_normal()),
      is_new_(!exists(folder_)) {
  if (!is_new_ && !is_directory(folder_))
    throw InputError("--out={} is a file, and a capture needs a folder", folder_.generic_string());
  std::error_code reported_below;
  create_directories(folder_, reported_below);
  if (lock_.emplace(folder_).is_busy())
    throw InputError("another capture is writing into {}; wait for it, or choose another folder",
                     folder_.generic_string());
  if (const std::string reason = why_unusable(folder_, 1); !reason.empty())
    throw InputError("--out={} cannot be used: {}", folder_.generic_string(), reason);
  if (!guard.is_forced() && !is_file(folder_ / manifest_file)) {
    for (const Path& entry : fs::directory_iterator(folder_)) {
      if (!is_staging_folder(entry))
        throw OverwriteRefused(
            "--out={} holds {} and no earlier capture; choose a new or empty folder, or add "
            "--force",
            folder_.generic_string(), entry.filename().string());
    }
  }
  require_replaceable();
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  if (!is_staging_in_use_) remove_all(staging_, ignored);
  if (is_new_) remove(folder_, ignored);
}

void CaptureFolder::require_replaceable() const {
  const std::set<std::string> files = capture_files_in(folder_);
  std::vector<Path> paths;
  paths.reserve(files.size());
  for (const std::string& file : files) paths.push_back(folder_ / file);
  refuse_if_read(paths);
  if (guard_->is_forced()) return;
  const Manifest manifest = read_manifest(folder_);
  for (const std::string& file : files) {
    const Path path = folder_ / file;
    const auto entry = manifest.find(file);
    if (entry != manifest.end() && is_file(path) && entry->second.contains(hash_of(path))) continue;
    const char* state = "is not from a capture";
    if (entry != manifest.end())
      state = entry->second.empty() ? "may have been edited since it was captured"
                                    : "has been edited since it was captured";
    throw OverwriteRefused("{} {}; choose another folder, or add --force to replace the capture",
                           path.generic_string(), state);
  }
}

Path CaptureFolder::begin() const {
  for (const char* name : {capture_shaders, capture_data}) create_directories(staging_ / name);
  return staging_;
}

// Replacing one file is atomic, and replacing a folder is not. So capture.toml is first pointed at
// the new files where they were written. Nothing names shaders/ and data/ while those change.
void CaptureFolder::commit() {
  require_replaceable();
  const Path workload_file = folder_ / capture_file;
  const std::string final_text = read_file(staging_ / capture_file);
  Workload staged = parse_workload(final_text, staging_ / capture_file);
  staged.file = workload_file.lexically_normal();
  const std::string interim_text = write_workload(staged);

  Manifest fresh;
  for (const std::string& file : capture_files_in(staging_))
    fresh[file] = {hash_of(staging_ / file)};
  const Manifest old = read_manifest(folder_);
  Manifest either = old;
  for (const auto& [file, hashes] : fresh) either[file].insert(*hashes.begin());
  either[capture_file].insert(stable_hash(interim_text));
  write_manifest(folder_, either);

  write_file(workload_file, interim_text);
  is_staging_in_use_ = true;
  for (const std::string& file : capture_files_in(folder_)) {
    if (old.contains(file) && !fresh.contains(file)) remove(folder_ / file);
  }
  for (const auto& [file, hashes] : fresh) {
    if (file != capture_file) publish(staging_ / file, folder_ / file);
  }
  write_file(workload_file, final_text);
  is_staging_in_use_ = false;

  write_manifest(folder_, fresh);
  // Those of captures that were killed go too.
  for (const Path& entry : fs::directory_iterator(folder_)) {
    if (is_staging_folder(entry)) remove_all(entry);
  }
}

std::string CaptureFolder::with_final_paths(std::string text) const {
  const std::string step = staging_.filename().string() + "/";
  for (std::size_t at = 0; (at = text.find(step, at)) != std::string::npos;)
    text.erase(at, step.size());
  return text;
}

}  // namespace cc
