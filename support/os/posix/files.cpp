// The parts of files.hpp and file_watch.hpp that the standard library cannot do.

#include "support/os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "support/error.hpp"
#include "support/os/file_replacement.hpp"
#include "support/os/file_watch.hpp"
#include "support/os/platform.hpp"

namespace cc {
namespace {

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace

Path user_folder(UserFolder kind) {
  const auto under = [](const char* variable, const char* fallback) {
    const Path home = environment("HOME").value_or("/");
    return Path(environment(variable).value_or(home / fallback)) / "compute-compare";
  };
  if (kind == UserFolder::cache) return under("XDG_CACHE_HOME", ".cache");
  if (kind == UserFolder::config) return under("XDG_CONFIG_HOME", ".config");
  return under("XDG_DATA_HOME", ".local/share");
}

Path real_path(const Path& path) { return weakly_canonical(absolute(path)); }

Path usual_spelling(const Path& path) { return absolute(path); }

void make_alias(const Path& file, const Path& alias) { create_symlink(file, alias); }

void require_supported_paths(std::span<const std::string> /*arguments*/) {}

void require_file_names(const std::vector<std::string>& /*names*/) {}

bool is_stream(const Path& path) {
  std::error_code ignored;
  return is_other(path, ignored);
}

void copy_access_rights(const Path& from, const Path& to) {
  std::error_code error;
  const std::filesystem::perms mode = status(from, error).permissions();
  if (!error) permissions(to, mode, error);
}

std::error_code why_irreplaceable(const Path& /*file*/) { return {}; }

std::error_code replace_file(const Path& from, const Path& to) {
  std::error_code error;
  rename(from, to, error);
  return error;
}

std::optional<FileId> file_id(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

MappedFile::MappedFile(const Path& path, Purpose purpose) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) throw InputError("cannot read {}: {}", path.string(), errno_text());
  std::string failure = is_file(path) ? "" : "it is not a regular file";
  if (const off_t size = failure.empty() ? lseek(file, 0, SEEK_END) : 0; size > 0) {
    size_ = static_cast<std::size_t>(size);
    start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    if (start_ == MAP_FAILED) failure = errno_text();
  }
  close(file);
  if (!failure.empty()) throw InputError("cannot read {}: {}", path.string(), failure);
  if (purpose == Purpose::input) note_file_read(path);
}

MappedFile::~MappedFile() {
  if (size_ != 0) munmap(start_, size_);
}

FolderLock::FolderLock(const Path& folder)
    : handle_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      is_busy_(flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {}

FolderLock::~FolderLock() { close(static_cast<int>(handle_)); }

TemporaryFolder::TemporaryFolder() {
  const Path parent = environment("TMPDIR").value_or("/tmp");
  std::string name = parent / "compute-compare-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make a folder in {}: {}; set TMPDIR", parent.string(), errno_text());
  path_ = name;
}

FileWatch::Stamp FileWatch::stamp_of(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

}  // namespace cc
