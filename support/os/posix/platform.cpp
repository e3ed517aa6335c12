#include "support/os/platform.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

#include "support/error.hpp"
#include "support/os/posix/device_node.hpp"

namespace cc {

const char* for_this_system(BySystem texts) { return texts.posix; }

SharedLibrary::SharedLibrary(BySystem name, BySystem fix)
    : handle_(dlopen(name.posix, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Unsupported("{}; {}", dlerror(), fix.posix);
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

std::unique_ptr<NonCopyable> prepare_standard_streams() { return nullptr; }

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void prefer_huge_pages(void* start, std::size_t size_bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, start, size_bytes) != nullptr)
    madvise(start, size_bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

double host_clock_mhz() {
  double kilohertz = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> kilohertz;
  return kilohertz / 1000;
}

CpuUsage cpu_usage() {
  cpu_set_t allowed{};
  return {.cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
          .used = Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC)};
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

}  // namespace cc
