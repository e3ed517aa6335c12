// Finds whether a shader reads, writes or atomically updates each of its global variables.
// Reflection copies this into the bindings, and the plan's barriers follow from it.
#pragma once

#include <map>
#include <set>

#include "compiler/spirv/module.hpp"

namespace cc {

/// What a module's code does with one global variable.
struct Usage {
  std::uint32_t first_line = 0;
  std::uint32_t first_read_line = 0;
  bool reads = false;
  bool writes = false;
  bool atomics = false;
  bool order_matters = false;
  bool dynamically_indexed = false;
  bool compares = false;  ///< It takes part in a shadow look-up.
  bool chooses_levels = false;
  bool all_members = false;
  std::set<std::uint64_t> members;  ///< Of a block, unless `all_members`.
};

/// By variable. One that the code never names is absent.
std::map<Id, Usage> find_usage(const Module& module);

bool is_atomic(SpvOp op);

}  // namespace cc
