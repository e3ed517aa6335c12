// Computes theoretical occupancy from a shader's registers, shared memory and workgroup size, as
// the vendors' occupancy calculators do.
#pragma once

#include "harness/results/code_figures.hpp"

namespace cc {

struct Occupancy {
  enum class Limit : std::uint8_t { nothing, registers, shared_memory, group_size };

  double share = 0;  ///< Of the subgroups that the hardware can hold at once.
  Limit limit = Limit::nothing;
  double workgroups = 0;  ///< How many one processor holds at once.
};

constexpr auto spellings(Occupancy::Limit) {
  return std::array{"nothing", "registers", "shared memory", "group size"};
}

/// From how many whole workgroups fit. Nothing if the architecture's code or a figure is unknown.
std::optional<Occupancy> occupancy_of(const std::string& architecture, const CodeFigures& code,
                                      std::size_t invocations);

}  // namespace cc
