// Counts the work of one dispatch in the interpreter. It runs every workgroup if that is cheap, and
// otherwise a sample, whose counts it scales up.
#pragma once

#include "compiler/interpreter/observers/work_counter.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// The reads, or the writes, of one memory.
struct MemoryStream {
  const interpreter::Memory* memory = nullptr;  ///< It only tells memories apart.
  interpreter::Coverage distinct;
  interpreter::Coverage by_workgroups;  ///< The sum of what each touches.
};

struct DispatchCount {
  std::shared_ptr<const interpreter::Program> program;
  std::size_t position = 0;  ///< In the job's iteration.
  double weight = 1;         ///< How many of the iteration's dispatches it stands for.
  double workgroups = 0;
  interpreter::Counts counts;
  std::vector<MemoryStream> streams;
  // By access, as WorkCounter gives them:
  std::vector<std::size_t> streams_of_accesses;
  std::vector<double> busiest_shares;
  bool reads_own_writes = false;
  double error = 0;  ///< How far its operations or bytes may be out, as a share of them.

  std::optional<SourceLocation> unreached_loop;  ///< Workgroups outside the sample might run it.

  /// By the name of the precision.
  Figures flops() const;
  double bytes() const;
};

struct CountOptions {
  interpreter::MemoryGeometry geometry;
  bool counts_transactions = false;
  /// In the units of Interpreter::cost. One workgroup runs whatever it costs.
  std::size_t budget = 0;
};

/// The program must have been lowered for counting. Throws Unsupported if a workgroup takes too
/// long.
DispatchCount count_dispatch(std::shared_ptr<const interpreter::Program> program,
                             const std::vector<interpreter::Bound>& bound, const Size3& grid,
                             const CountOptions& options);

}  // namespace cc
