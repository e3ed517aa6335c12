#include "harness/inspect/targets.hpp"

#include <fmt/format.h>

#include <array>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {

std::span<const CompilerTarget> compiler_targets() {
  // clang-format off
  static constexpr auto targets = std::to_array<CompilerTarget>({
      {"gfx803",  "polaris10",         "gfx803",      "Radeon RX 470 to 590"},
      {"gfx900",  "vega10",            "gfx900",      "Radeon RX Vega"},
      {"gfx902",  "raven",             "gfx902",      "Ryzen 2000 and 3000 APUs"},
      {"gfx906",  "vega20",            "gfx906",      "Radeon VII"},
      {"gfx90c",  "renoir",            "gfx90c",      "Ryzen 4000 and 5000 APUs"},
      {"gfx1010", "navi10",            "gfx1010",     "Radeon RX 5600 and 5700"},
      {"gfx1030", "navi21",            "gfx1030",     "Radeon RX 6800 and 6900"},
      {"gfx1033", "vangogh",           "gfx1033",     "Steam Deck"},
      {"gfx1035", "rembrandt",         "gfx1035",     "Radeon 660M and 680M"},
      {"gfx1036", "raphael_mendocino", "gfx1036",     "Ryzen 7000's own graphics"},
      {"gfx1100", "navi31",            "gfx1100",     "Radeon RX 7900"},
      {"gfx1102", "navi33",            "gfx1102",     "Radeon RX 7600"},
      {"gfx1103", "phoenix",           "gfx1103",     "Radeon 760M and 780M"},
      {"gfx1150", "strix1",            "gfx1150",     "Radeon 880M and 890M"},
      {"gfx1201", "gfx1201",           "gfx1201",     "Radeon RX 9070"},
      {"gen9",    "skl",               "intel_9.0",   "Intel HD and UHD 500 and 600 (OpenCL alone)"},
      {"gen11",   "icllp",             "intel_11.0",  "Intel Iris Plus (OpenCL alone)"},
      {"xe-lp",   "tgllp",             "intel_12.0",  "Intel Iris Xe and UHD 700 (OpenCL alone)"},
      {"xe-hpg",  "acm-g10",           "intel_12.55", "Intel Arc A750 and A770 (OpenCL alone)"},
  });
  // clang-format on
  return targets;
}

const CompilerTarget& find_target(const std::string& name) {
  std::vector<std::string> names;
  for (const CompilerTarget& target : compiler_targets()) {
    if (lower_case(name) == target.name || lower_case(name) == target.chip) return target;
    names.emplace_back(target.name);
  }
  throw InputError("there is no target '{}'; there are {}. --target=list says what each is", name,
                   fmt::join(names, ", "));
}

std::vector<std::string> launcher_for(const CompilerTarget& target) {
  const Path folder = environment("COMPARE_TARGETS")
                          .value_or((user_folder(UserFolder::data) / "targets").generic_string());
  const std::string run =
      (absolute(folder) / (target.is_amd() ? "amd" : "intel") / "run").generic_string();
  if (!is_file(run))
    throw Error(fmt::runtime(for_this_system(
                    {.posix = "{} needs compilers that are not in {}; scripts/targets fetches them "
                              "(once installed, it is compute-compare-targets)",
                     .windows = "--target={} needs compilers that run only on Linux; without "
                                "--target, inspect asks this machine's own drivers"})),
                target.name, folder.generic_string());
  if (!target.is_amd()) return {run};
  return {"env", fmt::format("AMDGPU_GPU_ID={}", target.chip), "RUSTICL_ENABLE=radeonsi", run};
}

}  // namespace cc
