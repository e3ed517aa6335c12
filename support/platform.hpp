#pragma once

// Everything that is particular to POSIX.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cc {

/// A library opened at run time. It stays loaded, because drivers do not survive being unloaded.
class SharedLibrary {
public:
  /// Throws Unsupported with the loader's reason and `fix`.
  SharedLibrary(const char* name, std::string_view fix);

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

using SendLine = std::function<void(std::string_view)>;

/// A forked copy of this process that sends lines to its parent and never outlives it.
/// Whatever it prints goes to standard error.
class ChildProcess {
public:
  explicit ChildProcess(const std::function<void(const SendLine&)>& body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Nothing when the child has ended, the time is up or a signal came.
  std::optional<std::string> read_line(std::chrono::milliseconds patience);

  bool ended() const { return ended_; }

  /// Ends the child if need be, and says how it went: "was killed by signal 11 (...)".
  std::string finish();

private:
  int pid_ = -1;
  int pipe_ = -1;
  bool ended_ = false;
  std::string pending_;
};

/// While one lives, a segmentation fault prints its line and exits with the status of bad input.
/// For a library's parser that some texts crash. They do not nest.
class RefusalOnCrash {
public:
  explicit RefusalOnCrash(std::string line);
  RefusalOnCrash(const RefusalOnCrash&) = delete;
  RefusalOnCrash& operator=(const RefusalOnCrash&) = delete;
  ~RefusalOnCrash();

private:
  std::string line_;
};

/// From now on SIGINT and SIGTERM only set interrupting_signal(), and a closed pipe is an error.
void catch_interrupts();

/// The signal's number, or 0.
int interrupting_signal();

bool is_terminal(std::FILE* stream);

std::uint64_t host_memory_bytes();

/// Unset and empty variables both give nothing.
std::optional<std::string> environment(const char* name);

void set_environment(const char* name, const std::string& value);

}  // namespace cc
