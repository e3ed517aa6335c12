// Prepares a Program for counting its work rather than for computing its results. The counts follow
// from how many invocations run each block and which addresses they use. So this fills in the
// program's CountingPlan, and then cuts the program down to the slice that decides its branches and
// addresses. For a matrix product, that leaves out all of the floating-point work.
#pragma once

#include "compiler/interpreter/program/program.hpp"

namespace cc::interpreter {

/// It must come before slots are assigned. With `traces_shared`, shared memory emits requests too.
void prepare_counting(Program& program, bool traces_shared);

}  // namespace cc::interpreter
