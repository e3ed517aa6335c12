#include "compiler/spirv/decompile.hpp"

#include <set>
#include <spirv_cross/spirv_glsl.hpp>
#include <utility>

#include "compiler/spirv/editor.hpp"
#include "compiler/spirv/rewrite.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

/// Where SPIRV-Cross writes a `for` loop, it drops the value that a phi after the loop takes when
/// the condition fails. So each such phi becomes a variable that the blocks before it set.
Spirv without_phis_after_loops(const Spirv& spirv) {
  const Module module(spirv);
  Editor editor(module);
  std::set<Id> loop_ends;
  std::map<Id, std::vector<Instruction>> variables;  // By a function's first block.
  std::map<Id, std::vector<Instruction>> stores;     // By block.
  Id first_block = 0;
  Id block = 0;
  for (Instruction& instruction : editor.code()) {
    if (instruction.op == SpvOpFunction) first_block = 0;
    if (instruction.op == SpvOpLabel) block = instruction.result;
    if (instruction.op == SpvOpLabel && first_block == 0) first_block = block;
    if (instruction.op == SpvOpLoopMerge) loop_ends.insert(instruction[0]);
    if (instruction.op != SpvOpPhi || !loop_ends.contains(block)) continue;
    const Id variable = editor.new_id();
    variables[first_block].push_back(
        {.op = SpvOpVariable,
         .type = editor.declare(SpvOpTypePointer, 0, {SpvStorageClassFunction, instruction.type}),
         .result = variable,
         .operands = {SpvStorageClassFunction}});
    for (std::size_t i = 0; i < instruction.operands.size(); i += 2)
      stores[instruction[i + 1]].push_back(
          {.op = SpvOpStore, .operands = {variable, instruction[i]}});
    instruction.op = SpvOpLoad;
    instruction.operands = {variable};
  }
  std::vector<Instruction> code;
  for (const Instruction& instruction : editor.code()) {
    if (instruction.op == SpvOpLoopMerge || instruction.op == SpvOpSelectionMerge ||
        !instruction.targets().empty())
      std::ranges::copy(std::exchange(stores[block], {}), std::back_inserter(code));
    code.push_back(instruction);
    if (instruction.op != SpvOpLabel) continue;
    block = instruction.result;
    std::ranges::copy(variables[block], std::back_inserter(code));
  }
  editor.code() = code;
  return editor.finish();
}

/// The blocks that the front end made have reserved names.
void rename_generated_blocks(spirv_cross::CompilerGLSL& compiler) {
  const spirv_cross::ShaderResources resources = compiler.get_shader_resources();
  for (const auto* blocks :
       {&resources.uniform_buffers, &resources.push_constant_buffers, &resources.storage_buffers}) {
    for (const spirv_cross::Resource& block : *blocks) {
      const std::string name = compiler.get_name(block.base_type_id);
      if (name == "gl_DefaultUniformBlock") {
        compiler.set_name(block.base_type_id, "Uniforms");
        compiler.set_name(block.id, "uniforms");
      } else if (name.starts_with("gl_AtomicCounter_")) {
        const std::string counter = compiler.get_member_name(block.base_type_id, 0);
        compiler.set_name(block.base_type_id, "Counter_" + counter);
        compiler.set_name(block.id, "counter_" + counter);
      }
    }
  }
}

std::vector<CombinedSampler> combine_samplers(spirv_cross::CompilerGLSL& compiler,
                                              const Spirv& spirv) {
  const std::vector<Id> variables = resource_variables(Module(spirv));
  const auto slot_of = [&](Id variable) {
    return static_cast<std::uint32_t>(std::ranges::find(variables, variable) - variables.begin());
  };
  const Id none = compiler.build_dummy_sampler_for_combined_images();
  compiler.build_combined_image_samplers();
  std::vector<CombinedSampler> all;
  for (const spirv_cross::CombinedImageSampler& pair : compiler.get_combined_image_samplers()) {
    all.push_back({.name = fmt::format("combined_sampler{}", all.size()),
                   .texture_slot = slot_of(pair.image_id)});
    if (static_cast<Id>(pair.sampler_id) != none)
      all.back().sampler_slot = slot_of(pair.sampler_id);
    compiler.set_name(pair.combined_id, all.back().name);
  }
  return all;
}

}  // namespace

Decompiled decompile(const Spirv& spirv, Flavour flavour) {
  try {
    spirv_cross::CompilerGLSL compiler(without_phis_after_loops(spirv));
    spirv_cross::CompilerGLSL::Options options;
    options.version = 450;
    options.vulkan_semantics = flavour == Flavour::vulkan;
    compiler.set_common_options(options);
    rename_generated_blocks(compiler);
    Decompiled result;
    if (flavour == Flavour::opengl) result.combined = combine_samplers(compiler, spirv);
    result.text = compiler.compile();
    return result;
  } catch (const spirv_cross::CompilerError& error) {
    throw Unsupported("SPIRV-Cross cannot express the shader in GLSL: {}", error.what());
  }
}

}  // namespace cc
