// Runs a list of trials for the commands that measure. It prints each workload's table as soon as
// that is ready, and writes the results file even after an interrupt.
#pragma once

#include "harness/cli/context.hpp"
#include "harness/results/results.hpp"

namespace cc {

/// The device's heading, and what was assumed of a bare shader.
enum class Preamble : std::uint8_t { shown, omitted };

/// Whether standard output is for tables, rather than for a file's text.
bool prints_tables(const Options& options);

/// Runs the trials, prints each as it ends, and writes what the options ask for.
Results measure(Context& context, const DeviceInventory& inventory, const RunTrials& request,
                Preamble preamble);

}  // namespace cc
