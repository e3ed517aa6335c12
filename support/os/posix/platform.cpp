#include "support/os/platform.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <thread>
#include <vector>

#include "support/error.hpp"
#include "support/stopwatch.hpp"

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

DeviceNode::DeviceNode(const char* path) : descriptor_(open(path, O_RDWR | O_CLOEXEC)) {}

DeviceNode::~DeviceNode() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

double free_cpu_share() {
  constexpr Seconds span{0.04};
  cpu_set_t allowed{};
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const std::clock_t start = std::clock();
  const Stopwatch stopwatch;
  std::vector<std::jthread> spinners;
  spinners.reserve(static_cast<std::size_t>(cores));
  for (int core = 0; core < cores; ++core) {
    spinners.emplace_back([&] {
      while (stopwatch.elapsed() < span) {
      }
    });
  }
  spinners.clear();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / cores / span.count();
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

}  // namespace cc
