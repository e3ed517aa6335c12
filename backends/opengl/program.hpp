#pragma once

#include "backends/opengl/uniforms.hpp"

namespace cc::opengl {

/// Where a binding is attached to the context.
struct BindingPoint {
  enum class Kind : std::uint8_t { none, storage, uniform, counter, image, sampler, loose };

  Kind kind = Kind::none;
  GLuint unit = 0;
};

class LinkedProgram final : public Program {
public:
  explicit LinkedProgram(const ProgramSpec& spec);

  GLuint name() const { return program_.get(); }
  /// Parallel to the bindings.
  const std::vector<BindingPoint>& points() const { return points_; }
  const std::vector<LooseUniform>& loose_uniforms() const { return loose_uniforms_; }

  /// Whether a counter must be copied to and from its place in a buffer that is not its own.
  bool needs_copy(const Binding& counter) const;

private:
  void build_from_source(const Shader& shader);
  void bind_by_name();
  void build_from_module(const Shader& shader);

  Handle program_{0, nullptr};
  std::vector<BindingPoint> points_;
  std::vector<LooseUniform> loose_uniforms_;
};

/// Compiles and links GLSL. Throws Unsupported with the driver's log.
Handle link_glsl(const std::vector<std::pair<GLenum, std::string>>& stages);

}  // namespace cc::opengl
