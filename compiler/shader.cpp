#include "compiler/shader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "compiler/analysis/address_uses.hpp"
#include "compiler/analysis/aliases.hpp"
#include "compiler/analysis/reflect.hpp"
#include "compiler/analysis/spec_constants.hpp"
#include "compiler/front/glslang.hpp"
#include "compiler/front/group_size.hpp"
#include "compiler/module_leniency.hpp"
#include "compiler/spirv/image_types.hpp"
#include "compiler/spirv/optimise.hpp"
#include "compiler/spirv/resource_arrays.hpp"
#include "compiler/spirv/rewrite.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Spirv read_spirv(const Path& file) {
  const std::string bytes = read_file(file);
  Spirv spirv(bytes.size() / 4);
  if (!spirv.empty()) std::memcpy(spirv.data(), bytes.data(), spirv.size() * 4);
  if (bytes.size() % 4 != 0 || spirv.empty() || spirv[0] != SpvMagicNumber)
    throw InputError("{}: this is not a SPIR-V module", file.generic_string());
  // Older compilers write debug information that newer validators refuse, so it goes first.
  Spirv stripped = strip_non_semantic_info(spirv);
  validate(without_rectangles(stripped));
  const Module module(spirv);
  const bool only_prints = std::ranges::all_of(module.instructions(), [](const Instruction& each) {
    return each.op != SpvOpExtInstImport || each.text(0) == "GLSL.std.450" ||
           each.text(0) == "NonSemantic.DebugPrintf";
  });
  return only_prints ? spirv : stripped;
}

Spirv with_constants(const Spirv& spirv, const std::map<std::string, std::string>& constants) {
  const Module module(spirv);
  std::map<std::string, Id> declared;
  std::vector<std::string> names;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op != SpvOpDecorate || instruction[1] != SpvDecorationSpecId) continue;
    names.push_back(module.name(instruction[0]));
    declared[names.back()] = declared[std::to_string(instruction[2])] = instruction[0];
  }
  std::map<std::uint32_t, std::string> values;
  for (const auto& [name, value] : constants) {
    if (!declared.contains(name))
      throw Error("it has no specialization constant '{}'{}", name, did_you_mean(name, names));
    const Id constant = declared.at(name);
    std::string text = value;
    if (module.type_of(constant).op == SpvOpTypeBool) text = value == "0" ? "false" : "true";
    values[module.decoration(constant, SpvDecorationSpecId).value_or(0)] = text;
  }
  return declared.empty() ? spirv : specialise(spirv, values);
}

/// Sets the shader's entry point, and returns the module with no other.
Spirv choose_entry_point(const Spirv& spirv, const std::string& wanted, Shader& shader) {
  std::vector<std::string> names;
  std::size_t entries = 0;
  const Module module(spirv);
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op != SpvOpEntryPoint) continue;
    ++entries;
    if (instruction[0] == SpvExecutionModelGLCompute) names.push_back(instruction.text(2));
  }
  if (names.empty()) throw Error("it has no compute entry point");
  shader.entry_point = wanted;
  if (wanted.empty()) shader.entry_point = names.size() == 1 ? names.front() : "main";
  if (std::ranges::count(names, shader.entry_point) == 0)
    throw Error("it has no entry point '{}'; choose one of {} with `entry`, or --entry",
                shader.entry_point, fmt::join(names, ", "));
  return entries == 1 ? spirv : drop_dead_functions(only_entry_point(spirv, shader.entry_point));
}

Spirv with_array_lengths(const Spirv& spirv, const ShaderRequest& request, const Source& source) {
  const Module module(spirv);
  if (!has_unsized_resource_arrays(module)) return spirv;
  std::map<std::uint32_t, std::uint32_t> lengths;
  for (const Binding& binding :
       reflect(Module(size_resource_arrays(module, {})), source).bindings) {
    for (const std::string& name : binding.names) {
      const auto known = request.array_lengths.find(name.substr(0, name.rfind('[')));
      if (known != request.array_lengths.end())
        lengths[binding.slot] = std::max(lengths[binding.slot], known->second);
    }
  }
  return size_resource_arrays(module, lengths);
}

Spirv restore_formats(const Spirv& spirv, const std::map<std::string, std::string>& withheld) {
  if (withheld.empty()) return spirv;
  const Spirv inlined = inline_functions(spirv);
  const Module module(inlined);
  std::map<std::uint32_t, std::uint32_t> formats;
  for (std::uint32_t slot = 0; const Id variable : resource_variables(module)) {
    if (const auto format = withheld.find(module.name(variable)); format != withheld.end())
      formats[slot] = find_image_format(format->second)->spirv;
    ++slot;
  }
  return with_image_formats(inlined, formats);
}

Compiled from_glsl(const ShaderRequest& request, Shader& shader) {
  Source& source = shader.source;
  const bool variable = fix_group_size(source, request.local_size.value_or(Size3{64, 1, 1}));
  shader.lacks_local_size =
      add_missing_group_size(source, request.local_size.value_or(Size3{1, 1, 1}));
  if (request.local_size && !variable && !shader.lacks_local_size)
    throw Error("`local_size` is only for a shader that declares no size, or local_size_variable");
  if (request.fold) apply_fold(source, *request.fold);
  Compiled compiled = compile_glsl(source);
  compiled.spirv = with_matching_image_arguments(
      restore_formats(repair(compiled.spirv), compiled.fixed.withheld_formats));
  if (variable)
    compiled.leniencies.push_back(
        leniency({.file = source.name},
                 "Only OpenGL has variable workgroup sizes, so the size is fixed when it is "
                 "compiled: at the pass's local_size, or else 64."));
  return compiled;
}

