#pragma once

#include "backends/opencl/cl.hpp"
#include "backends/translate/translate.hpp"

namespace cc::opencl {

/// A shader in translation, or a user's own kernel.
class BuiltProgram final : public Program {
public:
  BuiltProgram(const Queue& queue, const Target& target, const ProgramSpec& spec);

  Owned<cl_kernel> create_kernel() const;
  bool is_native() const { return native_; }

private:
  void translate(const Queue& queue, const Target& target, const ProgramSpec& spec);
  void build_native(const Queue& queue, const NativeKernel& native);
  void build(const Queue& queue, const std::string& source, const std::string& options);

  bool native_;
  Owned<cl_program> program_;
  std::string kernel_name_;
};

/// One binding for each argument of a user's kernel. Those named after a block of uniforms in the
/// shader that it replaces take that block's layout.
std::vector<Binding> reflect_arguments(cl_kernel kernel, const Interface& replaced);

}  // namespace cc::opencl
