// Builds an OpenGL compute program from GLSL source or from SPIR-V, and works out the binding point
// or texture unit of each of the shader's bindings.
#pragma once

#include "backends/opengl/uniforms.hpp"
#include "compiler/spirv/decompile.hpp"

namespace cc::opengl {

/// Where a binding is attached to the context.
struct BindingPoint {
  enum class Kind : std::uint8_t { none, storage, uniform, counter, image, sampler, loose };

  Kind kind = Kind::none;
  GLuint unit = 0;
  bool spread = false;  ///< The block's members were moved apart, so no buffer has its layout.
};

/// OpenGL has no separate textures, so each takes a unit for every sampler that it is used with.
struct Pairing {
  GLuint unit = 0;
  std::size_t texture = 0;  ///< An index into the bindings, as `sampler` is.
  std::optional<std::size_t> sampler;
};

class LinkedProgram final : public Program {
public:
  explicit LinkedProgram(const ProgramSpec& spec);

  GLuint name() const { return program_.get(); }
  /// Parallel to the bindings.
  const std::vector<BindingPoint>& points() const { return points_; }
  const std::vector<Pairing>& pairings() const { return pairings_; }
  const std::vector<LooseUniform>& loose_uniforms() const { return loose_uniforms_; }

  /// Whether a counter must be copied to and from its place in a buffer that is not its own.
  bool needs_copy(const Binding& counter) const;

private:
  void build_from_source(const Shader& shader);
  void bind_by_name();
  void build_from_module(const Shader& shader);
  void bind_pairs(const std::vector<CombinedSampler>& combined, GLuint next_unit);

  Handle program_{0, nullptr};
  std::vector<BindingPoint> points_;
  std::vector<Pairing> pairings_;
  std::vector<LooseUniform> loose_uniforms_;
};

/// Compiles and links GLSL. Throws Unsupported with the driver's log.
Handle link_glsl(const std::vector<std::pair<GLenum, std::string>>& stages);

}  // namespace cc::opengl
