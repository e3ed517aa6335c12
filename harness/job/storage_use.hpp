// What each step of a job reads and writes, by storage: a buffer or an image under the name that it
// had before any swap. The analyses that follow data from pass to pass start from this.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// One step's use of one storage.
struct StorageUse {
  std::string storage;
  bool reads = false;
  bool writes = false;
  const Shader* shader = nullptr;  ///< Null for a copy's ends and for a count of groups.
  std::uint32_t slot = 0;
  bool counts_groups = false;
};

/// For a dispatch, the uses of its shader and of every port of it.
std::vector<StorageUse> uses_of(const Job& job, const Step& step);

}  // namespace cc
