#include "support/os/files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>

#include "support/embedded.hpp"
#include "support/error.hpp"
#include "support/os/file_replacement.hpp"

namespace cc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view built_in_root = "<built-in>/";

const EmbeddedFile* find_embedded(const Path& path) {
  const std::string name = path.lexically_normal().generic_string();
  if (!name.starts_with(built_in_root)) return nullptr;
  const auto files = embedded_files();
  const auto found =
      std::ranges::find(files, name.substr(built_in_root.size()), &EmbeddedFile::path);
  return found == files.end() ? nullptr : &*found;
}

/// Every file that this process has opened for reading, by absolute path.
struct ReadLog {
  std::mutex mutex;
  std::set<Path> files;
} read_log;

std::string last_error() { return std::generic_category().message(errno); }

Path temporary_beside(const Path& path) {
  return fmt::format("{}.{:08x}.tmp", path.generic_string(), std::random_device{}());
}

/// The file gets the access rights of `model` before it holds anything, since the bytes may be
/// private.
bool write_directly(const Path& path, std::string_view bytes, const Path& model = {}) {
  std::ofstream file(path, std::ios::binary);
  if (file && !model.empty()) copy_access_rights(model, path);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  return file.good();
}

}  // namespace

Path built_in_path(std::string_view relative) { return Path(built_in_root) / relative; }

bool is_built_in(const Path& path) { return find_embedded(path) != nullptr; }

bool is_file(const Path& path) {
  std::error_code ignored;
  return find_embedded(path) != nullptr || fs::is_regular_file(path, ignored);
}

void note_file_read(const Path& path) {
  const Path whole = fs::absolute(path);
  const std::scoped_lock lock(read_log.mutex);
  read_log.files.insert(whole);
}

std::set<Path> files_read() {
  const std::scoped_lock lock(read_log.mutex);
  return read_log.files;
}

std::string read_file(const Path& path) {
  if (const auto* embedded = find_embedded(path)) return std::string(embedded->text);
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path.generic_string(), last_error());
  if (!is_file(path))
    throw InputError("cannot read {}: it is not a regular file", path.generic_string());
  note_file_read(path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::string without_byte_order_mark(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

std::string read_text(const Path& path) { return without_byte_order_mark(read_file(path)); }

void write_file(const Path& path, std::string_view bytes) {
  if (is_stream(path)) {
    if (!write_directly(path, bytes))
      throw Error("cannot write {}: {}", path.generic_string(), last_error());
    return;
  }
  const Path target = real_path(path);
  const Path temporary = temporary_beside(target);
  const std::error_code error = write_directly(temporary, bytes, target)
                                    ? replace_file(temporary, target)
                                    : std::error_code(errno, std::generic_category());
  if (!error) return;
  std::error_code ignored;
  fs::remove(temporary, ignored);
  throw Error("cannot write {}: {}", path.generic_string(), error.message());
}

void require_writable(const Path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    throw InputError("cannot write {}: it is a folder", path.generic_string());
  if (is_stream(path)) return;
  if (const std::error_code error = why_irreplaceable(path))
    throw InputError("cannot write {}: {}", path.generic_string(), error.message());
  const Path temporary = temporary_beside(path);
  if (!write_directly(temporary, ""))
    throw InputError("cannot write {}: {}", path.generic_string(), last_error());
  fs::remove(temporary, ignored);
}

std::string why_unusable(const Path& folder, std::uintmax_t bytes) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return error.message();
  if (fs::space(folder, error).available < bytes) return "its disk is full, or nearly";
  const Path probe = temporary_beside(folder / "probe");
  std::string reason = write_directly(probe, "\n") ? "" : last_error();
  fs::remove(probe, error);
  return reason;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cc
