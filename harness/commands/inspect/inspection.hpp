// Has workers compile a workload for `compare inspect`, and formats the registers, occupancy and
// assembly that they report.
#pragma once

#include "harness/inspect/occupancy.hpp"
#include "harness/inspect/targets.hpp"
#include "harness/isolate/isolated_task.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

struct InspectedProgram {
  CompiledShader compiled;
  std::string device_name;
  CodeFigures figures;
  std::optional<Occupancy> occupancy;
};

using Inspection = std::vector<InspectedProgram>;

/// Compiles the cases of trials on one device, in a worker for each API, which has `timeout` for
/// each of its cases.
Inspection inspect_trials(const Isolation& isolation, const std::vector<Trial>& trials,
                          const RunOptions& options);

Document inspection_document(const Inspection& inspection);

/// Each program's, under a comment that names it.
std::string assembly_listing(const Inspection& inspection);

std::string inspection_json(const Inspection& inspection, bool with_assembly);

Document targets_document();
std::string targets_json();

}  // namespace cc
