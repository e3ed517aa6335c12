#include "harness/verify/mismatch_hints.hpp"

#include <algorithm>

#include "compiler/spirv/module.hpp"
#include "support/text.hpp"

namespace cc {

std::vector<std::string> mismatch_hints(const LoadedJob& loaded, const Verification& verdict) {
  const DeviceInfo& driver = loaded.session().info();
  const bool caps_loops = driver.is_cpu && driver.driver.find("Mesa") != std::string::npos;
  std::vector<std::string> causes;
  for (const Kernel& kernel : loaded.job().kernels) {
    const Shader& shader = *kernel.code_for(driver.api).shader;
    const Module module(shader.spirv);
    for (const Instruction& instruction : module.instructions()) {
      if (instruction.op == SpvOpLoopMerge && caps_loops)
        add_once(causes,
                 "Mesa's CPU drivers silently end an invocation's loops after 65,535 turns in all; "
                 "'compare doctor' tests for it.");
      if (instruction.op == SpvOpDecorate && instruction[1] == SpvDecorationRelaxedPrecision)
        add_once(causes,
                 "The shader has mediump or lowp values, which a driver may hold in 16 bits.");
    }
    if (std::ranges::any_of(shader.interface.bindings, &Binding::order_matters))
      add_once(causes,
               "If an atomic operation decides where elements go, use check = \"unordered\".");
  }
  const bool has_reals = std::ranges::any_of(loaded.job().resources, [](const Resource& resource) {
    return resource.written &&
           std::ranges::any_of(resource.final_layout.fields,
                               [](const Field& field) { return !field.scalar.is_integer(); });
  });
  if (has_reals && verdict.against == CheckedAgainst::other_apis)
    causes.emplace_back(
        "The APIs may round and filter differently; if the error is of that size, set check = { "
        "rel, abs } in a workload file.");
  return causes;
}

}  // namespace cc
