// The entry to the library. A program registers its workloads and calls `run`, which gives it the
// whole command line of compute-compare.
#pragma once

#include <compute_compare/reference.hpp>
#include <filesystem>
#include <map>
#include <vector>

namespace cc {

/// A workload file, and the code that goes with it. The functions are called in worker processes,
/// so what they change is not seen by the caller of run(). What they throw fails that case.
struct Registration {
  std::filesystem::path file;
  // NOLINTBEGIN(readability-redundant-member-init): GCC would warn a user who leaves one out.
  /// By resource, in place of its `init`.
  std::map<std::string, std::function<void(InputData&)>> inputs = {};
  /// Without one, outputs are compared with the file's `expect` and to the other APIs.
  std::function<void(Audit&)> reference = {};
  // NOLINTEND(readability-redundant-member-init)
};

/// The whole command line of compute-compare, with these workloads in place of the built-in ones.
/// Returns its exit status. It takes charge of signals, so call it once, from main(). Each worker
/// process is your program started again, so main() must register the same workloads every time.
[[gnu::visibility("default")]] int run(int argc, const char* const* argv,
                                       const std::vector<Registration>& workloads);

}  // namespace cc
