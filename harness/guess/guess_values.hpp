// Guesses the size of the dispatch and the values of the uniforms. It goes by how the shader uses
// each input, and by the input's name only where that says nothing.
#pragma once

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
  std::vector<std::string> threads;  ///< None for a single workgroup.
  std::string count;                 ///< Of a buffer's elements.
};

Grid guess_grid(const Interface& interface, const InputRoles& roles);

std::vector<Expr> guess_uniform(const Binding& block, const Field& field, const Grid& grid,
                                const InputRoles& roles);

}  // namespace cc
