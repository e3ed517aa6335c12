// The exceptions that the whole program uses. The class of an error decides what becomes of it:
// an exit status, an `unsupported` row, or a new worker process.
#pragma once

#include <fmt/core.h>

#include <new>
#include <stdexcept>
#include <utility>

namespace cc {

/// An error whose message is a finished sentence for the user.
class Error : public std::runtime_error {
public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// What to tell the user of any exception. The standard library's own text for a failed allocation
/// is only the name of its class.
inline const char* message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) == nullptr
             ? error.what()
             : "the host ran out of memory; make the workload smaller, as with --set or --quick";
}

/// A bad command line or input file: exit status 2.
class InputError : public Error {
public:
  using Error::Error;
};

/// Valid work that one API or device cannot run: an `unsupported` row.
class Unsupported : public Error {
public:
  using Error::Error;
};

/// The device cannot be used again in this process.
class DeviceLost : public Error {
public:
  using Error::Error;
};

}  // namespace cc
