// Counts the operations and bytes of one iteration of a job, for rows that have no `[cost]` and for
// `compare profile`. Each dispatch is counted by itself, on the inputs that it really gets. Where
// an earlier pass has written data that steers its branches or addresses, a device runs the job up
// to that point, and the data is read back. Of many dispatches of one shader it counts a sample.
#pragma once

#include "harness/count/dispatch_count.hpp"
#include "harness/execute/loaded_job.hpp"

namespace cc {

struct CountedWork {
  Figures flops;  ///< By the name of the precision.
  double bytes = 0;
  double working_set = 0;
  double error = 0;  ///< How far the operations or the bytes may be out, as a share of them.

  std::string caveat;  ///< A sentence, if the sample may have missed more than that.

  double all_flops() const;
};

struct JobCount {
  std::vector<DispatchCount> dispatches;
  std::map<const Pass*, std::string> uncounted;  ///< Why each pass that is missing is so.
  double working_set = 0;
  std::set<const Pass*> sampled;  ///< Only some of their dispatches were counted.
};

/// `device` has the same job loaded, and is left in no particular state. Without one, passes that
/// need an earlier pass's results go uncounted.
JobCount count_job(const Job& job, LoadedJob* device, ShaderCache& shaders, Contents& contents,
                   const CountOptions& options);

/// The sum for one pass, or for all of them if `pass` is null.
CountedWork counted_work(const Job& job, const JobCount& count, const Pass* pass = nullptr);

}  // namespace cc
