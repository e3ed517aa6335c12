// Finds what a shader does with each input: whether a uniform bounds the grid or a loop, and
// whether a buffer's integers are indices. harness/guess uses this to choose inputs for a shader
// that comes with no workload file.
#pragma once

#include <set>

#include "compiler/front/shader_forms.hpp"

namespace cc {

struct UniformRole {
  std::optional<std::uint32_t>
      bounded_axis;           ///< Threads work only while their place on it is below this.
  bool bounds_count = false;  ///< Likewise, for an index made of several axes.
  bool is_margin = false;     ///< Threads below it do less.
  bool is_pitch = false;      ///< It multiplies the thread's row or layer.
  bool bounds_loop = false;
  bool is_index = false;  ///< It indexes an array of fixed length.
};

struct InputRoles {
  /// One more than the last axis along which threads or workgroups are told apart; 0 if they are
  /// not.
  std::uint32_t grid_dimensions = 0;
  /// By slot and offset.
  std::map<std::pair<std::uint32_t, std::size_t>, UniformRole> uniforms;
  /// The slots whose contents may decide when a loop ends.
  std::set<std::uint32_t> loop_data;
  /// For each slot whose contents index: the slots of the unsized arrays and images that they
  /// index.
  std::map<std::uint32_t, std::set<std::uint32_t>> indexed_resources;
  /// Likewise the shortest array of fixed length that they index.
  std::map<std::uint32_t, std::size_t> indexed_length;
  /// The shortest array of fixed length that anything but a constant indexes.
  std::optional<std::size_t> shortest_array;
  /// The integer constants that loops' counters are compared with.
  std::vector<double> loop_constants;
};

InputRoles find_input_roles(const Shader& shader);

}  // namespace cc
