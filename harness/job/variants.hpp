// The variants that `compare ab` compares are versions of one workload. They must get the same
// inputs and give the same outputs, and these functions arrange that.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// The labels of the passes whose place a shader takes: the one that `pass` names, or else those
/// that leave no doubt. Throws InputError.
std::vector<std::string> passes_for(const Workload& workload, const Path& shader,
                                    const std::string& pass);

/// Makes the workload that variant.
void become(Workload& workload, const Variant& variant);

/// Throws InputError, with the resource's name, unless the variant can have the first's inputs and
/// be compared with its outputs.
void require_same_resources(const Job& first, const Job& variant);

/// Gives the variant's resources the initial contents and the checks of the first's.
void share_inputs(const Job& first, Job& variant);

}  // namespace cc
