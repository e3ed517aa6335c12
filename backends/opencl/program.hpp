// Builds an OpenCL kernel, either from a shader through compiler/translate or from a user's own
// OpenCL C. It also records which binding each kernel argument takes.
#pragma once

#include "backends/opencl/cl.hpp"
#include "compiler/translate/translate.hpp"

namespace cc::opencl {

/// A shader in translation, or a user's own kernel.
class CompiledProgram final : public Program {
public:
  CompiledProgram(const Queue& queue, const Target& target, const ProgramSpec& spec);

  Owned<cl_kernel> create_kernel() const;
  const std::vector<KernelArgument>& arguments() const { return arguments_; }

private:
  void translate(const Queue& queue, const Target& target, const ProgramSpec& spec);
  void build_native(const Queue& queue, const NativeKernel& native);

  std::vector<KernelArgument> arguments_;
  Owned<cl_program> program_;
  std::string kernel_name_;
};

/// Throws Error with the compiler's log.
Owned<cl_program> build_program(const Queue& queue, const std::string& source,
                                const std::string& options);

/// One binding for each argument of a user's kernel. Those named after a block of uniforms in the
/// shader that it replaces take that block's layout.
std::vector<Binding> reflect_arguments(cl_kernel kernel, const Interface& replaced);

/// How a user's kernel takes those bindings.
std::vector<KernelArgument> native_arguments(const std::vector<Binding>& bindings);

}  // namespace cc::opencl
