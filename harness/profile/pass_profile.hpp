// Where one pass's time goes, by line and by unit of the GPU, and what would make it faster. A
// worker makes these from the interpreter's counts and the time model, and `compare profile` prints
// them.
#pragma once

#include "harness/count/job_count.hpp"
#include "harness/profile/demand.hpp"
#include "support/diagnostic.hpp"

namespace cc {

/// All counts are for one iteration.
struct LineProfile {
  SourceLocation location;
  double flops = 0;
  double instructions = 0;  ///< One for each subgroup that issues one.
  double active_instructions =
      0;                    ///< The same, weighted by the share of the lanes that are active.
  double requests = 0;      ///< To buffers.
  double transactions = 0;  ///< The sectors that those move.
  double shared_requests = 0;
  double bank_passes = 0;
  double texels = 0;
  double share = 0;  ///< Of the pass's estimated time.

  double active_lanes() const { return instructions == 0 ? 1 : active_instructions / instructions; }
};

struct ProfileFinding {
  Diagnostic diagnostic;
  double factor = 1;  ///< The cost over the least possible cost.
  double share = 0;   ///< Of the pass's estimated time. The shares of a pass add up to at most 1.
  double gain = 1;    ///< How many times faster the pass would be if only this were fixed.
};

/// Below this share of the time, a finding is shown as minor, however large its factor.
inline constexpr double major_share = 0.1;

struct PassProfile {
  std::string label;
  std::string shader;
  std::string why_uncounted;  ///< If it is set, the fields below are not.
  CountedWork work;
  GpuUnit bound = GpuUnit::arithmetic;
  double estimated_time = 0;  ///< By the model, in nanoseconds, as the next is.
  double time_at_peak =
      0;         ///< If the unit that limits it ran at its peak, and nothing else mattered.
  Figures code;  ///< "registers", "occupancy" and "scratch_bytes", where the driver tells.
  std::vector<LineProfile> lines;
  std::vector<ProfileFinding> findings;
};

/// One for each pass that dispatches, in order. `device` is as count_job takes it.
std::vector<PassProfile> profile_job(const Job& job, LoadedJob* device, const GpuModel& gpu,
                                     ShaderCache& shaders, Contents& contents);

}  // namespace cc
