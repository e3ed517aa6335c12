// Windows takes fewer file names than Linux does. It ignores case, forbids some characters, and
// keeps names such as "aux" for devices, whatever extension follows. Files that are named after a
// user's resources must suit both systems, so that a folder made on one opens on the other.
#pragma once

#include <set>
#include <string>

namespace cc {

/// Whether Windows takes a file of this name for a device.
bool is_device_name(const std::string& name);

/// Gives out the names for the files of one folder.
class PortableFileNames {
public:
  /// Returns the name itself, unless that is a device's, or an earlier one's in another case.
  std::string take(const std::string& name);

private:
  std::set<std::string> taken_;  ///< In lower case.
};

}  // namespace cc
