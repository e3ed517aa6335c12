#include "harness/commands/capture/recorded_shaders.hpp"

#include <cstring>

#include "compiler/glsl/declarations.hpp"
#include "compiler/glsl/text_edits.hpp"
#include "compiler/spirv/decompile.hpp"
#include "compiler/spirv/module.hpp"
#include "compiler/spirv/rewrite.hpp"
#include "harness/commands/capture/capture_folder.hpp"
#include "harness/commands/capture/names.hpp"
#include "harness/commands/capture/recorded_values.hpp"
#include "support/error.hpp"
#include "support/file_names.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void write_includes(const recording::Frame& frame, const Path& folder, Workload& workload) {
  // From a root, no ".." leads out.
  const auto inside = [](const std::string& name) {
    return Path("/" + printable(name)).lexically_normal().relative_path();
  };
  for (const auto& [name, text] : frame.includes) {
    const Path inner = inside(name);
    if (!inner.has_filename()) continue;
    create_directories((folder / inner).parent_path());
    write_file(folder / inner, text);
    workload.include_dirs = {folder};
  }
  for (const std::string& name : frame.include_paths) {
    if (const Path inner = inside(name); !inner.empty() && is_directory(folder / inner))
      add_once(workload.include_dirs, folder / inner);
  }
}

std::map<std::string, Expr> constants_of(const recording::Program& program, const Module& module) {
  std::map<std::string, Expr> constants;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op != SpvOpDecorate || instruction[1] != SpvDecorationSpecId) continue;
    const auto given = program.constants.find(std::to_string(instruction[2]));
    if (given == program.constants.end()) continue;
    const Scalar scalar = module.scalar(module.type_of(instruction[0]).result);
    constants[given->first] = exact_literal(decode(given->second, scalar), scalar);
  }
  return constants;
}

/// Atomic counters and loose uniforms, which Vulkan's SPIR-V lacks.
bool is_for_opengl_alone(const Module& module) {
  return std::ranges::any_of(module.instructions(), [&](const Instruction& instruction) {
    if (instruction.op != SpvOpVariable) return false;
    if (instruction[0] != SpvStorageClassUniformConstant)
      return instruction[0] == SpvStorageClassAtomicCounter;
    const Instruction* type = &module.pointee(instruction.result);
    while (type->op == SpvOpTypeArray) type = &module.def(module.part_type(type->result, 0));
    return type->op != SpvOpTypeImage && type->op != SpvOpTypeSampledImage;
  });
}

/// SPIRV-Cross declares a counter as a plain uint, and gives a decrement's new value for its old
/// one. It also keeps the bindings that some compilers give to loose uniforms.
std::string opengl_source(const Spirv& spirv) {
  const std::string text = decompile(spirv, Flavour::opengl).text;
  const std::vector<glsl::Token> all = glsl::tokenize(text);
  const glsl::Tokens tokens = all;
  glsl::TextEdits edits(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (glsl::match_at(tokens, at, {"=", "atomicCounterDecrement", "("}))
      edits.insert(tokens[glsl::closing_bracket(tokens, at + 2)].end(), " + 1u");
    if (!glsl::match_at(tokens, at, {"layout", "("})) continue;
    const std::size_t close = glsl::closing_bracket(tokens, at + 1);
    if (glsl::match_at(tokens, close + 1, {"uint"}))
      edits.replace(tokens[close + 1], "uniform atomic_uint");
    const std::size_t end = glsl::skip_words(tokens, close + 1);
    if (glsl::match_at(tokens, at + 2,
                       {"location", "=", glsl::any_word, ",", "binding", "=", glsl::any_word, ")",
                        "uniform"}) &&
        !glsl::is_opaque_type(tokens[end - 2].text))
      edits.replace(tokens.subspan(at + 5, 4), "");
  }
  return edits.applied();
}

/// Sets the constants. A module that only OpenGL takes runs as SPIRV-Cross's GLSL.
void take_spirv(const recording::Program& program, bool is_vulkan, RecordedShader& recorded) {
  Spirv words(program.sources.front().size() / 4);
  std::memcpy(words.data(), program.sources.front().data(), words.size() * 4);
  const Module module(words);
  Pass& pass = recorded.pass;
  pass.constants = constants_of(program, module);
  if (is_vulkan || !is_for_opengl_alone(module)) return;
  const std::string text = opengl_source(only_entry_point(words, program.entry));
  write_file(pass.shader.front().replace_extension(".comp"), text);
  pass.entry.clear();
  for (const auto& [id, value] : std::exchange(pass.constants, {}))
    pass.defines["SPIRV_CROSS_CONSTANT_ID_" + id] = {.value = value};
  const std::vector<glsl::Token> tokens = glsl::tokenize(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    using glsl::any_word;
    if (glsl::match_at(tokens, at, {"location", "=", any_word, ")", "uniform", any_word, any_word}))
      recorded.uniform_names[std::string(tokens[at + 2].text)] = tokens[at + 6].text;
  }
}

