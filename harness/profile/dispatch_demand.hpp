// Turns the counts of one dispatch into what each of its operations demands of the GPU.
#pragma once

#include "harness/count/dispatch_count.hpp"
#include "harness/profile/demand.hpp"
#include "harness/results/code_figures.hpp"

namespace cc {

/// One operation of the shader, over the whole dispatch.
struct OperationDemand {
  const interpreter::Tally* tally = nullptr;
  interpreter::BlockCount runs;
  const interpreter::AccessSite* site = nullptr;  ///< Null unless it reaches memory.
  interpreter::AccessCount access;
  const MemoryStream* stream = nullptr;  ///< Null unless it reaches a buffer or an image.
  Demand demand;
};

struct DispatchDemand {
  const DispatchCount* count = nullptr;
  std::vector<OperationDemand> operations;
  Demand total;
  double resident_workgroups = 1;  ///< How many one processor holds at once.

  const interpreter::Program& program() const { return *count->program; }
  /// How that many of its workgroups would fill the GPU.
  Filling filling(double workgroups, const GpuModel& gpu) const;
};

/// `code` is what a GPU's driver says of the compiled shader, and may be empty. With `is_cached`,
/// all data fits in the last-level cache.
DispatchDemand demand_of(const DispatchCount& count, const GpuModel& gpu, const CodeFigures& code,
                         bool is_cached);

}  // namespace cc