Compiled from_hlsl(const ShaderRequest& request, const Source& source) {
  Compiled compiled = compile_hlsl(source, request.entry);
  std::map<std::uint32_t, std::uint32_t> formats;
  for (const auto& [slot, format] : request.formats) formats[slot] = format->spirv;
  compiled.spirv =
      with_image_formats(with_whole_texels(legalise(with_zeroed_statics(compiled.spirv))), formats);
  return compiled;
}

/// glslang makes one as long as its constant indices need, whatever variables index it too.
void refuse_unsized_hlsl_array(const Binding& binding, const Source& source) {
  if (binding.array_size == 0 || !binding.dynamically_indexed) return;
  const std::string name = binding.unindexed_name();
  const std::vector<glsl::Token> tokens = source.tokens();
  if (const std::size_t at = glsl::find(tokens, {name, "[", "]"}); at != tokens.size())
    throw InputError("{}: there is no support for unsized arrays in HLSL; give '{}' a length",
                     source.locate(tokens[at].line), name);
}

bool is_from_hlsl(const Module& module) {
  return std::ranges::any_of(module.instructions(), [](const Instruction& instruction) {
    return instruction.op == SpvOpSource && instruction[0] == SpvSourceLanguageHLSL;
  });
}

Shader build(const ShaderRequest& request) {
  const Path& first = request.files.front();
  Shader shader;
  Compiled compiled;
  shader.source = is_spirv_file(first) ? Source{.name = first.generic_string()}
                                       : load_source(request.files, request.include_dirs);
  shader.source.defines = request.defines;
  shader.source.buffer_layout = request.buffer_layout;
  const bool hlsl = is_hlsl(shader.source);
  if (request.fold && (hlsl || is_spirv_file(first)))
    throw Unsupported(
        "a dispatch over the device's workgroup limit can be split only from GLSL source; give the "
        "GLSL, or dispatch fewer workgroups");
  if (is_spirv_file(first)) {
    compiled = {.flavour = Flavour::vulkan, .spirv = read_spirv(first)};
  } else {
    compiled = hlsl ? from_hlsl(request, shader.source) : from_glsl(request, shader);
  }
  fix_module(compiled, shader.source);
  const Spirv specialised = with_array_lengths(
      with_constants(choose_entry_point(compiled.spirv, request.entry, shader), request.constants),
      request, shader.source);
  const Module module(specialised);
  shader.flavour = compiled.flavour;
  shader.leniencies = compiled.leniencies;
  shader.interface = reflect(module, shader.source);
  // HLSL numbers its t and u registers apart, so equal bindings there are chance.
  if (!is_from_hlsl(module))
    find_aliases(shader.interface, shader.flavour == Flavour::vulkan, [&] {
      return is_spirv_file(first) ? std::set<std::string>{} : blocks_without_binding(compiled);
    });
  const Module unspecialised(compiled.spirv);
  shader.interface.size_constants = find_size_constants(unspecialised);
  shader.interface.spec_constants = find_spec_constants(unspecialised);
  shader.spirv =
      rebind(specialised, [](std::uint32_t slot) { return Descriptor{.binding = slot}; });
  if (!request.unnormalized.empty()) {
    if (shader.flavour == Flavour::opengl)
      throw Error("`unnormalized` is for Vulkan's shaders; in OpenGL's, use a sampler2DRect");
    shader.spirv =
        with_normalized_coordinates(shader.spirv, request.unnormalized, request.filtered);
  }
  if (Spirv stripped = strip_non_semantic_info(shader.spirv);
      stripped.size() != shader.spirv.size())
    shader.spirv_with_printf = std::exchange(shader.spirv, std::move(stripped));
  validate(without_rectangles(shader.spirv));
  for (Binding& binding : shader.interface.bindings) {
    if (hlsl) refuse_unsized_hlsl_array(binding, shader.source);
    binding.format_is_inferred = hlsl && binding.kind == Binding::Kind::storage_image;
    if (binding.kind == Binding::Kind::loose_uniforms && !compiled.with_initialisers.empty()) {
      recover_initialisers(Module(compiled.with_initialisers), binding);
    }
  }
  if (std::ranges::count(shader.interface.local_size, 0U) != 0)
    throw Error("its local size is 0; give each side at least 1");
  find_address_uses(shader);
  const auto count = static_cast<std::uint32_t>(request.addressed.size());
  for (std::uint32_t i = 0; i < count; ++i)
    shader.interface.bindings.push_back(request.addressed[i].binding(i, count));
  return shader;
}

}  // namespace

Binding AddressedBuffer::binding(std::uint32_t element, std::uint32_t count) const {
  return {.names = {name},
          .slot = address_slot,
          .element = element,
          .array_size = count,
          .address = address,
          .layout = layout,
          .used = true,
          .reads = reads,
          .writes = writes,
          .atomics = atomics,
          .used_fields = std::vector(layout.fields.size(), true)};
}

Shader compile_shader(const ShaderRequest& request) {
  try {
    const Stopwatch stopwatch;
    Shader shader = build(request);
    shader.compile_time = stopwatch.elapsed();
    return shader;
  } catch (const InputError&) {
    throw;
  } catch (const Unsupported&) {
    throw;
  } catch (const Error& error) {
    throw InputError("{}: {}", request.files.front().generic_string(), error.what());
  }
}

}  // namespace cc
