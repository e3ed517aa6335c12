#pragma once

#include <set>

#include "compiler/spirv/module.hpp"

namespace cc {

/// What may differ between the invocations of one group.
struct Divergence {
  std::set<Id> values;
  std::set<Id> blocks;  ///< By label: some invocations may run them while others do not.
};

/// For a module that `flatten` has made one function.
Divergence find_divergence(const Module& module);

}  // namespace cc
