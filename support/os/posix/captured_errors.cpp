#include "support/os/captured_errors.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.hpp"
#include "support/os/files.hpp"

namespace cc {

CapturedErrors::CapturedErrors() : file_(std::tmpfile(), std::fclose), usual_(dup(STDERR_FILENO)) {
  if (!file_) throw Error("cannot make a temporary file: {}", std::strerror(errno));
  std::fflush(stderr);
  dup2(fileno(file_.get()), STDERR_FILENO);
}

CapturedErrors::~CapturedErrors() {
  std::fflush(stderr);
  dup2(usual_, STDERR_FILENO);
  close(usual_);
}

std::string CapturedErrors::text() const {
  std::fflush(stderr);
  return read_file(fmt::format("/proc/self/fd/{}", fileno(file_.get())));
}

}  // namespace cc
