// A base class that forbids copying and gives a virtual destructor.
#pragma once

namespace cc {

/// A base for what owns a handle, or is pointed into.
class NonCopyable {
public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
  virtual ~NonCopyable() = default;
};

}  // namespace cc
