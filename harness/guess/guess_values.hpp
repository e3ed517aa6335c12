#pragma once

// The sizes and values for a shader that came alone: from how it uses them, and else from their
// names.

#include "compiler/analysis/input_roles.hpp"
#include "harness/workload/workload.hpp"

namespace cc {

/// In an array of them.
inline constexpr int guessed_cubes = 2;

/// The dispatch and the resources' sizes, in terms of one parameter.
struct Grid {
  Growth size;
  std::size_t value = 0;
  std::size_t rank = 1;  ///< Of the data: an image has `size.param` along so many sides.
  std::vector<std::string> threads;  ///< None for a single group.
  std::string count;                 ///< Of a buffer's elements.
};

Grid guess_grid(const Interface& interface, const InputRoles& roles);

std::vector<Expr> guess_uniform(const Binding& block, const Field& field, const Grid& grid,
                                const InputRoles& roles);

}  // namespace cc
