#include "compiler/front/glslang.hpp"

#include <fmt/ranges.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <limits>
#include <regex>

#include "compiler/front/compiler_log.hpp"
#include "compiler/front/dialect.hpp"
#include "compiler/front/undeclared_uniform.hpp"
#include "compiler/glsl/declarations.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

enum class Rules : std::uint8_t { relaxed_vulkan, vulkan, opengl, hlsl };

/// An error that keeps the compiler's own log.
class Rejection : public InputError {
public:
  Rejection(const Source& source, std::string text)
      : InputError("{}", locate_messages(source, text)), log(std::move(text)) {}

  std::string log;
};

/// Each device checks its own limits, so the compiler's must not be the tighter ones.
const TBuiltInResource& limits() {
  static const TBuiltInResource resources = [] {
    glslang::InitializeProcess();
    TBuiltInResource raised = *GetDefaultResources();
    raised.maxAtomicCounterBindings = 64;
    raised.maxCombinedTextureImageUnits = 192;
    raised.maxComputeWorkGroupSizeZ = 1024;
    return raised;
  }();
  return resources;
}

Dialect dialect_for(const Source& source, Flavour flavour) {
  Dialect dialect{.min_version = 430, .extension = extension_in_glslang, .standard_layouts = true};
  // glslang declares these extensions' functions only from 4.50.
  for (const glsl::Token& token : source.tokens()) {
    if (token == "GL_NV_gpu_shader5" ||
        token.text.find("_shader_atomic_float") != std::string::npos)
      dialect.min_version = 450;
  }
  dialect.sized_uniforms = true;
  if (flavour == Flavour::vulkan) return dialect;
  dialect.preamble = "#undef VULKAN\n";
  for (const std::string_view word : words_of_vulkan_alone)
    dialect.preamble += fmt::format("#define {0} {0}_compare\n", word);
  return dialect;
}

void configure(glslang::TShader& shader, Rules rules) {
  if (rules == Rules::opengl) {
    shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientOpenGL, 100);
    shader.setEnvClient(glslang::EShClientOpenGL, glslang::EShTargetOpenGL_450);
  } else {
    shader.setEnvInput(rules == Rules::hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl,
                       EShLangCompute, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    if (rules == Rules::relaxed_vulkan) shader.setEnvInputVulkanRulesRelaxed();
  }
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  // These allow missing qualifiers. Nothing is mapped, so a missing binding stays 0, as in OpenGL.
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
}

EShMessages messages_for(Rules rules) {
  if (rules == Rules::hlsl)
    return static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgReadHlsl |
                                    EShMsgHlslLegalization);
  return static_cast<EShMessages>(EShMsgSpvRules |
                                  (rules == Rules::opengl ? EShMsgDefault : EShMsgVulkanRules));
}

/// One text, set up to be parsed. The text must outlive it.
class Parser {
public:
  Parser(const std::string& text, Rules rules) : text_(text.c_str()) {
    shader_.setStrings(&text_, 1);
    configure(shader_, rules);
  }

  glslang::TShader& shader() { return shader_; }

private:
  const char* text_;  ///< The shader keeps this pointer's address.
  glslang::TShader shader_{EShLangCompute};
};

/// Every unit, preprocessed.
std::string active_text(const Source& source, const Dialect& dialect) {
  std::string whole;
  for (const std::string& text : render(source, dialect)) {
    const TBuiltInResource& resources = limits();
    Parser parser(text, Rules::relaxed_vulkan);
    glslang::TShader::ForbidIncluder no_includes;
    std::string active;
    parser.shader().preprocess(&resources, 430, ECoreProfile, false, false, EShMsgDefault, &active,
                               no_includes);
    whole += active;
  }
  return whole;
}

bool is_qualifier_of_vulkan_alone(glsl::Tokens qualifier) {
  const std::string_view name = qualifier.front().text;
  return glsl::match_at(qualifier, 0, {"set", "="}) || name == "push_constant" ||
         name == "constant_id" || (name.starts_with("local_size_") && name.ends_with("_id"));
}

/// OpenGL has no texture without a sampler, and no sampler without a texture.
bool is_type_of_vulkan_alone(std::string_view word) {
  // OpenGL's dialect has renamed these words.
  if (word.ends_with("_compare")) word = word.substr(0, word.rfind('_'));
  return word == "sampler" || word == "samplerShadow" ||
         (glsl::is_opaque_type(word) && word.find("texture") <= 1 && !word.ends_with("texture"));
}

