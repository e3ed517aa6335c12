// Which values and blocks of a shader depend on some chosen values, through data flow and through
// branches. With the invocation's ID as the source, this is the usual divergence analysis.
// Both functions take a module that `flatten` has made one function.
#pragma once

#include <set>

#include "compiler/spirv/module.hpp"

namespace cc {

struct Dependents {
  std::set<Id> values;
  std::set<Id> blocks;  ///< By label: the sources decide whether, or how often, these run.
};

/// It follows values through an invocation's own variables, and through no other memory.
Dependents find_dependents(const Module& module, std::set<Id> sources);

/// What may differ between the invocations of one workgroup.
Dependents find_divergence(const Module& module);

}  // namespace cc
