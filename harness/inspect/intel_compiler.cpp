#include "harness/inspect/intel_compiler.hpp"

#include <regex>

#include "backends/opencl/api.hpp"
#include "compiler/translate/translate.hpp"
#include "support/error.hpp"
#include "support/os/captured_errors.hpp"
#include "support/os/running_program.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The compiler cannot be asked. These are what Intel's runtime lists.
Target opencl_target_of(const CompilerTarget& target) {
  std::set<std::string> extensions = {"cl_khr_fp16",
                                      "cl_khr_3d_image_writes",
                                      "cl_khr_int64_base_atomics",
                                      "cl_khr_int64_extended_atomics",
                                      "cl_khr_subgroups",
                                      "cl_khr_subgroup_ballot",
                                      "cl_khr_subgroup_clustered_reduce",
                                      "cl_khr_subgroup_non_uniform_arithmetic",
                                      "cl_khr_subgroup_non_uniform_vote",
                                      "cl_khr_subgroup_shuffle",
                                      "cl_khr_subgroup_shuffle_relative"};
  if (std::string_view(target.name) == "gen9") extensions.insert("cl_khr_fp64");
  return {.extensions = extensions};
}

class OfflineProgram final : public Program {
public:
  OfflineProgram(const CompilerTarget& target, Seconds timeout, const ProgramSpec& spec)
      : target_(&target), timeout_(timeout) {
    if (spec.native) throw Unsupported("Intel's targets take only translated shaders");
    info_ = {
        .interface = spec.shader->interface, .route = Route::translated, .settings = spec.settings};
    Target opencl_target = opencl_target_of(target);
    opencl_target.subgroup_size = subgroup_size(spec.settings);
    if (const std::uint32_t size = opencl_target.subgroup_size.value_or(8); size < 8 || size > 32)
      throw Unsupported("the device's subgroup size must be 8 to 32");
    const Translation translation = translate_to_opencl(
        *spec.shader, optimise(spec.shader->spirv, spec.settings.get<SpirvOpt>()), spec.bound,
        opencl_target);
    const Path& folder = folder_.path();
    write_file(folder / "kernel.cl", translation.source);
    run({"compile", "-file", (folder / "kernel.cl").generic_string(), "-options",
         translation.options + " -w", "--format", "zebin", "-out_dir", folder.generic_string(),
         "-output", "binary", "-output_no_suffix"});
    const std::string inside = (folder / "").generic_string();
    run({"disasm", "-file", inside + "binary", "-dump", inside});
    run({"disasm", "-file", inside + "binary", "-dump", inside, "-skip-asm-translation"});
    const Path code = folder / fmt::format(".text.{}", translated_kernel_name);
    info_.assembly = read_file(code.generic_string() + ".asm");
    info_.statistics["Code size"] = static_cast<double>(file_size(code));
    read_description(read_file(folder / ".ze_info"));
  }

private:
  void run(const std::vector<std::string>& arguments) const {
    std::vector<std::string> command = launcher_for(*target_);
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"-device", target_->chip});
    const Path log = folder_.path() / arguments.front();
    const CapturedErrors errors;
    RunningProgram compiler(command, {.output = log});
    for (const Stopwatch stopwatch; stopwatch.elapsed() < timeout_;) {
      const auto ending = compiler.wait(std::chrono::milliseconds(10));
      if (ending && ending->is_clean()) return;
      if (ending)
        throw Error("Intel's compiler {}: {:.600}", ending->text(), read_file(log) + errors.text());
    }
    throw Error("Intel's compiler was stopped after the {} s that --timeout allows",
                timeout_.count());
  }

  /// It is YAML, in which the keys that matter here stand once, and each `size` after its `usage`.
  void read_description(const std::string& text) {
    static const std::regex entry(R"([ -]*(\w+): +(\w+))");
    std::map<std::string, double>& figures =
        info_.statistics = {{"Code size", info_.statistics.at("Code size")},
                            {"slm_size", 0},
                            {"Scratch", 0},
                            {"Spilled registers", 0}};
    std::string usage;
    for (const std::string& line : split(text, '\n')) {
      std::smatch found;
      if (!std::regex_match(line, found, entry)) continue;
      const std::string key = found[1];
      if (key == "usage") usage = found[2];
      if (key == "grf_count" || key == "simd_size" || key == "slm_size")
        figures[key] = std::stod(found[2]);
      if (key != "size" || usage.empty()) continue;
      figures["Scratch"] += std::stod(found[2]);
      // Where spills and private arrays have one space, the spills cannot be told.
      if (usage == "single_space") figures.erase("Spilled registers");
      if (usage == "spill_fill_space") figures["Spilled registers"] = std::stod(found[2]) / 32;
      usage.clear();
    }
  }

  const CompilerTarget* target_;
  Seconds timeout_;
  TemporaryFolder folder_;
};

class OfflineDevice final : public Device {
public:
  OfflineDevice(const CompilerTarget& target, Seconds timeout)
      : target_(&target), timeout_(timeout) {
    const std::uint32_t largest = std::string_view(target.name) == "xe-hpg" ? 1024 : 256;
    traits_.limits = {.groups = {0x7FFFFFFF, 65535, 65535},
                      .local_size = {largest, largest, largest},
                      .invocations = largest,
                      .shared_bytes = 65536,
                      .uniform_bytes = SIZE_MAX};
  }

  /// As `emit` has them, since only a driver could say which images it has.
  std::string why_a_buffer(const ImageSpec& /*spec*/,
                           const std::set<ImageDemand>& /*demands*/) const override {
    return "an offline compiler does not say which images a device has";
  }
  std::unique_ptr<Program> create_program(const ProgramSpec& spec) override {
    return std::make_unique<OfflineProgram>(*target_, timeout_, spec);
  }
  std::unique_ptr<Storage> create_buffer(const BufferSpec& /*spec*/) override { refuse(); }
  std::unique_ptr<Storage> create_image(const ImageSpec& /*spec*/) override { refuse(); }
  std::unique_ptr<Sequence> record(const Plan& /*plan*/) override { refuse(); }

private:
  [[noreturn]] static void refuse() { throw Unsupported("a target compiles, and runs nothing"); }

  const CompilerTarget* target_;
  Seconds timeout_;
};

}  // namespace

Backend intel_compiler(const CompilerTarget& target, Seconds timeout) {
  return {.api = opencl_api(),
          .enumerate =
              [&target](const DeviceOptions&) {
                return std::vector<DeviceInfo>{{.api = opencl_api().name,
                                                .name = target.products,
                                                .driver = "Intel's ocloc",
                                                .vendor_id = vendor::intel,
                                                .architecture = target.architecture}};
              },
          .open =
              [&target, timeout](const DeviceInfo&, const DeviceOptions&) {
                return std::make_unique<OfflineDevice>(target, timeout);
              }};
}

}  // namespace cc
