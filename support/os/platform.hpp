// Small services of the operating system: shared libraries, the terminal, environment variables,
// and the host's memory and load. This folder's headers name no system's types. The folders posix/
// and windows/ implement them, and CMake compiles one of the two. All text is UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/non_copyable.hpp"
#include "support/stopwatch.hpp"

namespace cc {

/// A text that depends on the system, such as a library's name or the advice on installing it.
struct BySystem {
  const char* posix = "";
  const char* windows = "";
};

const char* for_this_system(BySystem texts);

/// The advice for anything that a GPU's driver for Windows always brings.
inline constexpr const char* install_windows_driver =
    "install the current driver from the GPU's maker";

/// A library opened at run time. It stays loaded, because drivers do not survive being unloaded.
class SharedLibrary {
public:
  /// Throws Unsupported with the loader's reason and `fix`.
  explicit SharedLibrary(BySystem name, BySystem fix = {});

  /// Throws Unsupported if the library lacks it.
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

private:
  void* symbol(const char* name) const;

  void* handle_;
};

/// A library's function, with the type that its header declares.
#define COMPARE_FUNCTION(library, name) (library).function<decltype(name)>(#name)

/// While the result lives, standard output and error pass every byte on unchanged, and a terminal
/// takes those bytes as UTF-8 with ANSI escape sequences.
std::unique_ptr<NonCopyable> prepare_standard_streams();

bool is_terminal(std::FILE* stream);

std::uint64_t host_memory_bytes();

/// Asks for huge pages under memory that has not been touched yet. The system may decline.
void prefer_huge_pages(void* start, std::size_t size_bytes);

/// The highest clock of the host's processor, or 0 if the system does not say.
double host_clock_mhz();

/// The cores that this process may use, and the time that it has had on them so far.
struct CpuUsage {
  int cores = 1;
  Seconds used{};
  Seconds resolution{};  ///< `used` grows in steps of this size.
};

CpuUsage cpu_usage();

/// Keeps every core that the process may use busy for a moment, and returns the share of their time
/// that it got: nearly 1 on an idle machine.
double free_cpu_share();

/// Unset and empty variables both give nothing.
std::optional<std::string> environment(const char* name);

void set_environment(const char* name, const std::string& value);

}  // namespace cc
