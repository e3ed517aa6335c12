#include "compiler/module_leniency.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/requirements.hpp"
#include "compiler/analysis/usage.hpp"
#include "compiler/spirv/optimise.hpp"

namespace cc {
namespace {

/// SPIRV-Tools would rewrite AMD's other extensions too, and gets some of that wrong.
void replace_amd_bounds(Compiled& compiled, const Source& source) {
  const Module module(compiled.spirv);
  if (amd_extensions(module) != std::vector<std::string>{"SPV_AMD_shader_trinary_minmax"}) return;
  const auto use = std::ranges::find_if(module.instructions(), [&](const Instruction& instruction) {
    return instruction.op == SpvOpExtInst &&
           module.def(instruction[0]).text(0).starts_with("SPV_AMD_");
  });
  if (use != module.instructions().end())
    compiled.leniencies.push_back(leniency(source.locate(use->line),
                                           "Only AMD's drivers have min3, mid3 and max3.",
                                           "Write them with min and max."));
  compiled.spirv = without_amd_extensions(compiled.spirv);
}

bool is_write_only(const Module& module, Id block) {
  if (module.def(block).op != SpvOpTypeStruct) return false;
  for (std::uint32_t member = 0; member < module.part_count(block); ++member) {
    if (!module.decoration(block, SpvDecorationNonReadable, member)) return false;
  }
  return true;
}

void allow_reads(Compiled& compiled, const Source& source) {
  const Module module(compiled.spirv);
  std::set<Id> read;
  for (const auto& [variable, usage] : find_usage(module)) {
    const Instruction& type = module.pointee(variable);
    const Id block = type.is_array_type() ? type[0] : type.result;
    if (!usage.reads || !is_write_only(module, block)) continue;
    read.insert({variable, block});
    compiled.leniencies.push_back(leniency(
        source.locate(usage.first_read_line),
        fmt::format(
            "'{}' is read though it is writeonly, which GLSL forbids and only some drivers accept.",
            module.name(block)),
        "Drop the writeonly."));
  }
  std::vector<Instruction> code = module.instructions();
  const auto forbids_reading = [&](const Instruction& i) {
    return (i.op == SpvOpDecorate || i.op == SpvOpMemberDecorate) && read.contains(i[0]) &&
           i[i.op == SpvOpDecorate ? 1 : 2] == SpvDecorationNonReadable;
  };
  if (std::erase_if(code, forbids_reading) != 0) compiled.spirv = module.assemble(code);
}

}  // namespace

void fix_module(Compiled& compiled, const Source& source) {
  replace_amd_bounds(compiled, source);
  allow_reads(compiled, source);
}

}  // namespace cc