Flavour detect_flavour(const Source& source) {
  const std::string active = active_text(source, dialect_for(source, Flavour::opengl));
  const std::vector<glsl::Token> tokens = glsl::tokenize(active);
  if (std::ranges::any_of(glsl::layout_qualifiers(tokens), is_qualifier_of_vulkan_alone))
    return Flavour::vulkan;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "uniform") continue;
    // The last word is the uniform's name, and the one before it is the type.
    const std::size_t end = glsl::skip_words(tokens, at);
    if (end - at > 2 && is_type_of_vulkan_alone(tokens[end - 2].text)) return Flavour::vulkan;
  }
  return Flavour::opengl;
}

/// Under its relaxed rules glslang 12 crashes on a uniform whose name is taken, even by a built-in,
/// so the strict rules look for that first. Their other complaints need not hold under the relaxed
/// ones.
void refuse_redefinitions(const Source& source, Flavour flavour) {
  static const std::regex taken(
      R"(^ERROR[^']*'\w*' : (redefinition|redeclar|cannot redeclare|identifiers starting with "gl_"))");
  const Rules rules = flavour == Flavour::vulkan ? Rules::vulkan : Rules::opengl;
  for (const std::string& text : render(source, dialect_for(source, flavour))) {
    Parser parser(text, rules);
    glslang::TShader& shader = parser.shader();
    shader.parse(&limits(), 430, false,
                 static_cast<EShMessages>(messages_for(rules) | EShMsgCascadingErrors));
    for (const std::string& line : split(shader.getInfoLog(), '\n')) {
      if (std::regex_search(line, taken)) throw InputError("{}", locate_messages(source, line));
    }
  }
}

/// Parses and links the source, and returns what `use` makes of the program.
auto with_program(const Source& source, const Dialect& dialect, Rules rules, std::string& warnings,
                  const std::string& entry, const auto& use) {
  const EShMessages messages = messages_for(rules);
  const std::vector<std::string> texts = render(source, dialect);
  std::deque<Parser> parsers;
  glslang::TProgram program;
  for (const std::string& text : texts) {
    glslang::TShader& shader = parsers.emplace_back(text, rules).shader();
    if (!entry.empty()) shader.setEntryPoint(entry.c_str());
    if (!shader.parse(&limits(), 430, false, messages))
      throw Rejection(source, shader.getInfoLog());
    warnings += shader.getInfoLog();
    program.addShader(&shader);
  }
  if (!program.link(messages)) refuse_link(source, program.getInfoLog());
  warnings += program.getInfoLog();
  return use(program);
}

Spirv spirv_of(const Source& source, const glslang::TProgram& program) {
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  options.disableOptimizer = true;
  spv::SpvBuildLogger logger;
  Spirv spirv;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), spirv, &logger, &options);
  if (const std::string log = logger.getAllMessages();
      log.find("Missing functionality") != std::string::npos) {
    throw InputError("{}: glslang cannot compile it: {}", source.name, log);
  }
  return spirv;
}

Spirv build(const Source& source, const Dialect& dialect, Rules rules, std::string& warnings,
            const std::string& entry = "") {
  return with_program(source, dialect, rules, warnings, entry,
                      [&](const glslang::TProgram& program) { return spirv_of(source, program); });
}

/// Nothing if the branches that are compiled have no such function.
std::optional<Spirv> build_hlsl(const Source& source, const std::string& entry) {
  std::string warnings;
  Spirv spirv = build(source, {.has_versions = false}, Rules::hlsl, warnings, entry);
  if (warnings.find("Entry point not found") != std::string::npos) return std::nullopt;
  return spirv;
}

/// The functions that have a workgroup size, each compiled.
std::map<std::string, Spirv> hlsl_kernels(const Source& source) {
  const std::vector<glsl::Token> tokens = source.units.front().tokens();
  std::map<std::string, Spirv> kernels;
  bool has_size = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    has_size = (has_size && tokens[at] != "{") || is_numthreads(tokens, at);
    if (!has_size || !glsl::match_at(tokens, at, {"void", glsl::any_word})) continue;
    const std::string name(tokens[at + 1].text);
    if (const auto spirv = build_hlsl(source, name)) kernels[name] = *spirv;
    has_size = false;
  }
  return kernels;
}

