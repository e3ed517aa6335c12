#include <gmock/gmock.h>

#include "harness/catalog/catalog.hpp"
#include "harness/execute/limits.hpp"
#include "harness/execute/trial.hpp"
#include "harness/inspect/occupancy.hpp"
#include "harness/job/resolve.hpp"
#include "harness/peak/model.hpp"
#include "harness/peak/pairing.hpp"
#include "harness/tune/tuner.hpp"
#include "kernels/built_in.hpp"
#include "support/error.hpp"

namespace cc::peak_test {
namespace {

PhysicalDevice appraise(std::vector<DeviceInfo> infos, const std::vector<DeviceInfo>& monitors = {},
                        const std::string& overrides = "") {
  for (DeviceInfo& info : infos) info.api = info.api.empty() ? "opencl" : info.api;
  PhysicalDevice device = pair_devices(infos, monitors).at(0);
  PeakModel(overrides, "peaks.toml").describe(device);
  return device;
}

/// 0 stands for unknown.
double figure(const PhysicalDevice& device, const char* name) {
  return device.figure(name).value_or(0);
}

TEST(Peak, MatchesPublishedFigures) {
  struct Published {
    const char* name;
    double fp32_tflops, fp64_tflops, gbps;
  };
  const std::vector<Published> cards = {{"NVIDIA H100 80GB HBM3", 66.9, 33.5, 3350},
                                        {"NVIDIA H200", 66.9, 33.5, 4800},
                                        {"NVIDIA A100-SXM4-40GB", 19.5, 9.7, 1555},
                                        {"Tesla V100-SXM2-16GB", 15.7, 7.8, 900},
                                        {"NVIDIA GeForce RTX 2080 Ti", 13.4, 0.42, 616},
                                        {"NVIDIA GeForce RTX 4090", 82.6, 1.29, 1008},
                                        {"NVIDIA GeForce RTX 5090", 104.8, 1.64, 1792},
                                        {"Radeon RX Vega 56", 10.54, 0.66, 409.6},
                                        {"AMD Radeon RX 7900 XTX", 61.4, 0.96, 960},
                                        {"AMD Instinct MI250X", 23.9, 23.9, 1600},
                                        {"AMD Instinct MI300X", 163.4, 81.7, 5300},
                                        {"Intel(R) Arc(TM) A770 Graphics", 19.66, 0, 560},
                                        {"Intel(R) UHD Graphics 630", 0.461, 0.115, 0},
                                        {"Apple M1", 2.617, 0, 68},
                                        {"Apple M2", 3.579, 0, 100}};
  for (const Published& card : cards) {
    SCOPED_TRACE(card.name);
    const PhysicalDevice device = appraise({{.name = card.name}});
    EXPECT_NEAR(figure(device, "fp32") / 1000, card.fp32_tflops, 0.005 * card.fp32_tflops);
    EXPECT_NEAR(figure(device, "fp64") / 1000, card.fp64_tflops, 0.006 * card.fp64_tflops);
    EXPECT_NEAR(figure(device, "memory"), card.gbps, 0.005 * card.gbps);
  }
}

TEST(Peak, MatchesThePublishedFiguresOfTheCardsThatPeopleOwn) {
  const Toml file = parse_toml(read_text(COMPARE_ROOT "/tests/fixtures/published_peaks.toml"), "");
  const PeakModel model;
  ASSERT_GT(file.at("card").children.size(), 70U);
  for (const Toml& card : file.at("card").children) {
    SCOPED_TRACE(card.at("name").text());
    PhysicalDevice device =
        pair_devices({{.api = "vulkan", .name = card.at("name").text()}}, {}).at(0);
    model.describe(device);
    EXPECT_NEAR(figure(device, "fp32") / 1000 / card.at("fp32_tflops").number(), 1, 0.01);
    if (const Toml* gbps = card.find("memory_gbps")) {
      EXPECT_NEAR(figure(device, "memory") / gbps->number(), 1, 0.01);
    }
  }
}

DeviceInfo on_rusticl(const char* name, std::uint32_t units, double mhz) {
  return {.name = name,
          .driver = "rusticl 25.0",
          .vendor_id = vendor::intel,
          .pci_address = "1",
          .units = units,
          .clock_mhz = mhz};
}

TEST(Peak, ConvertsRusticlsSubslicesAndIgnoresItsClocks) {
  const DeviceInfo xe = on_rusticl("Mesa Intel(R) Iris(R) Xe Graphics (TGL GT2)", 6, 400);
  EXPECT_EQ(figure(appraise({xe}), "units"), 96);
  EXPECT_TRUE(appraise({xe}).peak.at("units").unverified);
  EXPECT_EQ(figure(appraise({xe}), "fp32"), 0);
  const PhysicalDevice known =
      appraise({xe}, {{.api = "i915", .pci_address = "1", .units = 96, .clock_mhz = 1300}});
  EXPECT_NEAR(figure(known, "fp32"), 1997, 1);
  EXPECT_FALSE(known.peak.at("fp32").unverified);
  EXPECT_NEAR(
      figure(appraise({on_rusticl("Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", 32, 400)}), "fp32"),
      19661, 1);
  EXPECT_EQ(
      figure(appraise(
                 {{.driver = "rusticl", .is_cpu = true, .units = 16, .clock_mhz = 300}},
                 {{.api = "cpuinfo", .is_cpu = true, .architecture = "x86_19_21+fma", .units = 8}}),
             "fp32"),
      0);
}

TEST(Peak, HalvesGeForcesMatricesAndGivesGtx16None) {
  EXPECT_NEAR(figure(appraise({{.name = "NVIDIA GeForce RTX 4090"}}), "matrix_fp16"), 165200, 100);
  EXPECT_EQ(figure(appraise({{.name = "NVIDIA GeForce GTX 1660 SUPER"}}), "matrix_fp16"), 0);
  const DeviceInfo workstation{
      .name = "NVIDIA RTX A6000", .architecture = "sm_86", .units = 84, .clock_mhz = 1800};
  EXPECT_NEAR(figure(appraise({workstation}), "matrix_fp16"), 154800, 100);
}

TEST(Peak, PrefersThePublishedBoostToAGamingCardsHighestClock) {
  const std::vector<DeviceInfo> nvml = {
      {.api = "nvml", .uuid = "1", .architecture = "sm_89", .clock_mhz = 3105}};
  const PhysicalDevice listed = appraise({{.name = "NVIDIA GeForce RTX 4090", .uuid = "1"}}, nvml);
  EXPECT_NEAR(figure(listed, "fp32"), 82575, 1);
  EXPECT_FALSE(listed.peak.at("fp32").unverified);
  const PhysicalDevice other =
      appraise({{.name = "NVIDIA RTX 5000 Ada Generation", .uuid = "1", .units = 100}}, nvml);
  EXPECT_THAT(other.peak.at("fp32").formula, testing::HasSubstr("3105 MHz"));
  EXPECT_TRUE(other.peak.at("fp32").unverified);
}

TEST(Peak, TakesALaptopsPublishedBoostAndDoubtsIt) {
  for (const auto& [name, tflops] : {std::pair{"NVIDIA GeForce RTX 4080 Laptop GPU", 33.85},
                                     {"NVIDIA GeForce RTX 3060 Laptop GPU", 10.9}}) {
    const PhysicalDevice laptop =
        appraise({{.name = name, .uuid = "1"}}, {{.api = "nvml", .uuid = "1", .clock_mhz = 3105}});
    EXPECT_NEAR(figure(laptop, "fp32") / 1000, tflops, 0.05);
    EXPECT_TRUE(laptop.peak.at("fp32").unverified);
    EXPECT_GT(figure(laptop, "cache"), 0);
  }
}

TEST(Peak, KnowsTheNewestDataCentreCards) {
  EXPECT_NEAR(figure(appraise({{.name = "AMD Instinct MI355X"}}), "fp32"), 157286, 1);
  EXPECT_NEAR(figure(appraise({{.name = "NVIDIA GB10"}}), "fp32"), 29712, 1);
  EXPECT_EQ(figure(appraise({{.name = "NVIDIA B200"}}), "cache"), 126);
  EXPECT_EQ(figure(appraise({{.name = "NVIDIA L40S"}}), "cache"), 96);
}

TEST(Peak, TellsAmdsProductsApartByPciIdWhateverTheirNames) {
  const auto with_id = [](const char* id, std::uint32_t units) {
    return appraise({{.name = "AMD Radeon Graphics (RADV GFX1201)", .pci_address = "1"}},
                    {{.api = "amdgpu",
                      .product_id = id,
                      .pci_address = "1",
                      .units = units,
                      .clock_mhz = 2460}});
  };
  EXPECT_NEAR(figure(with_id("7550:C0", 64), "fp32"), 48660, 1);
  EXPECT_NEAR(figure(with_id("7550:C3", 56), "fp32"), 36127, 1);
}

TEST(Peak, FindsAWindowsCardByThePciIdThatDxgiGives) {
  const auto adapter = [](std::uint32_t maker, const char* name, const char* id) {
    return appraise(
        {{.name = name, .vendor_id = maker, .luid = "01", .units = 96, .clock_mhz = 1300}},
        {{.api = "dxgi", .vendor_id = maker, .product_id = id, .luid = "01"}});
  };
  const PhysicalDevice amd = adapter(vendor::amd, "AMD Radeon(TM) Graphics", "744C:C8");
  EXPECT_NEAR(figure(amd, "fp32"), 61400, 100);
  EXPECT_EQ(figure(amd, "memory"), 960);
  const PhysicalDevice intel = adapter(vendor::intel, "Intel(R) Graphics", "9A49:01");
  EXPECT_EQ(intel.architecture, "Intel Xe-LP");
  EXPECT_NEAR(figure(intel, "fp32"), 96 * 8 * 2 * 1.3, 1);
  EXPECT_EQ(figure(adapter(vendor::intel, "Intel(R) Graphics", "744C:C8"), "memory"), 0);
}

TEST(Peak, IgnoresThePlaceholdersOfMicrosoftsOpencl) {
  const PhysicalDevice device = appraise({{.name = "NVIDIA GeForce RTX 4090",
                                           .driver = "OpenCLOn12 1.1",
                                           .units = 1,
                                           .clock_mhz = 12}});
  EXPECT_EQ(figure(device, "units"), 128);
}

TEST(Pairing, TellsTwoEqualCardsApartByTheirLuids) {
  const auto info = [](const char* api, const char* luid, const char* driver = "maker") {
    return DeviceInfo{
        .api = api, .name = "Radeon", .driver = driver, .vendor_id = vendor::amd, .luid = luid};
  };
  const auto devices =
      pair_devices({info("vulkan", "01"), info("vulkan", "02"), info("opengl", "02"),
                    info("opencl", "", "OpenCLOn12 1.1"), info("opencl", "02")},
                   {});
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[0].apis.size(), 1U);
  ASSERT_EQ(devices[1].apis.size(), 3U);
  EXPECT_EQ(devices[1].paired_by, "LUID");
  EXPECT_EQ(devices[1].info_for("opencl")->driver, "maker");
  EXPECT_EQ(pair_devices({info("vulkan", "01"), info("opengl", "02")}, {}).size(), 2U);
}

TEST(Peak, TakesThePublishedBandwidthWhereTheDriversClockIsOfAnotherKind) {
  const PhysicalDevice misread =
      appraise({{.name = "AMD Instinct MI300X", .pci_address = "1"}},
               {{.api = "amdgpu", .pci_address = "1", .bus_bits = 8192, .memory_mhz = 1300}});
  EXPECT_EQ(figure(misread, "memory"), 5300);
}

TEST(Peak, GivesNoCardAnothersFigures) {
  EXPECT_EQ(figure(appraise({{.name = "Intel(R) Arc(tm) A770M Graphics (DG2)"}}), "memory"), 512);
  for (const char* name :
       {"NVIDIA GeForce RTX 3080 Laptop GPU", "AMD Radeon RX 6800M (RADV NAVI22)"})
    EXPECT_EQ(figure(appraise({{.name = name}}), "memory"), 0) << name;
  EXPECT_TRUE(
      appraise({{.name = "NVIDIA GeForce RTX 4090", .units = 114}}).peak.at("memory").unverified);
}

TEST(Peak, KnowsArchitecturesByMesasNamesForChips) {
  for (const auto& [name, code] :
       {std::pair{"Intel(R) Arc(tm) Graphics (MTL)", "intel_12.70"},
        {"Mesa Intel(R) Graphics (LNL)", "intel_20.4"},
        {"Intel(R) Graphics (BMG G21)", "intel_20.1"},
        {"AMD Radeon Graphics (radeonsi, gfx1103_r1, LLVM 17)", "gfx1103"},
        {"AMD Radeon Graphics (RADV GFX1150)", "gfx1150"},
        {"AMD Radeon Graphics (RADV YELLOW_CARP)", "gfx1035"}})
    EXPECT_EQ(appraise({{.name = name}}).architecture_code, code);
}

TEST(Peak, FindsUnitsByNameWhereNoDriverCountsThem) {
  EXPECT_EQ(figure(appraise({{.name = "Intel(R) Arc(tm) B580 Graphics (BMG G21)"}}), "units"), 160);
  EXPECT_EQ(figure(appraise({{.name = "D3D12 (NVIDIA GeForce RTX 3070)"}}), "units"), 46);
  EXPECT_EQ(figure(appraise({{.name = "Microsoft Direct3D12 (Intel(R) Arc(TM) A750 Graphics)"}}),
                   "units"),
            448);
}

TEST(Peak, SaysWhatItAssumes) {
  using testing::HasSubstr;
  EXPECT_THAT(appraise({{.name = "New"}}).assumptions,
              testing::ElementsAre(HasSubstr("8 units"), HasSubstr("2 MiB")));
  EXPECT_THAT(appraise({{.name = "NVIDIA H200"}}).assumptions, testing::IsEmpty());
}

Job job_on(const Workload& workload, const PhysicalDevice& device, ShaderCache& shaders) {
  return resolve(workload, params_at(workload, {}, scale_for(workload, device)), shaders);
}

TEST(Sizes, OneGroupIsHeldAgainstTheUnitsThatItCanSpan) {
  ShaderCache shaders;
  const Workload workload = open_workload("fma_one_unit", shaders, {}, built_in_workloads());
  for (const auto& [name, units] : {std::pair{"NVIDIA H200", 1},
                                    {"Radeon RX Vega 56", 1},
                                    {"AMD Radeon RX 6800", 2},
                                    {"Intel(R) UHD Graphics 630", 8},
                                    {"Intel(R) Arc(TM) A770 Graphics", 16}})
    EXPECT_EQ(job_on(workload, appraise({{.name = name}}), shaders).work.units, units) << name;
}

TEST(Sizes, NbodyStaysFarFromTheWatchdog) {
  ShaderCache shaders;
  const Workload workload = open_workload("nbody", shaders, {}, built_in_workloads());
  for (const char* name : {"Intel(R) Arc(TM) A770 Graphics", "Intel(R) UHD Graphics 630",
                           "AMD Custom GPU 0405", "NVIDIA H200"}) {
    const PhysicalDevice device = appraise({{.name = name}});
    const double seconds =
        job_on(workload, device, shaders).work.flops.value_or(0) / figure(device, "fp32") / 1e9;
    EXPECT_THAT(seconds, testing::AllOf(testing::Gt(0.02), testing::Lt(0.11))) << name;
  }
  EXPECT_EQ(job_on(workload, appraise({{.name = "NVIDIA H200"}}), shaders).params.at("n"), 540672);
}

TEST(Sizes, TiledKernelsHaveATileForTheLeastSharedMemory) {
  ShaderCache shaders;
  for (const char* name : {"sgemm", "transpose"}) {
    const Workload workload = open_workload(name, shaders, {}, built_in_workloads());
    const Params taken = first_supported(workload.tune, [&](const Params& values) {
      const Job job = resolve(workload, params_at(workload, {}, {}, values), shaders);
      require_within({.invocations = 256, .shared_bytes = 16384},
                     job.kernels.front().main.shader->interface);
    });
    EXPECT_LE(taken.size(), 1U) << name;
  }
}

TEST(Occupancy, AGraphicsApiHasLessSharedMemoryOnHopper) {
  const auto resident = [](const char* api, double kib) {
    const CodeFigures code = code_figures({{"Registers", 32}, {"Local memory", kib * 1024}}, api);
    return occupancy_of("sm_90", code, 32).value_or(Occupancy{}).workgroups;
  };
  EXPECT_EQ(resident("vulkan", 24), 2);
  EXPECT_EQ(resident("opengl", 7), 6);
  EXPECT_EQ(resident("opencl", 24), 9);
}

TEST(Peak, CountsSpecialFunctionsAndTexelsOnceEach) {
  const PhysicalDevice hopper = appraise({{.name = "NVIDIA H200"}});
  EXPECT_NEAR(figure(hopper, "special"), 132 * 16 * 1.98, 0.01);
  EXPECT_NEAR(figure(hopper, "texels"), 132 * 4 * 1.98, 0.01);
  EXPECT_TRUE(appraise({{.name = "AMD Radeon RX 6800"}}).peak.at("texels").unverified);
}

TEST(Occupancy, NamesWhatLimitsItOnNvidia) {
  const auto on_hopper = [](double registers, double shared, std::size_t group) {
    const Occupancy found =
        occupancy_of("sm_90", {.registers = registers, .shared_bytes = shared}, group)
            .value_or(Occupancy{});
    return std::pair(found.share, name_of(found.limit));
  };
  using testing::Pair;
  EXPECT_THAT(on_hopper(32, 0, 256), Pair(1, "nothing"));
  EXPECT_THAT(on_hopper(33, 0, 256), Pair(0.75, "registers"));
  EXPECT_THAT(on_hopper(32, 49152, 128), Pair(0.25, "shared memory"));
  EXPECT_THAT(on_hopper(32, 0, 32), Pair(0.5, "group size"));
  EXPECT_FALSE(occupancy_of("sm_90", {}, 32));
  EXPECT_FALSE(occupancy_of("", {.registers = 8, .subgroup_size = 32}, 32));
}

TEST(Peak, ComesFromNvmlForACardThatIsNotListed) {
  const PhysicalDevice device = appraise(
      {{.name = "New", .uuid = "1", .architecture = "sm_90", .units = 132, .clock_mhz = 1500}},
      {{.api = "nvml", .uuid = "1", .clock_mhz = 1980, .bus_bits = 5120, .memory_mhz = 2619}});
  EXPECT_NEAR(figure(device, "fp32"), 66908, 1);
  EXPECT_NEAR(figure(device, "memory"), 3352, 1);
  EXPECT_EQ(device.peak.at("fp32").formula, "132 units x 128 lanes x 2 x 1980 MHz");
}

TEST(Peak, DoublesComputeUnitsOnlyWhereAmdCountsPairs) {
  DeviceInfo info{.name = "gfx1101",
                  .driver = "3581.0 (HSA1.1,LC)",
                  .vendor_id = vendor::amd,
                  .architecture = "gfx1101",
                  .units = 30};
  EXPECT_EQ(figure(appraise({info}), "units"), 60);
  info = {.name = "AMD Radeon RX 7900 XTX (radeonsi, navi31)",
          .driver = "rusticl",
          .vendor_id = vendor::amd,
          .units = 96};
  EXPECT_EQ(figure(appraise({info}), "units"), 96);
}

TEST(Peak, DistrustsDriversClocks) {
  DeviceInfo info{.name = "Apple M4", .vendor_id = vendor::apple, .units = 10, .clock_mhz = 1000};
  EXPECT_EQ(figure(appraise({info}), "fp32"), 0);
  info = {.name = "Radeon Pro W6900X", .architecture = "gfx1030", .units = 80, .clock_mhz = 0};
  EXPECT_EQ(figure(appraise({info}), "fp32"), 0);
  info.clock_mhz = 2015;
  EXPECT_TRUE(appraise({info}).peak.at("fp32").unverified);
  EXPECT_NEAR(figure(appraise({{.name = "RX 7900 XTX", .clock_mhz = 2304}}), "fp32"), 61440, 1);
}

TEST(Peak, CountsACpusCoresAndNotItsThreads) {
  const PhysicalDevice device =
      appraise({{.is_cpu = true, .units = 16, .clock_mhz = 3000}},
               {{.api = "cpuinfo", .is_cpu = true, .architecture = "x86_19_21+fma", .units = 8}});
  EXPECT_EQ(figure(device, "fp32"), 8 * 16 * 2 * 3);
}

TEST(Peak, KnowsMaliByName) {
  EXPECT_EQ(figure(appraise({{.name = "Mali-G710", .units = 10, .clock_mhz = 850}}), "fp32"), 1088);
}

TEST(Peak, YieldsToTheUser) {
  const std::string card = "[[card]]\nmatch = 'RTX 4090'\n";
  const std::vector<DeviceInfo> infos = {{.name = "NVIDIA GeForce RTX 4090"}};
  EXPECT_NEAR(figure(appraise(infos, {}, card + "clock_mhz = 1000"), "fp32"), 32768, 1);
  EXPECT_THROW(appraise(infos, {}, card + "clock = 1000"), InputError);
  EXPECT_THROW(appraise(infos, {}, card + "units = 0"), InputError);
}

std::vector<std::string> pairings(const std::vector<DeviceInfo>& infos,
                                  const PairingChoices& choices = {}) {
  std::vector<std::string> found;
  for (const PhysicalDevice& device : pair_devices(infos, {}, choices)) {
    std::string& text = found.emplace_back(device.id + " " + device.paired_by + ":");
    for (const DeviceInfo& info : device.apis) text += " " + info.api + std::to_string(info.index);
  }
  return found;
}

TEST(Pairing, TellsTwinsApartByUuid) {
  EXPECT_THAT(pairings({{.api = "vk", .index = 0, .name = "X", .uuid = "a"},
                        {.api = "vk", .index = 1, .name = "X", .uuid = "b"},
                        {.api = "cl", .index = 0, .name = "X", .uuid = "b"},
                        {.api = "cl", .index = 1, .name = "X", .uuid = "a"}}),
              testing::ElementsAre("gpu0 UUID: vk0 cl1", "gpu1 UUID: vk1 cl0"));
}

TEST(Pairing, FallsBackOnTheAddressAndThenTheName) {
  EXPECT_THAT(pairings({{.api = "vk", .name = "A", .uuid = "a", .pci_address = "1"},
                        {.api = "cl", .name = "B", .uuid = "b", .pci_address = "1"}}),
              testing::ElementsAre("gpu0 PCI address: vk0 cl0"));
  EXPECT_THAT(pairings({{.api = "vk", .name = "Intel(R) HD 530 (SKL GT2)"},
                        {.api = "gl", .name = "Mesa Intel(R) HD 530"}}),
              testing::ElementsAre("gpu0 name: vk0 gl0"));
}

TEST(Pairing, DoesNotGuessBetweenTwins) {
  EXPECT_EQ(pairings({{.api = "vk", .name = "X"},
                      {.api = "vk", .index = 1, .name = "X"},
                      {.api = "cl", .name = "X"}})
                .size(),
            3U);
}

const std::vector<DeviceInfo> two_of_each = {
    {.api = "vk", .name = "X (RADV)", .driver = "radv Mesa", .uuid = "a", .pci_address = "1"},
    {.api = "vk",
     .index = 1,
     .name = "X",
     .driver = "AMD open-source",
     .uuid = "b",
     .pci_address = "1"},
    {.api = "gl", .name = "X (radeonsi)", .driver = "Mesa", .uuid = "a"},
    {.api = "cl", .name = "X", .driver = "rusticl", .pci_address = "1"},
    {.api = "cl", .index = 1, .name = "X", .driver = "AMD Accelerated", .pci_address = "1"}};

TEST(Pairing, MakesOneDeviceOfACardWithTwoDriversForAnApi) {
  EXPECT_THAT(pairings(two_of_each), testing::ElementsAre("gpu0 PCI address: vk0 gl0 cl1"));
  EXPECT_THAT(pairings(two_of_each, {.drivers = {"OPEN-SOURCE", "rusticl"}}),
              testing::ElementsAre("gpu0 PCI address: vk1 gl0 cl0"));
  EXPECT_THROW(pairings(two_of_each, {.drivers = {"nouveau"}}), InputError);
}

TEST(Pairing, KeepsOneDriversPartsOfACardApart) {
  EXPECT_EQ(pairings({{.api = "cl", .uuid = "a", .pci_address = "1"},
                      {.api = "cl", .index = 1, .uuid = "b", .pci_address = "1"}})
                .size(),
            2U);
}

TEST(Pairing, TakesTheUsersWordUnlessItCannotBeTrue) {
  const std::vector<DeviceInfo> twins = {{.api = "vk", .name = "X", .pci_address = "1"},
                                         {.api = "vk", .index = 1, .name = "X", .pci_address = "2"},
                                         {.api = "cl", .name = "X"}};
  EXPECT_THAT(pairings(twins, {.pairs = {{"gpu1", "gpu2"}}}),
              testing::ElementsAre("gpu0 : vk0", "gpu1 --pair: vk1 cl0"));
  EXPECT_THROW(pairings(twins, {.pairs = {{"gpu0", "gpu1"}}}), InputError);
  EXPECT_THROW(pairings(twins, {.pairs = {{"gpu0", "gpu3"}}}), InputError);
}

TEST(Pairing, MakesCpuDriversOneDeviceAfterTheGpus) {
  EXPECT_THAT(pairings({{.api = "vk", .name = "llvmpipe", .is_cpu = true},
                        {.api = "cl", .name = "pthread", .is_cpu = true},
                        {.api = "gl", .name = "X"}}),
              testing::ElementsAre("gpu0 : gl0", "cpu host CPU: vk0 cl0"));
}

}  // namespace
}  // namespace cc::peak_test
