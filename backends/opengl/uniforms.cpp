#include "backends/opengl/uniforms.hpp"

#include <algorithm>
#include <regex>

namespace cc::opengl {
namespace {

/// One entry of one of a program's interfaces.
struct Resource {
  GLuint program;
  GLenum kind;
  GLuint index;

  GLint property(GLenum which) const {
    GLint value = 0;
    glGetProgramResourceiv(program, kind, index, 1, &which, 1, nullptr, &value);
    return value;
  }

  std::string name() const {
    std::string text(static_cast<std::size_t>(property(GL_NAME_LENGTH)), '\0');
    glGetProgramResourceName(program, kind, index, static_cast<GLsizei>(text.size()), nullptr,
                             text.data());
    text.pop_back();
    return text;
  }
};

std::vector<Resource> resources_of(GLuint program, GLenum kind) {
  GLint count = 0;
  glGetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &count);
  std::vector<Resource> resources;
  for (GLuint index = 0; std::cmp_less(index, count); ++index)
    resources.push_back({.program = program, .kind = kind, .index = index});
  return resources;
}

template <typename Value>
std::vector<Value> values_of(const LooseUniform& uniform, const Bytes& block) {
  std::vector<Value> values;
  values.reserve(uniform.offsets.size());
  for (const std::size_t offset : uniform.offsets)
    values.push_back(static_cast<Value>(load_value(&block.at(offset), uniform.field.scalar)));
  return values;
}

GLsizei array_length(const LooseUniform& uniform) {
  return static_cast<GLsizei>(uniform.offsets.size() / uniform.field.rows.count /
                              uniform.field.columns.count);
}

template <typename Value>
void set_vectors(const LooseUniform& uniform, const Bytes& block,
                 std::array<void (*)(GLint, GLsizei, const Value*), 4> setters) {
  setters.at(uniform.field.rows.count - 1)(uniform.location, array_length(uniform),
                                           values_of<Value>(uniform, block).data());
}

template <typename Value>
void set_matrices(const LooseUniform& uniform, const Bytes& block,
                  std::array<void (*)(GLint, GLsizei, GLboolean, const Value*), 9> setters) {
  const std::size_t shape = ((uniform.field.columns.count - 2) * 3) + uniform.field.rows.count - 2;
  setters.at(shape)(uniform.location, array_length(uniform), GL_FALSE,
                    values_of<Value>(uniform, block).data());
}

std::optional<std::string> compare_member(const Resource& member, const Binding& block) {
  static const std::regex indices(R"(\[\d+\])");
  std::string name = member.name();
  const std::string prefix = std::regex_replace(block.name(), indices, "") + ".";
  if (name.starts_with(prefix)) name.erase(0, prefix.size());
  const auto part = select_field(block.layout, name);
  const auto whole = select_field(block.layout, std::regex_replace(name, indices, ""));
  if (!part || !whole) return std::nullopt;
  std::vector<std::tuple<const char*, GLenum, std::size_t>> figures = {
      {"offset", GL_OFFSET, part->offset}};
  if (name.ends_with(']'))
    figures.emplace_back("stride", GL_ARRAY_STRIDE, whole->arrays.back().stride);
  if (whole->columns.count > 1)
    figures.emplace_back("matrix stride", GL_MATRIX_STRIDE,
                         std::max(whole->columns.stride, whole->rows.stride));
  if (member.kind == GL_BUFFER_VARIABLE && name.find('[') < name.find('.') &&
      member.property(GL_TOP_LEVEL_ARRAY_STRIDE) != 0) {
    figures.emplace_back("stride", GL_TOP_LEVEL_ARRAY_STRIDE, whole->arrays.front().stride);
  }
  for (const auto& [what, property, expected] : figures) {
    if (const GLint actual = member.property(property); std::cmp_not_equal(actual, expected)) {
      return fmt::format("'{}' in block '{}' has {} {} on this OpenGL driver and {} in SPIR-V",
                         name, block.name(), what, actual, expected);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<LooseUniform> find_loose_uniforms(GLuint program, const Layout& layout) {
  std::vector<LooseUniform> uniforms;
  for (const Resource& resource : resources_of(program, GL_UNIFORM)) {
    const GLint location = resource.property(GL_LOCATION);
    std::string name = resource.name();
    if (name.ends_with("[0]")) name.resize(name.size() - 3);
    const auto field = select_field(layout, name);
    if (location < 0 || !field) continue;
    if (field->scalar.bits != 32 && (field->scalar.bits != 64 || field->scalar.is_integer())) {
      throw Unsupported("'{}' is a loose uniform of type {}; on OpenGL, put it in a block", name,
                        type_name(*field));
    }
    uniforms.push_back({.location = location, .field = *field, .offsets = scalar_offsets(*field)});
  }
  return uniforms;
}

void set_uniform(const LooseUniform& uniform, const Bytes& block) {
  const Scalar scalar = uniform.field.scalar;
  const bool matrix = uniform.field.columns.count > 1;
  if (scalar.kind == Scalar::Kind::uint) {
    set_vectors<GLuint>(uniform, block,
                        {glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv});
  } else if (scalar.kind == Scalar::Kind::sint) {
    set_vectors<GLint>(uniform, block, {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv});
  } else if (scalar.bits == 32 && !matrix) {
    set_vectors<GLfloat>(uniform, block, {glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv});
  } else if (scalar.bits == 32) {
    set_matrices<GLfloat>(uniform, block,
                          {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv,
                           glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv,
                           glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv});
  } else if (!matrix) {
    set_vectors<GLdouble>(uniform, block, {glUniform1dv, glUniform2dv, glUniform3dv, glUniform4dv});
  } else {
    set_matrices<GLdouble>(uniform, block,
                           {glUniformMatrix2dv, glUniformMatrix2x3dv, glUniformMatrix2x4dv,
                            glUniformMatrix3x2dv, glUniformMatrix3dv, glUniformMatrix3x4dv,
                            glUniformMatrix4x2dv, glUniformMatrix4x3dv, glUniformMatrix4dv});
  }
}

std::optional<std::string> find_layout_difference(GLuint program, const Interface& interface) {
  for (const auto& [members, blocks] :
       {std::pair<GLenum, GLenum>{GL_BUFFER_VARIABLE, GL_SHADER_STORAGE_BLOCK},
        {GL_UNIFORM, GL_UNIFORM_BLOCK}}) {
    for (const Resource& member : resources_of(program, members)) {
      const GLint index = member.property(GL_BLOCK_INDEX);
      // NVIDIA's driver gives atomic counters a block index, though they are in no block.
      if (index < 0 || member.property(GL_TYPE) == GL_UNSIGNED_INT_ATOMIC_COUNTER) continue;
      const std::string name =
          Resource{.program = program, .kind = blocks, .index = static_cast<GLuint>(index)}.name();
      const auto block = std::ranges::find(interface.bindings, name, &Binding::name);
      if (block == interface.bindings.end() || !block->used) continue;
      if (auto difference = compare_member(member, *block)) return difference;
    }
  }
  return std::nullopt;
}

}  // namespace cc::opengl
