#include "support/os/platform.hpp"

#include <fcntl.h>
#include <io.h>

#include <bit>
#include <cstdlib>
#include <vector>

#include "support/error.hpp"
#include "support/os/windows/win32.hpp"

namespace cc {
namespace {

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

/// The console belongs to the shell, so it gets its settings back.
class ConsoleSettings final : public NonCopyable {
public:
  ConsoleSettings() {
    // The C library would hold back the messages that go to a file or a pipe.
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    // It would also write to a console a byte at a time, which splits the characters of UTF-8.
    std::setvbuf(stdout, nullptr, _IOFBF, std::size_t{1} << 20U);
    for (std::FILE* stream : {stdout, stderr}) {
      _setmode(_fileno(stream), _O_BINARY);
      if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0) {
        modes_.emplace(modes_.begin(), handle_of(stream), mode);
        SetConsoleMode(handle_of(stream),
                       mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
      }
    }
    if (!modes_.empty()) SetConsoleOutputCP(CP_UTF8);
  }

  ~ConsoleSettings() override {
    std::fflush(nullptr);
    for (const auto& [console, mode] : modes_) SetConsoleMode(console, mode);
    if (!modes_.empty()) SetConsoleOutputCP(code_page_);
  }

private:
  UINT code_page_ = GetConsoleOutputCP();
  /// The last comes first, since both streams may have one console.
  std::vector<std::pair<HANDLE, DWORD>> modes_;
};

Seconds seconds_in(const FILETIME& time) {
  return Seconds(1e-7 * static_cast<double>(std::bit_cast<std::uint64_t>(time)));
}

}  // namespace

const char* for_this_system(BySystem texts) { return texts.windows; }

// It is sought beside the program and among the system's, and never in the current folder.
SharedLibrary::SharedLibrary(BySystem name, BySystem fix)
    : handle_(LoadLibraryExW(win32::wide(name.windows).c_str(), nullptr,
                             LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) {
  if (handle_ != nullptr) return;
  const std::error_code error = win32::last_error();
  throw Unsupported("{} cannot be loaded ({}); {}", name.windows, error.message(), fix.windows);
}

void* SharedLibrary::symbol(const char* name) const {
  auto* const module = static_cast<HMODULE>(handle_);
  const FARPROC address = GetProcAddress(module, name);
  if (address == nullptr)
    throw Unsupported("{} lacks {}", win32::file_of(module).generic_string(), name);
  return reinterpret_cast<void*>(address);
}

std::unique_ptr<NonCopyable> prepare_standard_streams() {
  return std::make_unique<ConsoleSettings>();
}

// _isatty would take NUL for a terminal.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::uint64_t host_memory_bytes() {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

// Windows gives large pages only to an account with the right to lock memory.
void prefer_huge_pages(void* /*start*/, std::size_t /*size_bytes*/) {}

// Windows reports only the base clock, and a peak at that clock would be too low.
double host_clock_mhz() { return 0; }

CpuUsage cpu_usage() {
  FILETIME created{};
  FILETIME ended{};
  FILETIME kernel{};
  FILETIME user{};
  GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return {.cores = std::max(std::popcount(allowed), 1),
          .used = seconds_in(kernel) + seconds_in(user),
          .resolution = Seconds(1.0 / 64)};
}

std::optional<std::string> environment(const char* name) {
  const std::wstring value = win32::variable(name);
  return value.empty() ? std::nullopt : std::optional(win32::narrow(value));
}

void set_environment(const char* name, const std::string& value) {
  // Each C library has a copy of the environment, and drivers read ucrtbase.dll's.
  const auto set_in_ucrt = COMPARE_FUNCTION(SharedLibrary({.windows = "ucrtbase.dll"}), _wputenv_s);
  for (const auto set : {&_wputenv_s, set_in_ucrt})
    set(win32::wide(name).c_str(), win32::wide(value).c_str());
}

}  // namespace cc
