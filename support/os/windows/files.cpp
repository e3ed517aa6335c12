// The parts of files.hpp and file_watch.hpp that the standard library cannot do.

#include "support/os/files.hpp"

#include <bit>
#include <map>
#include <random>
#include <regex>

#include "support/error.hpp"
#include "support/file_names.hpp"
#include "support/os/file_replacement.hpp"
#include "support/os/file_watch.hpp"
#include "support/os/platform.hpp"
#include "support/os/windows/win32.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Opens a file or a folder, and leaves other programs free to write, replace or remove it.
win32::Handle open_existing(const Path& path, DWORD access) {
  return win32::own(CreateFileW(path.c_str(), access,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_on(const Path& path) {
  // Merely opening a pipe would use up one of its connections.
  if (is_stream(path)) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION information{};
  const win32::Handle file = open_existing(path, 0);
  if (!file || GetFileInformationByHandle(file.get(), &information) == 0) return std::nullopt;
  return information;
}

std::uint64_t joined(DWORD high, DWORD low) { return (std::uint64_t{high} << 32U) | low; }

FileId id_in(const BY_HANDLE_FILE_INFORMATION& information) {
  return {information.dwVolumeSerialNumber,
          joined(information.nFileIndexHigh, information.nFileIndexLow)};
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_on_file(const Path& path) {
  const auto information = information_on(path);
  const bool is_folder =
      information && (information->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return is_folder ? std::nullopt : information;
}

/// Tries for two seconds, since virus scanners hold each new file open for a moment.
std::error_code with_retries(const auto& succeeds) {
  constexpr int attempts = 40;
  for (int attempt = 1; !succeeds(); ++attempt) {
    const std::error_code error = win32::last_error();
    if (attempt == attempts ||
        (error.value() != ERROR_ACCESS_DENIED && error.value() != ERROR_SHARING_VIOLATION))
      return error;
    Sleep(50);
  }
  return {};
}

}  // namespace

Path user_folder(UserFolder kind) {
  const auto parent = environment(kind == UserFolder::config ? "APPDATA" : "LOCALAPPDATA");
  return (parent ? Path(*parent) : std::filesystem::temp_directory_path()) / "compute-compare";
}

Path real_path(const Path& path) {
  Path whole = absolute(path);
  const win32::Handle file = open_existing(whole, 0);
  if (!file)
    return whole.has_relative_path() ? real_path(whole.parent_path()) / whole.filename() : whole;
  const std::wstring name = win32::filled_text([&](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
  });
  // The answer is \\?\C:\folder. A network drive has another form, and keeps the name that it had.
  return name.size() > 5 && name[5] == L':' ? Path(name.substr(4)) : whole;
}

Path usual_spelling(const Path& path) { return real_path(path); }

// A symbolic link would need a privilege that few users have.
void make_alias(const Path& file, const Path& alias) {
  note_file_read(file);
  copy_file(file, alias);
}

// GCC's std::filesystem takes \\server\share for the folder \server\share of the current drive.
void require_supported_paths(std::span<const std::string> arguments) {
  static const std::regex network_path(R"((^|=|^-I)[\\/]{2}[^\\/.][^\\/]*[\\/])");
  std::vector<std::string> paths(arguments.begin(), arguments.end());
  paths.push_back(win32::narrow(std::filesystem::current_path().native()));
  for (const std::string& path : paths) {
    if (std::regex_search(path, network_path))
      throw InputError(
          "{} is a network path, and only paths with a drive letter can be used; give the share a "
          "letter with 'net use' or 'pushd'",
          path);
  }
}

void require_file_names(const std::vector<std::string>& names) {
  std::map<std::string, std::string> by_lower_case;
  for (const std::string& name : names) {
    if (is_device_name(name) || name.find_first_of(R"(<>:"\|?*)") != std::string::npos)
      throw InputError("Windows does not allow a file named '{}'; rename it in the workload", name);
    if (const std::string& first = by_lower_case.try_emplace(lower_case(name), name).first->second;
        first != name)
      throw InputError(
          "'{}' and '{}' would be one file, since Windows ignores case; rename one in the workload",
          first, name);
  }
}

bool is_stream(const Path& path) {
  return win32::filled_text([&](wchar_t* text, DWORD size) {
           return GetFullPathNameW(path.c_str(), size, text, nullptr);
         })
      .starts_with(LR"(\\.\)");
}

void copy_access_rights(const Path& from, const Path& to) {
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> rights(size);
  if (size != 0 &&
      GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, rights.data(), size, &size) != 0)
    SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, rights.data());
}

// It may be read-only, or open in a program such as Excel.
std::error_code why_irreplaceable(const Path& file) {
  if (!is_file(file)) return {};
  return with_retries([&] { return open_existing(file, DELETE | FILE_WRITE_DATA) != nullptr; });
}

std::error_code replace_file(const Path& from, const Path& to) {
  return with_retries(
      [&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0; });
}

std::optional<FileId> file_id(const Path& path) {
  const auto information = information_on_file(path);
  return information ? std::optional(id_in(*information)) : std::nullopt;
}

MappedFile::MappedFile(const Path& path, Purpose purpose) {
  const auto failure = [&](const std::error_code& error) {
    return InputError("cannot read {}: {}", path.generic_string(), error.message());
  };
  const win32::Handle file = open_existing(path, GENERIC_READ);
  if (!file) throw failure(win32::last_error());
  LARGE_INTEGER size{};
  if (!file_id(path) || GetFileSizeEx(file.get(), &size) == 0)
    throw InputError("cannot read {}: it is not a regular file", path.generic_string());
  if (size.QuadPart > 0) {
    const win32::Handle mapping =
        win32::own(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    if (mapping) start_ = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
    if (start_ == nullptr) throw failure(win32::last_error());
    size_ = static_cast<std::size_t>(size.QuadPart);
  }
  if (purpose == Purpose::input) note_file_read(path);
}

MappedFile::~MappedFile() {
  if (size_ != 0) UnmapViewOfFile(start_);
}

// The lock is an object that is named after the folder, and that lasts while a process has it open.
FolderLock::FolderLock(const Path& folder) : handle_(0), is_busy_(false) {
  const auto information = information_on(folder);
  if (!information) return;
  const auto [volume, index] = id_in(*information);
  const std::wstring name =
      win32::wide(fmt::format(R"(Global\compute-compare-{:x}-{:x})", volume, index));
  SetLastError(ERROR_SUCCESS);
  win32::Handle lock(CreateMutexW(nullptr, FALSE, name.c_str()));
  is_busy_ = GetLastError() == ERROR_ALREADY_EXISTS || GetLastError() == ERROR_ACCESS_DENIED;
  if (!is_busy_) handle_ = reinterpret_cast<NativeHandle>(lock.release());
}

FolderLock::~FolderLock() {
  if (handle_ != 0) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

TemporaryFolder::TemporaryFolder() {
  const Path parent = win32::temporary_files_folder();
  while (true) {
    path_ = parent / fmt::format("compute-compare-{:08x}", std::random_device{}());
    if (CreateDirectoryW(path_.c_str(), nullptr) != 0) return;
    if (const std::error_code error = win32::last_error(); error.value() != ERROR_ALREADY_EXISTS)
      throw Error("cannot make a folder in {}: {}; set TMP", parent.generic_string(),
                  error.message());
  }
}

FileWatch::Stamp FileWatch::stamp_of(const Path& file) {
  const auto information = information_on_file(file);
  if (!information) return {};
  return {static_cast<std::int64_t>(id_in(*information).second),
          static_cast<std::int64_t>(joined(information->nFileSizeHigh, information->nFileSizeLow)),
          std::bit_cast<std::int64_t>(information->ftLastWriteTime), 1};
}

}  // namespace cc
