// Opens a device's node, through which backends/monitors/posix asks Linux's GPU drivers.
#pragma once

#include "support/non_copyable.hpp"

namespace cc {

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

}  // namespace cc
