#pragma once

// Each command returns the exit status, or throws.

#include "harness/cli/options.hpp"
#include "harness/measure/survey.hpp"

namespace cc {

int run_command(const Options& options);
int devices_command(const Options& options);
int doctor_command(const Options& options);
int port_command(const Options& options);
int init_command(const Options& options);
int emit_command(const Options& options);
int report_command(const Options& options);
int diff_command(const Options& options);

/// Finds the devices and warns of each API that is absent. Throws Error if there is no device.
Survey survey_for(const Options& options);

/// The files' workloads, checked at every point, or the built-in ones. Throws InputError.
std::vector<Workload> workloads_for(const Options& options);

/// `--format`, or else the one that the extension of `--out` names, or else "table".
std::string format_for(const Options& options, const std::vector<std::string>& formats);

/// The whole program. The arguments do not include its name.
int run_cli(std::span<const std::string> arguments, std::span<const Backend> backends);

}  // namespace cc
