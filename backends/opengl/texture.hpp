// OpenGL textures, and the texture views and sampler objects through which shaders see parts of
// them.
#pragma once

#include <map>

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

GLenum target_of(Shape shape);

/// Any image but a buffer texture.
class Texture final : public Storage {
public:
  explicit Texture(const ImageSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  GLuint name() const { return texture_.get(); }
  const ImageSpec& spec() const { return spec_; }

  // These queue their work.
  void copy(const Copy& copy) const;
  void clear(const Clear& clear) const;
  void generate_mipmaps() const;

private:
  /// Calls `transfer(target, level, sides, offset, bytes)` for each level, or for each of a cube's
  /// faces.
  template <typename Transfer>
  void for_each_image(const Transfer& transfer) const;
  /// Where a part of one level starts, and its sides.
  std::pair<std::array<GLint, 3>, std::array<GLsizei, 3>> box_of(std::size_t level,
                                                                 const Range& layers) const;

  Handle texture_;
  ImageSpec spec_;
  GLenum target_;
};

/// The texture views and sampler objects that a plan's arguments need, each made once.
class ViewCache {
public:
  /// The image's own texture, if the argument sees all of it as it is.
  GLuint texture(const Argument& argument);
  /// For the texture that `argument` gives.
  GLuint sampler(const SamplerSpec& sampler, const Argument& argument);

private:
  std::map<std::tuple<const Storage*, Subresource, Shape, const ImageFormat*>, Handle> textures_;
  std::map<std::tuple<SamplerSpec, bool, bool>, Handle> samplers_;
};

}  // namespace cc::opengl
