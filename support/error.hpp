#pragma once

#include <fmt/core.h>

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
