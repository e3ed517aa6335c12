#include "backends/opengl/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/front/compiler_log.hpp"
#include "compiler/front/dialect.hpp"
#include "compiler/spirv/decompile.hpp"
#include "compiler/spirv/rewrite.hpp"
#include "support/text.hpp"

namespace cc::opengl {
namespace {

using Kind = Binding::Kind;

void require_success(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get,
                     PFNGLGETSHADERINFOLOGPROC get_log) {
  GLint succeeded = GL_FALSE;
  get(object, status, &succeeded);
  if (succeeded != GL_FALSE) return;
  std::array<char, 4096> log{};
  get_log(object, log.size(), nullptr, log.data());
  forget_errors();
  throw Unsupported("{}", log.data());
}

Handle create_shader(GLenum stage) {
  return {glCreateShader(stage), [](GLuint name) { glDeleteShader(name); }};
}

Handle link(const std::vector<Handle>& shaders) {
  Handle program(glCreateProgram(), [](GLuint name) { glDeleteProgram(name); });
  for (const Handle& shader : shaders) {
    require_success(shader.get(), GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    glAttachShader(program.get(), shader.get());
  }
  glLinkProgram(program.get());
  require_success(program.get(), GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
  return program;
}

Handle link_source(const Source& source, const Dialect& dialect) {
  std::vector<std::pair<GLenum, std::string>> stages;
  for (const std::string& text : render(source, dialect))
    stages.emplace_back(GL_COMPUTE_SHADER, text);
  try {
    return link_glsl(stages);
  } catch (const Unsupported& error) {
    throw Unsupported("{}", locate_messages(source, error.what()));
  }
}

/// For a refusal of code that is not the user's, whose log has none of their lines and may not say
/// what the driver lacks.
[[noreturn]] void explain_refusal(std::string_view what, const Shader& original,
                                  const Unsupported& refusal) {
  std::string needs;
  for (const Requirement& needed : original.interface.requirements)
    needs += fmt::format("{} {} at {}", needs.empty() ? ", which needs" : " and", needed.name,
                         needed.where);
  throw Unsupported("the driver refused {}{}. {}", what, needs, refusal.what());
}

Handle link_rewrite(const Decompiled& rewrite, const Shader& original) {
  try {
    return link_glsl({{GL_COMPUTE_SHADER, rewrite.text}});
  } catch (const Unsupported& refusal) {
    explain_refusal("SPIRV-Cross's rewrite of " + original.source.name, original, refusal);
  }
}

Handle link_spirv(const Spirv& spirv, const Shader& original) {
  if (GLAD_GL_ARB_gl_spirv == 0) throw Unsupported("the driver lacks GL_ARB_gl_spirv");
  std::vector<Handle> shaders;
  const GLuint shader = shaders.emplace_back(create_shader(GL_COMPUTE_SHADER)).get();
  glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V_ARB, spirv.data(),
                 static_cast<GLsizei>(spirv.size() * sizeof(std::uint32_t)));
  glSpecializeShaderARB(shader, original.entry_point.c_str(), 0, nullptr, nullptr);
  try {
    return link(shaders);
  } catch (const Unsupported& refusal) {
    explain_refusal("the SPIR-V", original, refusal);
  }
}

/// The name under which this driver offers an extension's types.
std::string offered_extension(const std::string& name) {
  static const std::map<std::string, std::vector<std::string>> equivalents = {
      {"GL_EXT_shader_explicit_arithmetic_types", {"GL_NV_gpu_shader5"}},
      {"GL_EXT_shader_explicit_arithmetic_types_float16",
       {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_half_float"}},
      {"GL_EXT_shader_explicit_arithmetic_types_int64", {"GL_ARB_gpu_shader_int64"}},
      {"GL_EXT_shader_atomic_float", {"GL_NV_shader_atomic_float"}}};
  if (!equivalents.contains(name) || has_extension(name)) return name;
  const auto found = std::ranges::find_if(equivalents.at(name), has_extension);
  return found == equivalents.at(name).end() ? name : *found;
}

/// A driver may crash on SPIR-V that needs what it lacks, rather than refuse it.
void require_features(const Shader& shader) {
  static const std::vector<std::pair<std::string_view, std::vector<std::string>>> extensions = {
      {"BFloat16", {}},
      {"CooperativeMatrix", {}},
      {"DotProduct", {}},
      {"PhysicalStorageBuffer", {}},
      {"Float16", {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_half_float"}},
      {"Int64", {"GL_ARB_gpu_shader_int64", "GL_NV_gpu_shader5"}},
      {"Int16", {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_int16"}},
      {"Int8", {"GL_NV_gpu_shader5"}},
      {"StorageBuffer8Bit", {"GL_NV_gpu_shader5"}},
      {"StorageBuffer16Bit",
       {"GL_NV_gpu_shader5", "GL_AMD_gpu_shader_int16", "GL_AMD_gpu_shader_half_float"}},
      {"ShaderNonUniform", {"GL_NV_gpu_shader5"}},
      {"AtomicFloat", {"GL_NV_shader_atomic_float"}},
      {"SubgroupBallot", {"GL_ARB_shader_ballot"}},
      {"SubgroupVote", {"GL_ARB_shader_group_vote"}},
      {"GroupNonUniform", {"GL_KHR_shader_subgroup"}}};
  // SPIRV-Cross would drop it.
  if (const auto& where = shader.interface.zeroed_shared_at)
    throw Unsupported(
        "{}: OpenGL has no initialiser of a shared variable; set it in the shader, and then call "
        "barrier()",
        *where);
  for (const auto& [prefix, any_of] : extensions) {
    for (const Requirement& needed : shader.interface.requirements) {
      if (needed.name.starts_with(prefix) && std::ranges::none_of(any_of, has_extension)) {
        throw Unsupported("{}: the driver has no extension for the capability {}", needed.where,
                          needed.name);
      }
    }
  }
}

/// A uniform block must be std140; push constants may be tighter.
bool fits_std140(const Layout& layout) {
  return std::ranges::all_of(layout.fields, [](const Field& field) {
    const bool padded = std::ranges::all_of(
        field.arrays, [](const Extent& array) { return array.stride % 16 == 0; });
    return padded && field.name.find('.') == std::string::npos &&
           (field.columns.count == 1 ||
            std::max(field.columns.stride, field.rows.stride) % 16 == 0);
  });
}

/// As HLSL packs a float3 after a float, which no layout of GLSL can.
bool has_straddling_vectors(const Binding& binding) {
  return binding.holds_uniforms() && binding.array_size == 0 &&
         std::ranges::any_of(binding.layout.fields, [](const Field& field) {
           return field.offset % (std::bit_ceil(field.rows.count) * field.scalar.size_bytes()) != 0;
         });
}

bool is_separate(const Binding& binding) {
  // A buffer texture never has a sampler.
  return binding.kind == Kind::separate_sampler ||
         (binding.kind == Kind::texture && binding.shape.kind != Shape::Kind::buffer);
}

BindingPoint::Kind point_kind(const Binding& binding) {
  if (is_separate(binding)) return BindingPoint::Kind::none;
  if (binding.is_buffer() || (binding.kind == Kind::push_constants && !fits_std140(binding.layout)))
    return BindingPoint::Kind::storage;
  if (binding.kind == Kind::storage_image) return BindingPoint::Kind::image;
  return binding.is_sampled() ? BindingPoint::Kind::sampler : BindingPoint::Kind::uniform;
}

}  // namespace

Handle link_glsl(const std::vector<std::pair<GLenum, std::string>>& stages) {
  std::vector<Handle> shaders;
  for (const auto& [stage, text] : stages) {
    const GLuint shader = shaders.emplace_back(create_shader(stage)).get();
    const char* start = text.c_str();
    glShaderSource(shader, 1, &start, nullptr);
    glCompileShader(shader);
  }
  return link(shaders);
}

LinkedProgram::LinkedProgram(const ProgramSpec& spec) {
  const Shader& shader = *spec.shader;
  info_ = {.interface = shader.interface, .settings = spec.settings};
  if (subgroup_size(spec.settings)) throw Unsupported("OpenGL cannot choose a subgroup size");
  require_features(shader);
  if (shader.flavour == Flavour::vulkan || spec.settings.get<ShaderForm>() == ShaderForm::spirv) {
    build_from_module(shader);
  } else {
    try {
      build_from_source(shader);
    } catch (const Unsupported& refusal) {
      try {
        build_from_module(shader);
      } catch (const Unsupported&) {
        throw Unsupported("{}", refusal.what());
      }
      info_.warnings = {
          fmt::format("The driver refused the source ({}), so it was given SPIRV-Cross's rewrite.",
                      split(refusal.what(), '\n').at(0))};
    }
  }
  check("building a program");
}

bool LinkedProgram::needs_copy(const Binding& counter) const {
  return counter.declared_offset != 0 ||
         std::ranges::any_of(info_.interface.bindings, [&](const Binding& other) {
           return other.kind == Kind::atomic_counter && other.used &&
                  other.declared_binding == counter.declared_binding && other.slot != counter.slot;
         });
}

void LinkedProgram::build_from_source(const Shader& shader) {
  const int version = static_cast<int>((get_integer(GL_MAJOR_VERSION) * 100) +
                                       (get_integer(GL_MINOR_VERSION) * 10));
  Dialect dialect{.max_version = version, .extension = offered_extension};
  program_ = link_source(shader.source, dialect);
  if (const auto difference = find_layout_difference(name(), shader.interface)) {
    dialect.standard_layouts = true;
    program_ = link_source(shader.source, dialect);
    if (const auto remaining = find_layout_difference(name(), shader.interface))
      throw Unsupported("{}", *remaining);
    info_.warnings.push_back(fmt::format(
        "{}, so blocks with no layout qualifier were made {} (buffers) and std140 (uniforms).",
        *difference, name_of(shader.source.buffer_layout)));
  }
  if (const int wanted = std::ranges::max(shader.source.units, {}, &Unit::version).version;
      wanted > version) {
    info_.warnings.push_back(fmt::format(
        "#version {} was lowered to {}, the highest that the driver has.", wanted, version));
  }
  info_.route = Route::source;
  bind_by_name();
}

void LinkedProgram::bind_by_name() {
  std::map<BindingPoint::Kind, GLuint> next_unit;
  bool copies_counters = false;
  for (const Binding& binding : info_.interface.bindings) {
    BindingPoint& point = points_.emplace_back();
    if (!binding.used) continue;
    if (binding.kind == Kind::loose_uniforms) {
      point.kind = BindingPoint::Kind::loose;
      loose_uniforms_ = find_loose_uniforms(name(), binding.layout);
    } else if (binding.kind == Kind::atomic_counter) {
      point = {.kind = BindingPoint::Kind::counter, .unit = binding.declared_binding};
      copies_counters = copies_counters || needs_copy(binding);
    } else if (binding.is_image()) {
      point = {.kind = point_kind(binding), .unit = next_unit[point_kind(binding)]++};
      glProgramUniform1i(name(), glGetUniformLocation(name(), binding.name().c_str()),
                         static_cast<GLint>(point.unit));
    } else if (const GLuint block = glGetProgramResourceIndex(
                   name(), binding.is_buffer() ? GL_SHADER_STORAGE_BLOCK : GL_UNIFORM_BLOCK,
                   binding.name().c_str());
               block != GL_INVALID_INDEX) {
      point = {.kind = point_kind(binding), .unit = next_unit[point_kind(binding)]++};
      (binding.is_buffer() ? glShaderStorageBlockBinding : glUniformBlockBinding)(name(), block,
                                                                                  point.unit);
    }
  }
  if (copies_counters)
    info_.warnings.emplace_back(
        "Atomic counters that share a binding or have an offset are copied around each dispatch, "
        "inside the timed span.");
}

void LinkedProgram::bind_pairs(const std::vector<CombinedSampler>& combined, GLuint next_unit) {
  const std::vector<Binding>& bindings = info_.interface.bindings;
  for (const CombinedSampler& pair : combined) {
    std::optional<std::size_t> sampler;
    if (pair.sampler_slot)
      sampler = std::ranges::find(bindings, *pair.sampler_slot, &Binding::slot) - bindings.begin();
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (bindings[i].slot != pair.texture_slot || !bindings[i].used) continue;
      const std::string uniform = bindings[i].array_size == 0
                                      ? pair.name
                                      : fmt::format("{}[{}]", pair.name, bindings[i].element);
      glProgramUniform1i(name(), glGetUniformLocation(name(), uniform.c_str()),
                         static_cast<GLint>(next_unit));
      pairings_.push_back({.unit = next_unit++, .texture = i, .sampler = sampler});
    }
  }
}

void LinkedProgram::build_from_module(const Shader& shader) {
  Spirv spirv = shader.spirv;
  std::map<BindingPoint::Kind, GLuint> next_unit;
  std::map<std::uint32_t, GLuint> unit_of_slot;
  points_.clear();
  for (Binding& binding : info_.interface.bindings) {
    const bool spread = has_straddling_vectors(binding);
    if (spread) spirv = spread_block(spirv, binding.slot, binding.layout);
    const BindingPoint::Kind kind = binding.used ? point_kind(binding) : BindingPoint::Kind::none;
    points_.push_back(
        {.kind = kind, .unit = binding.used ? next_unit[kind]++ : 0, .spread = spread});
    unit_of_slot.try_emplace(binding.slot, points_.back().unit);
    if (binding.kind == Kind::push_constants)
      spirv = move_block(
          spirv, binding.slot,
          fits_std140(binding.layout) ? SpvStorageClassUniform : SpvStorageClassStorageBuffer);
  }
  spirv =
      rebind(spirv, [&](std::uint32_t slot) { return Descriptor{.binding = unit_of_slot[slot]}; });
  if (info_.settings.get<ShaderForm>() == ShaderForm::glsl) {
    info_.route = Route::spirv_cross;
    const Decompiled rewrite = decompile(spirv, Flavour::opengl);
    program_ = link_rewrite(rewrite, shader);
    bind_pairs(rewrite.combined, next_unit[BindingPoint::Kind::sampler]);
    return;
  }
  for (const Binding& binding : shader.interface.bindings) {
    if (binding.used && is_separate(binding))
      throw Unsupported("{}: OpenGL takes no SPIR-V with a {} such as '{}'", shader.source.name,
                        name_of(binding.kind), binding.name());
  }
  const Stopwatch optimising;
  spirv = optimise(spirv, info_.settings.get<SpirvOpt>());
  info_.optimise_time = optimising.elapsed();
  spirv = for_opengl(strip_debug_info(spirv));
  info_.route = Route::spirv;
  info_.module_bytes = spirv.size() * sizeof(std::uint32_t);
  program_ = link_spirv(spirv, shader);
}

}  // namespace cc::opengl
