// The worker's half of `compare inspect`. It builds a job's programs without running them, and
// collects what the driver says of the code.
#pragma once

#include "harness/execute/session_pool.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// What one driver made of one of a workload's shaders. Nothing was run.
struct CompiledShader {
  std::string workload;
  std::string shader;  ///< Its file's name.
  std::string pass;    ///< The first that runs it.
  std::string target;
  std::string api;
  std::string driver;
  Params params;  ///< Those that were set, and the tunable ones.
  AxisValues axes;
  std::string refusal;    ///< Why there is no code, if there is none.
  bool is_fault = false;  ///< That was a failure, and not for want of a feature.
  std::size_t invocations = 0;
  Figures statistics;
  std::string assembly;
  std::vector<std::string> warnings;
};

/// With what is known before anything is compiled.
CompiledShader blank_shader(const Trial& trial, const Case& which);

/// Each distinct program of the case, as a run with no tuning would build it.
std::vector<CompiledShader> compile_programs(SessionPool& pool, const Trial& trial,
                                             const Case& which);

}  // namespace cc
