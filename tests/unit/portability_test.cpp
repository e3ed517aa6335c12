// Each warning, on the line that earns it, and a near miss that earns none.

#include "harness/commands/port/portability.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/unit/scratch.hpp"

namespace cc::portability_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The declarations are on line 3 and the body on line 4. Gives "rule file:line".
std::vector<std::string> hazards(const std::string& declarations, const std::string& body,
                                 int group = 64, const std::string& keys = "groups = 1") {
  const Scratch scratch;
  const std::string source = fmt::format(
      "#version 450\nlayout(local_size_x = {}) in; layout(std430, binding = 0) buffer Out {{ uint "
      "o[64]; }};\n{}\nvoid main() {{ uint i = gl_LocalInvocationID.x; {} }}",
      group, declarations, body);
  scratch.write("s.comp", source);
  scratch.write("port.comp",
                "#version 450\nlayout(std140, binding = 0) buffer Out { uint o[16]; };\nvoid "
                "main() { o[0] = 1u; }");
  const Workload workload =
      open_workload(scratch.write("w.toml", "[[pass]]\nshader = 's.comp'\n" + keys));
  std::vector<std::string> found;
  for (const Diagnostic& hazard : find_hazards(job_of(workload)))
    found.push_back(hazard.kind + " " + Path(hazard.location.text()).filename().string());
  return found;
}

TEST(Portability, PushConstantsIndexedPerInvocation) {
  const std::string block = "layout(push_constant) uniform P { uint list[8]; uvec4 v; uint k; };";
  EXPECT_THAT(hazards(block, "o[i] = list[i % 8u];"), ElementsAre("push-index s.comp:4"));
  EXPECT_THAT(hazards(block, "o[i] = v[i % 4u];"), ElementsAre("push-index s.comp:4"));
  EXPECT_THAT(hazards(block, "uint j = 0u; if (i > 3u) j = 1u; o[i] = list[j];"),
              ElementsAre("push-index s.comp:4"));
  EXPECT_THAT(hazards(block, "for (uint j = 0u; j < k; ++j) o[i] += list[j];"), IsEmpty());
  EXPECT_THAT(hazards(block, "o[i] = list[gl_WorkGroupID.x] + v[k];"), IsEmpty());
  EXPECT_THAT(
      hazards("layout(std140, binding = 1) uniform U { uint list[8]; };", "o[i] = list[i % 8u];"),
      IsEmpty());
}

TEST(Portability, LayoutsThatTheDriverChooses) {
  const std::string block = "layout(binding = 1) buffer B { uint b[4]; };";
  EXPECT_THAT(hazards(block, "o[i] = b[1];"), ElementsAre("layout s.comp:3"));
  EXPECT_THAT(hazards("layout(std430) buffer; " + block, "o[i] = b[1];"), IsEmpty());
}

TEST(Portability, APortWithAnotherLayout) {
  EXPECT_THAT(hazards("", "o[i] = i;", 64, "groups = 1\nvulkan = 'port.comp'"),
              ElementsAre("layout port.comp:2"));
  EXPECT_THAT(hazards("", "o[i] = i;", 64, "groups = 1\nvulkan = 's.comp'"), IsEmpty());
}

TEST(Portability, InitialisersThatVulkanLoses) {
  EXPECT_THAT(hazards("uniform uint k = 2u;", "o[i] = k;"), ElementsAre("initialiser s.comp:3"));
  EXPECT_THAT(hazards("const uint k = 2u; uniform uint m;", "o[i] = k + m;"), IsEmpty());
}

TEST(Portability, BindingsThatCollide) {
  const std::string body = "o[i] = imageLoad(im, 0).x;";
  EXPECT_THAT(hazards("layout(r32ui, binding = 0) uniform uimage1D im;", body, 64,
                      "groups = 1\n[images.im]\nsize = 4"),
              ElementsAre(testing::StartsWith("binding s.comp:")));
  EXPECT_THAT(hazards("layout(r32ui, binding = 1) uniform uimage1D im;", body, 64,
                      "groups = 1\n[images.im]\nsize = 4"),
              IsEmpty());
}

TEST(Portability, SizesOverTheGuaranteedLimits) {
  EXPECT_THAT(hazards("", "o[i] = i;", 129), ElementsAre("limit s.comp:2"));
  EXPECT_THAT(hazards("", "o[i] = i;", 128), IsEmpty());
  EXPECT_THAT(hazards("shared uint s[4097];", "o[i] = s[i];"), ElementsAre("limit s.comp:3"));
  EXPECT_THAT(hazards("shared uint s[4096];", "o[i] = s[i];"), IsEmpty());
  EXPECT_THAT(hazards("", "o[i] = i;", 64, "groups = 65536"), ElementsAre("limit w.toml:1"));
  EXPECT_THAT(hazards("", "o[i] = i;", 64, "groups = 65535"), IsEmpty());
}

TEST(Portability, BarriersThatSomeInvocationsMiss) {
  EXPECT_THAT(hazards("", "if (i < 4u) barrier();"), ElementsAre("barrier s.comp:4"));
  EXPECT_THAT(hazards("", "if (i > 9u) return; barrier();"), ElementsAre("barrier s.comp:4"));
  EXPECT_THAT(hazards("void wait() { barrier(); }", "for (uint j = 0u; j < i; ++j) wait();"),
              ElementsAre("barrier s.comp:3"));
  EXPECT_THAT(hazards("", "if (i < 4u) o[i] = 1u; barrier();"), IsEmpty());
  EXPECT_THAT(hazards("", "if (gl_WorkGroupID.x > 9u) return; barrier();"), IsEmpty());
}

TEST(Portability, AMemoryBarrierAlone) {
  const std::string tile = "shared uint s[64];";
  EXPECT_THAT(hazards(tile, "s[i] = i; memoryBarrierShared(); o[i] = s[0];"),
              ElementsAre("barrier s.comp:4"));
  EXPECT_THAT(hazards(tile, "s[i] = i; memoryBarrierShared(); barrier(); o[i] = s[0];"), IsEmpty());
}

}  // namespace
}  // namespace cc::portability_test
