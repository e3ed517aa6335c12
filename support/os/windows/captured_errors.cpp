#include "support/os/captured_errors.hpp"

#include <io.h>

#include <cerrno>
#include <cstring>

#include "support/error.hpp"
#include "support/os/windows/win32.hpp"

namespace cc {
namespace {

/// std::tmpfile would make it in the drive's root, where few users may write.
std::FILE* open_temporary_file() {
  std::wstring name(MAX_PATH, L'\0');
  GetTempFileNameW(win32::temporary_files_folder().c_str(), L"cc", 0, name.data());
  // With "D", the file is removed when it is closed.
  return _wfopen(name.c_str(), L"a+bD");
}

}  // namespace

CapturedErrors::CapturedErrors()
    : file_(open_temporary_file(), std::fclose), usual_(_dup(_fileno(stderr))) {
  if (!file_) throw Error("cannot make a temporary file: {}", std::strerror(errno));
  std::fflush(stderr);
  _dup2(_fileno(file_.get()), _fileno(stderr));
}

CapturedErrors::~CapturedErrors() {
  std::fflush(stderr);
  _dup2(usual_, _fileno(stderr));
  _close(usual_);
}

std::string CapturedErrors::text() const {
  std::fflush(stderr);
  std::string text(static_cast<std::size_t>(_filelengthi64(_fileno(file_.get()))), '\0');
  std::fseek(file_.get(), 0, SEEK_SET);
  text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
  return text;
}

}  // namespace cc
