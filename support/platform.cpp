#include "support/platform.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "support/error.hpp"

namespace cc {

SharedLibrary::SharedLibrary(const char* name, std::string_view fix)
    : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Unsupported("{}; {}", dlerror(), fix);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Unsupported("{}", dlerror());
  return address;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

}  // namespace cc
