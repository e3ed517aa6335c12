#include "harness/cli/entry_point.hpp"

int main(int argc, char** argv) {
  return cc::run_cli(std::vector<std::string>(argv + 1, argv + argc), cc::all_backends());
}
