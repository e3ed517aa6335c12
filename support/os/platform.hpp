// Small services of the operating system: shared libraries, device nodes, environment variables,
// and the host's memory and load. This folder's headers name no system's types, and posix/
// implements them.
#pragma once

// What the program asks of the system that it runs on.
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "support/non_copyable.hpp"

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

/// A device's node, such as a GPU's render node, open for reading and writing.
class DeviceNode : NonCopyable {
public:
  explicit DeviceNode(const char* path);
  ~DeviceNode() override;

  /// Negative if the node could not be opened.
  int descriptor() const { return descriptor_; }

private:
  int descriptor_;
};

bool is_terminal(std::FILE* stream);

std::uint64_t host_memory_bytes();

/// Keeps every core that the process may use busy for a moment, and returns the share of their time
/// that it got: nearly 1 on an idle machine.
double free_cpu_share();

/// Unset and empty variables both give nothing.
std::optional<std::string> environment(const char* name);

void set_environment(const char* name, const std::string& value);

}  // namespace cc
