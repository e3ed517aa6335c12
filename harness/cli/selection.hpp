// Turns the command line's filters, devices, axes and sweeps into the list of trials to run.
#pragma once

#include "harness/cli/options.hpp"
#include "harness/isolate/device_inventory.hpp"

namespace cc {

/// For case names. As in Google Benchmark, "all" is everything and a leading '-' negates.
/// Throws InputError.
std::function<bool(const std::string&)> filter_from(const std::string& text);

/// The trials that the command line asks for, by device, workload and point, each checked as far
/// as it can be without its device. Variants share their trials. Throws InputError.
std::vector<Trial> select_trials(const Options& options, const std::vector<Workload>& workloads,
                                 const DeviceInventory& inventory, ShaderCache& shaders);

}  // namespace cc
