// Notices when files are saved, for --watch.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>

#include "support/os/files.hpp"

namespace cc {

/// Notices when files are written, replaced, made or removed. It asks for their times, which works
/// on network and container mounts too, where the kernel sends no events.
class FileWatch {
public:
  /// Those that it has already keep the state that they had.
  void add(const std::set<Path>& files);

  /// One that has changed since it was added or last settled.
  std::optional<Path> changed() const;

  /// Waits until no file has changed for a moment, as an editor saves in several steps.
  void settle();

private:
  using Stamp = std::array<std::int64_t, 4>;

  static Stamp stamp_of(const Path& file);

  std::map<Path, Stamp> stamps_;
};

}  // namespace cc
