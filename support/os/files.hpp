// Reading and writing whole files, and the files that are compiled into the program.
// Every read is logged, so that harness/output/output_guard.hpp can refuse to overwrite an input.
// Every write replaces its file atomically.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/non_copyable.hpp"

namespace cc {

/// Its text is taken with generic_string(), so that messages and stored files have forward slashes
/// on every system.
using Path = std::filesystem::path;

/// A file descriptor, a process ID, or a handle of Windows.
using NativeHandle = std::intptr_t;

/// The path under which the functions below find a file that is compiled into the program.
Path built_in_path(std::string_view relative);

bool is_built_in(const Path& path);

enum class UserFolder : std::uint8_t { cache, config, data };

/// This program's folder of that kind. Linux has it under an XDG folder, and Windows under
/// %LOCALAPPDATA% or %APPDATA%.
Path user_folder(UserFolder kind);

/// Makes the path absolute, and follows the links in the part of it that exists.
Path real_path(const Path& path);

/// An absolute path in the one spelling that other programs, such as git, give for that file.
/// Windows has several spellings for a path, since it ignores case.
Path usual_spelling(const Path& path);

/// Makes `alias` a second name for the file, or a copy of it where that is not possible.
void make_alias(const Path& file, const Path& alias);

/// Throws InputError if the current folder or one of these arguments is a path that this build
/// would misread.
void require_supported_paths(std::span<const std::string> arguments);

/// Throws InputError unless this system can keep files of all these names in one folder.
void require_file_names(const std::vector<std::string>& names);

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
  NativeHandle handle_;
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
