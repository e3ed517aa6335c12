#pragma once

#include "harness/cli/options.hpp"
#include "harness/isolate/device_inventory.hpp"

namespace cc {

/// The trials that the command line asks for, by device, workload and point, each checked as far
/// as it can be without its device. Throws InputError.
std::vector<Trial> select_trials(const Options& options, const std::vector<Workload>& workloads,
                                 const DeviceInventory& inventory, ShaderCache& shaders);

}  // namespace cc
