// Captures what a driver prints to standard error. Some drivers report their compiled code in no
// other way.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "support/non_copyable.hpp"

namespace cc {

/// While one lives, what the process writes to standard error is kept instead. Throws Error.
class CapturedErrors : NonCopyable {
public:
  CapturedErrors();
  ~CapturedErrors() override;

  std::string text() const;

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  int usual_;
};

}  // namespace cc