/// The relaxed rules of glslang 14 and later lift samplers out of structs. In doing so they take an
/// argument such as `maps[i]` for a new uniform, "mapsi". The strict rules do neither.
Spirv without_invented_uniforms(Spirv spirv, const Source& source, const Dialect& dialect) {
  const Module module(spirv);
  const auto line = undeclared_uniform(module, [&] { return active_text(source, dialect); });
  if (!line) return spirv;
  const SourceLocation where = source.locate(*line);
  const auto marks_a_lifted_member = [](const Instruction& name) {
    return name.op == SpvOpMemberName && name.text(2).starts_with("/*");
  };
  if (std::ranges::any_of(module.instructions(), marks_a_lifted_member))
    throw InputError("{}: there is no support for samplers in structs, which Vulkan forbids",
                     where);
  try {
    std::string warnings;
    return build(source, dialect, Rules::vulkan, warnings);
  } catch (const Rejection&) {
    throw InputError(
        "{}: this build's glslang miscompiles this choice of a sampler or image, in a shader with "
        "loose uniforms or counters; put the uniforms in a block, or name the resource directly",
        where);
  }
}

}  // namespace

std::string extension_in_glslang(const std::string& name) {
  if (name == "GL_NV_gpu_shader5") return "GL_EXT_shader_explicit_arithmetic_types";
  if (name == "GL_NV_shader_atomic_float") return "GL_EXT_shader_atomic_float";
  // These are core in 4.30, and glslang refuses `require` for a name that it has no use for.
  static const std::regex promoted(
      "GL_ARB_(arrays_of_arrays|shader_storage_buffer_object|shader_atomic_counters|"
      "program_interface_query|texture_query_levels|shader_precision|ES3_compatibility)");
  return std::regex_match(name, promoted) ? "GL_ARB_compute_shader" : name;
}

Spirv compile_strict_vulkan(const Source& source) {
  std::string warnings;
  return build(source, {}, Rules::vulkan, warnings);
}

Compiled compile_glsl(const Source& source) {
  constexpr int most_changes = 200;
  Compiled compiled{.flavour = detect_flavour(source)};
  refuse_redefinitions(source, compiled.flavour);
  Source& fixed = compiled.fixed = source;
  std::string warnings;
  for (int changes = 0; compiled.spirv.empty(); ++changes) {
    try {
      compiled.spirv =
          build(fixed, dialect_for(fixed, compiled.flavour), Rules::relaxed_vulkan, warnings);
    } catch (const Rejection& rejection) {
      refuse_what_only_opengl_has(fixed, rejection.log);
      refuse_built_in_that_is_too_new(fixed, rejection.log);
      if (changes != most_changes && fix_leniency(fixed, rejection.log, compiled.leniencies))
        continue;
      refuse_missing_macro(fixed, rejection.log);
      throw;
    }
  }
  compiled.spirv = without_invented_uniforms(std::move(compiled.spirv), fixed,
                                             dialect_for(fixed, compiled.flavour));
  if (warnings.find("Ignoring initializer") != std::string::npos) {
    compiled.with_initialisers =
        build(fixed, dialect_for(fixed, compiled.flavour), Rules::opengl, warnings);
  }
  return compiled;
}

std::set<std::string> blocks_without_binding(const Compiled& compiled) {
  std::string warnings;
  return with_program(
      compiled.fixed, dialect_for(compiled.fixed, compiled.flavour), Rules::relaxed_vulkan,
      warnings, "", [](glslang::TProgram& program) {
        program.buildReflection(EShReflectionSeparateBuffers | EShReflectionSharedStd140SSBO);
        std::set<std::string> names;
        for (int i = 0; i < program.getNumBufferBlocks(); ++i) {
          const glslang::TObjectReflection& block = program.getBufferBlock(i);
          if (block.getBinding() < 0) names.insert(split(block.name, '[').front());
        }
        return names;
      });
}

Compiled compile_hlsl(const Source& source, const std::string& wanted) {
  const std::string entry = wanted.empty() ? "main" : wanted;
  if (const auto spirv = build_hlsl(source, entry))
    return {.flavour = Flavour::vulkan, .spirv = *spirv};
  const auto kernels = hlsl_kernels(source);
  if (wanted.empty() && kernels.size() == 1)
    return {.flavour = Flavour::vulkan, .spirv = kernels.begin()->second};
  throw InputError("{}: it has no function '{}'; {} with `entry`, or --entry", source.name, entry,
                   kernels.empty()
                       ? "name the entry point"
                       : fmt::format("choose one of {}", fmt::join(keys_of(kernels), ", ")));
}

}  // namespace cc