std::string misplaced_storage(const Shader& shader, const recording::Command& command,
                              const recording::Frame& frame) {
  for (const Binding& binding : shader.interface.bindings) {
    const recording::Operand* operand = operand_for(binding, command, frame);
    if (binding.kind != Binding::Kind::storage_buffer || operand == nullptr) continue;
    if (std::string member = misplaced_member(binding, *operand); !member.empty()) return member;
  }
  return "";
}

/// Compilers gather OpenGL's loose uniforms and atomic counters into blocks with reserved names. To
/// a Vulkan program these are blocks like any other, so they get ordinary names of the same length.
std::string with_ordinary_blocks(std::string spirv) {
  for (const char* name : {"gl_DefaultUniformBlock", "gl_AtomicCounter_"}) {
    for (std::size_t at = spirv.find(name); at != std::string::npos; at = spirv.find(name, at))
      spirv.replace(at, 2, "GL");
  }
  return spirv;
}

/// With the layout of storage blocks that the driver chose. Throws Error.
std::shared_ptr<const Shader> compile_as_driver_did(Pass& pass, const Workload& workload,
                                                    const recording::Command& first_dispatch,
                                                    const recording::Frame& frame,
                                                    ShaderCache& shaders) {
  ShaderRequest request{
      .files = pass.shader, .include_dirs = workload.include_dirs, .entry = pass.entry};
  for (const auto& [id, value] : pass.constants)
    request.constants[id] = format_number(evaluate(value, {}));
  for (const auto& [name, define] : pass.defines) request.defines[name] = define.value.text;
  // An array of descriptors with no length has as many as the program wrote.
  for (const Binding& binding :
       frame.is_vulkan ? shaders.get(request)->interface.bindings : std::vector<Binding>{}) {
    for (const recording::Operand& operand : first_dispatch.operands) {
      if (binding.array_size == 0 || operand.set != binding.declared_set ||
          operand.point != binding.declared_binding)
        continue;
      std::uint32_t& length = request.array_lengths[binding.unindexed_name()];
      length = std::max(length, operand.element + 1);
    }
  }
  std::string member;
  for (const BufferLayout layout : {BufferLayout::std430, BufferLayout::std140}) {
    pass.buffer_layout = request.buffer_layout = layout;
    std::shared_ptr<const Shader> shader = shaders.get(request);
    member = misplaced_storage(*shader, first_dispatch, frame);
    if (member.empty()) return shader;
  }
  throw Error(
      "{}: the driver put '{}' where neither std430 nor std140 does; give its block one of those "
      "layouts",
      pass.shader.front().generic_string(), member);
}

}  // namespace

const recording::Operand* operand_for(const Binding& binding, const recording::Command& command,
                                      const recording::Frame& frame) {
  const bool is_spirv = frame.programs[command.program].is_spirv;
  const bool is_counter = binding.kind == Binding::Kind::atomic_counter;
  const bool has_counts = command.kind == recording::Command::Kind::indirect_dispatch;
  const std::span operands(command.operands.data(), command.operands.size() - (has_counts ? 1 : 0));
  const auto found = std::ranges::find_if(operands, [&](const recording::Operand& operand) {
    if (frame.is_vulkan)
      return !operand.is_addressed && binding.kind != Binding::Kind::push_constants &&
             operand.set == binding.declared_set && operand.point == binding.declared_binding &&
             operand.element == binding.element;
    return operand.kind == binding.kind &&
           (is_spirv || is_counter ? operand.point == binding.declared_binding + binding.element
                                   : operand.name == binding.name());
  });
  return found == operands.end() ? nullptr : &*found;
}

std::vector<RecordedShader> write_shaders(const recording::Frame& frame, Workload& workload,
                                          ShaderCache& shaders, std::vector<std::string>& notes) {
  const Path folder = workload.file.parent_path() / capture_shaders;
  write_includes(frame, folder / "include", workload);
  UniqueNames names;
  PortableFileNames file_names;
  std::map<std::string, Path> files;  // By text.
  std::vector<RecordedShader> recorded(frame.programs.size());
  for (const recording::Command& command : frame.commands) {
    if (!command.is_dispatch() || !recorded[command.program].pass.shader.empty()) continue;
    const recording::Program& program = frame.programs[command.program];
    Pass& pass = recorded[command.program].pass;
    for (const std::string& text : program.sources) {
      if (!files.contains(text)) {
        const std::string name =
            names.take(program.label, fmt::format("shader{}", files.size() + 1));
        write_file(
            files[text] = folder / file_names.take(name + (program.is_spirv ? ".spv" : ".comp")),
            frame.is_vulkan ? with_ordinary_blocks(text) : text);
      }
      pass.shader.push_back(files.at(text));
    }
    if (program.entry != "main") pass.entry = program.entry;
    try {
      if (program.is_spirv) take_spirv(program, frame.is_vulkan, recorded[command.program]);
      recorded[command.program].shader =
          compile_as_driver_did(pass, workload, command, frame, shaders);
    } catch (const Error& error) {
      notes.push_back(
          fmt::format("{} of {} is not replayed, and what it changes is recorded as data: {}",
                      command.call, pass.shader.front().filename().string(), error.what()));
    }
  }
  return recorded;
}

}  // namespace cc
