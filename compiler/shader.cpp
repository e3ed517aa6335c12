#include "compiler/shader.hpp"

#include <algorithm>
#include <cstring>

#include "compiler/analysis/reflect.hpp"
#include "compiler/spirv/optimise.hpp"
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
    throw InputError("{}: this is not a SPIR-V module", file.string());
  validate(spirv);
  return spirv;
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

std::string compute_entry_point(const Module& module) {
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == SpvOpEntryPoint && instruction[0] == SpvExecutionModelGLCompute)
      return instruction.text(2);
  }
  throw Error("it has no compute entry point");
}

Shader build(const ShaderRequest& request) {
  Shader shader;
  Compiled compiled;
  if (is_spirv_file(request.files.front())) {
    if (request.fold)
      throw Unsupported(
          "a dispatch over the device's group limit can be split only from GLSL source");
    shader.source.name = request.files.front().string();
    compiled = {.flavour = Flavour::vulkan, .spirv = read_spirv(request.files.front())};
  } else {
    shader.source = load_source(request.files, request.include_dirs);
    shader.source.defines = request.defines;
    if (request.fold) apply_fold(shader.source, *request.fold);
    compiled = compile_glsl(shader.source);
    compiled.spirv = repair(compiled.spirv);
  }
  const Spirv specialised = with_constants(compiled.spirv, request.constants);
  const Module module(specialised);
  shader.flavour = compiled.flavour;
  shader.entry_point = compute_entry_point(module);
  shader.interface = reflect(module, shader.source);
  shader.spirv =
      rebind(specialised, [](std::uint32_t slot) { return Descriptor{.binding = slot}; });
  validate(shader.spirv);
  for (Binding& binding : shader.interface.bindings) {
    if (binding.kind == Binding::Kind::loose_uniforms && !compiled.with_initialisers.empty()) {
      recover_initialisers(Module(compiled.with_initialisers), binding);
    }
  }
  if (std::ranges::count(shader.interface.local_size, 0U) != 0) throw Error("its local size is 0");
  return shader;
}

}  // namespace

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
    throw InputError("{}: {}", request.files.front().string(), error.what());
  }
}

}  // namespace cc
