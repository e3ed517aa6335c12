#include "compiler/spirv/optimise.hpp"

#include <spirv-tools/optimizer.hpp>

#include "compiler/spirv/linear_time.hpp"
#include "compiler/spirv/loop_counters.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

spv_target_env environment_of(const Spirv& spirv) {
  const std::uint32_t version = spirv.size() > 1 ? spirv[1] : 0;
  if (version >= 0x00010600) return SPV_ENV_VULKAN_1_3;
  return version >= 0x00010400 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_1;
}

spvtools::MessageConsumer collect_errors(std::string& log) {
  return
      [&log](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR) log += message;
      };
}

template <typename AddPasses>
Spirv run_passes(const Spirv& spirv, const AddPasses& add_passes) {
  std::string log;
  spvtools::Optimizer optimizer(environment_of(spirv));
  optimizer.SetMessageConsumer(collect_errors(log));
  add_passes(optimizer);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_bindings(true);
  Spirv result;
  if (!optimizer.Run(spirv.data(), spirv.size(), &result, options))
    throw Error("spirv-opt failed: {}", log);
  return result;
}

}  // namespace

void validate(const Spirv& spirv) {
  std::string log;
  spvtools::SpirvTools tools(environment_of(spirv));
  tools.SetMessageConsumer(collect_errors(log));
  spvtools::ValidatorOptions options;
  // Making names unique takes time quadratic in the calls, whose arguments are all named alike.
  options.SetFriendlyNames(false);
  options.SetScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (!tools.Validate(spirv.data(), spirv.size(), options)) throw Error("invalid SPIR-V: {}", log);
}

Spirv specialise(const Spirv& spirv, const std::map<std::uint32_t, std::string>& values) {
  return run_passes(spirv, [&](spvtools::Optimizer& optimizer) {
    const std::unordered_map<std::uint32_t, std::string> by_id(values.begin(), values.end());
    optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(by_id))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  });
}

Spirv optimise(const Spirv& spirv, SpirvOpt level) {
  if (level == SpirvOpt::none) return spirv;
  return run_passes(spirv, [&](spvtools::Optimizer& optimizer) {
    if (level == SpirvOpt::performance) {
      optimizer.RegisterPerformancePasses();
    } else {
      optimizer.RegisterSizePasses();
    }
  });
}

Spirv strip_debug_info(const Spirv& spirv) {
  return run_passes(spirv, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateStripDebugInfoPass());
  });
}

Spirv merge_duplicate_types(const Spirv& spirv) {
  return run_passes(spirv, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateRemoveDuplicatesPass());
  });
}

Spirv without_amd_extensions(const Spirv& spirv) {
  return run_passes(spirv, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateAmdExtToKhrPass());
  });
}

Spirv drop_dead_functions(const Spirv& spirv) {
  return run_passes(spirv, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateEliminateDeadFunctionsPass());
  });
}

Spirv inline_functions(const Spirv& spirv) {
  return run_passes(split_blocks_of_calls(spirv), [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateDeadBranchElimPass())
        .RegisterPass(spvtools::CreateMergeReturnPass())
        .RegisterPass(spvtools::CreateInlineExhaustivePass())
        .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass());
  });
}

Spirv legalise(const Spirv& spirv) {
  return run_passes(spirv,
                    [](spvtools::Optimizer& optimizer) { optimizer.RegisterLegalizationPasses(); });
}

Spirv flatten(const Spirv& spirv) {
  const Spirv in_ssa_form =
      run_passes(spare_busy_variables(inline_functions(spirv)), [](spvtools::Optimizer& optimizer) {
        optimizer.RegisterPass(spvtools::CreateSSARewritePass())
            .RegisterPass(spvtools::CreateAggressiveDCEPass());
      });
  return run_passes(with_plain_counters(in_ssa_form), [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateLoopUnrollPass(true));
  });
}

Spirv promote_variables(const Spirv& spirv) {
  const Spirv whole = run_passes(spirv, [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreatePrivateToLocalPass())
        .RegisterPass(spvtools::CreateLocalAccessChainConvertPass())
        .RegisterPass(spvtools::CreateAggressiveDCEPass());
  });
  return run_passes(spare_busy_variables(whole), [](spvtools::Optimizer& optimizer) {
    optimizer.RegisterPass(spvtools::CreateSSARewritePass())
        .RegisterPass(spvtools::CreateAggressiveDCEPass());
  });
}

}  // namespace cc
