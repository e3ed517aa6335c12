// Lists the shaders, includes and data files that a workload needs. --watch watches them, and `ab
// --rev` fetches them from git.
#pragma once

#include <functional>

#include "harness/workload/workload.hpp"

namespace cc {

/// Every file that a workload file or a shader may read, whether or not it exists, and as far as
/// errors in them let that be known. `provide` is called with each before it is looked for.
std::set<Path> files_behind(
    const Path& file, const std::vector<Path>& include_dirs,
    const std::function<void(const Path&)>& provide = [](const Path&) {});

}  // namespace cc
