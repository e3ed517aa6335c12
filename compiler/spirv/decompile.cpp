#include "compiler/spirv/decompile.hpp"

#include <spirv_cross/spirv_glsl.hpp>

#include "support/error.hpp"

namespace cc {
namespace {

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

}  // namespace

std::string decompile(const Spirv& spirv, Flavour flavour) {
  try {
    spirv_cross::CompilerGLSL compiler(spirv);
    spirv_cross::CompilerGLSL::Options options;
    options.version = 450;
    options.vulkan_semantics = flavour == Flavour::vulkan;
    compiler.set_common_options(options);
    rename_generated_blocks(compiler);
    return compiler.compile();
  } catch (const spirv_cross::CompilerError& error) {
    throw Unsupported("SPIRV-Cross cannot express the shader in GLSL: {}", error.what());
  }
}

}  // namespace cc
