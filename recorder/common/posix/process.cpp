#include "recorder/common/process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

namespace cc::recorder {

std::filesystem::path path_in_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int process_id() { return getpid(); }

bool create_locked(const std::filesystem::path& file) {
  // The descriptor is never closed, since that would release the lock.
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return descriptor >= 0 && lockf(descriptor, F_LOCK, 0) == 0;
}

std::uintmax_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINTMAX_MAX;
}

// Handlers run in the reverse of their order, so this one comes before the drivers' own.
void call_before_drivers_end(void (*function)()) { std::atexit(function); }

}  // namespace cc::recorder
