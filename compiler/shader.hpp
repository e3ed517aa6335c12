#pragma once

#include <map>
#include <optional>

#include "compiler/front/fold.hpp"
#include "compiler/front/glslang.hpp"
#include "compiler/front/source.hpp"
#include "compiler/interface/interface.hpp"
#include "support/stopwatch.hpp"

namespace cc {

/// Everything that decides what the front end produces.
struct ShaderRequest {
  std::vector<Path> files;  ///< GLSL files to link, or one .spv file.
  std::vector<Path> include_dirs;
  Defines defines;
  std::map<std::string, std::string> constants;  ///< Specialization constants, by name or ID.
  std::optional<Fold> fold;

  bool operator==(const ShaderRequest&) const = default;
};

/// A shader in the forms that the back ends start from.
struct Shader {
  Source source;  ///< Without units if it came as SPIR-V.
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< Valid for Vulkan, specialised, with each resource at its slot in set 0.
  Interface interface;
  std::string entry_point;
  Seconds compile_time{};
};

inline bool is_spirv_file(const Path& file) { return file.extension() == ".spv"; }

/// Throws InputError with the file, line and cause.
Shader compile_shader(const ShaderRequest& request);

}  // namespace cc
