// Reading and writing whole files, and the files that are compiled into the program.
// Every read is logged, so that harness/output/output_guard.hpp can refuse to overwrite an input.
// Every write replaces its file atomically.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "support/non_copyable.hpp"

namespace cc {

using Path = std::filesystem::path;

/// The path under which the functions below find a file that is compiled into the program.
Path built_in_path(std::string_view relative);

bool is_built_in(const Path& path);

/// This program's folder under the one that an XDG variable names, or else under `$HOME/fallback`.
Path user_folder(const char* variable, const char* fallback);

bool is_file(const Path& path);

/// The file's bytes. Throws InputError.
std::string read_file(const Path& path);

/// A file's bytes, which are read only as they are touched. Throws InputError.
class MappedFile : NonCopyable {
public:
  /// A file that is only examined before being replaced is not logged as an input.
  enum class Purpose : std::uint8_t { input, examination };

  explicit MappedFile(const Path& path, Purpose purpose = Purpose::input);
  ~MappedFile() override;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

std::string without_byte_order_mark(std::string text);

/// The file's text, less any byte-order mark. Throws InputError.
std::string read_text(const Path& path);

/// The files that this process has read so far.
std::set<Path> files_read();

/// Logs a file that something other than the functions above reads, such as another program.
void note_file_read(const Path& path);

/// The same for every name of one file, through symbolic and hard links alike.
using FileId = std::pair<std::uint64_t, std::uint64_t>;

/// Nothing unless the path leads to a regular file.
std::optional<FileId> file_id(const Path& path);

/// Replaces the file whole or not at all, and keeps its mode. Throws Error.
void write_file(const Path& path, std::string_view bytes);

/// Throws InputError unless write_file could write `path`.
void require_writable(const Path& path);

/// Makes the folder if need be. Returns why it cannot take that many bytes, or nothing if it can.
std::string why_unusable(const Path& folder, std::uintmax_t bytes);

/// Keeps other processes that ask for the same lock out of a folder. It leaves no file behind.
class FolderLock : NonCopyable {
public:
  explicit FolderLock(const Path& folder);
  ~FolderLock() override;

  /// Whether another process has the lock, so that this one does not.
  bool is_busy() const { return is_busy_; }

private:
  int descriptor_;
  bool is_busy_;
};

/// A new folder that is removed with all that is in it. Throws Error.
class TemporaryFolder : NonCopyable {
public:
  TemporaryFolder();
  ~TemporaryFolder() override;

  const Path& path() const { return path_; }

private:
  Path path_;
};

}  // namespace cc
