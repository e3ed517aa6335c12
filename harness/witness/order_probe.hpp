// Finds out how far a job's outputs really depend on the order of atomics. Reading the code shows
// only that they might: a work queue and a linked list both use what an atomic returns, and only
// the list depends on the order. So the interpreter runs the job with its workgroups and
// invocations in three different orders, and the outputs are compared.
#pragma once

#include "compiler/shader_cache.hpp"
#include "harness/data/contents.hpp"
#include "harness/job/order_dependence.hpp"

namespace cc {

/// It runs nothing unless the code leaves a doubt. `budget` is as GroupSchedule counts it.
OrderDependences probe_order_dependence(const Job& job, ShaderCache& shaders, Contents& contents,
                                        std::size_t budget);

}  // namespace cc
