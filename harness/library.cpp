// The shared library's one function.

#include <compute_compare/run.hpp>

#include "harness/program/entry_point.hpp"

int cc::run(int argc, const char* const* argv, const std::vector<Registration>& workloads) {
  return run_cli(std::vector<std::string>(argv + 1, argv + argc), all_backends(), workloads);
}
