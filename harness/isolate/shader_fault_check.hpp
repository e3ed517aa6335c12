// Before a driver is blamed for a wrong result or a crash, this runs the checker on the shader. If
// the shader has undefined behaviour, the row blames that line instead.
#pragma once

#include "harness/isolate/isolated_task.hpp"

namespace cc {

/// The rows that a fault in the shader might explain. `crashed` has the places of those whose
/// workers were lost while it ran.
std::vector<Row*> accused_rows(const Trial& trial, Rows& rows,
                               const std::set<std::size_t>& crashed);

/// Where outputs differ, or a case crashed or hung, asks the checker whether the shader is at
/// fault. It has a worker of its own.
class ShaderFaultCheck {
public:
  ShaderFaultCheck(const Isolation& isolation, Seconds timeout)
      : isolation_(&isolation), timeout_(timeout) {}

  /// Some of the rows must be accused.
  void judge(const Trial& trial, Rows& rows, const std::set<std::size_t>& crashed);

private:
  /// Of one variant, which is the trial's workload.
  void judge_variant(const Trial& trial, const std::vector<Row*>& accused, Rows& rows);

  const Isolation* isolation_;
  Seconds timeout_;
  std::map<const Workload*, Seconds> spent_;
};

}  // namespace cc
