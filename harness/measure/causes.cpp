#include "harness/measure/causes.hpp"

#include <algorithm>

#include "backends/shader/module.hpp"
#include "support/text.hpp"

namespace cc {

std::vector<std::string> likely_causes(const Rig& rig, const Verdict& verdict) {
  const DeviceInfo& driver = rig.station().info();
  const bool caps_loops = driver.is_cpu && driver.driver.find("Mesa") != std::string::npos;
  std::vector<std::string> causes;
  for (const Kernel& kernel : rig.job().kernels) {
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
  const bool has_reals = std::ranges::any_of(rig.job().resources, [](const Resource& resource) {
    return resource.written &&
           std::ranges::any_of(resource.final_layout.fields,
                               [](const Field& field) { return !field.scalar.is_integer(); });
  });
  if (has_reals && verdict.against == "other-apis")
    causes.emplace_back(
        "The APIs may round and filter differently; if the error is of that size, set check = { "
        "rel, abs } in a workload file.");
  return causes;
}

}  // namespace cc
