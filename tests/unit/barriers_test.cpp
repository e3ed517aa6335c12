// CPU drivers hide a missing barrier, so the plan itself is checked.

#include <gmock/gmock.h>

#include <deque>

#include "backends/backend.hpp"
#include "tests/unit/scratch.hpp"

namespace cc::barriers_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Place final : Storage {
  void write(ByteView /*contents*/) override {}
  void read(ByteSpan /*contents*/) override {}
};

struct Reflected final : Program {
  explicit Reflected(const Path& file) {
    info_.interface = compile_shader({.files = {file}}).interface;
  }
};

/// `a`, `uniform_a` and `counter_a` are one buffer, and `image` and `sampled` one image.
class Planner : public testing::Test {
protected:
  /// The barrier before each statement's dispatch. "indirect" takes its groups from `a`, and
  /// "copy" copies `a` to `b`.
  std::vector<Barrier> plan(const std::vector<std::string>& statements,
                            Barriers mode = Barriers::minimal) {
    Plan plan;
    for (const std::string& statement : statements) {
      const Program& program = programs_.emplace_back(scratch_.write("s.comp", R"(#version 430
          layout(local_size_x = 1) in;
          layout(std430) buffer A { uint a; };
          layout(std430) buffer B { uint b; };
          layout(std430) buffer C { uint c; };
          layout(std140) uniform A_ { uint uniform_a; };
          layout(binding = 0) uniform atomic_uint counter_a;
          layout(r32ui) uniform uimage1D image;
          uniform usampler1D sampled;
          void main() { uint indirect, copy; )" + statement + "; }"));
      if (statement == "copy") {
        plan.commands.push_back({.work = Copy{.from = &places_['A'], .to = &places_['B']}});
        continue;
      }
      Call& call = plan.calls.emplace_back(Call{.program = &program});
      for (const Binding& binding : program.info().interface.bindings) {
        const char key = binding.kind == Binding::Kind::atomic_counter ? 'A' : binding.name()[0];
        call.arguments.push_back({.storage = &places_[binding.is_image() ? 'I' : key]});
      }
      plan.commands.push_back(
          {.work = Dispatch{.call = plan.calls.size() - 1,
                            .indirect = statement == "indirect" ? &places_['A'] : nullptr}});
    }
    plan_barriers(plan, mode);
    std::vector<Barrier> barriers;
    std::ranges::transform(plan.commands, std::back_inserter(barriers), &Command::before);
    return barriers;
  }

private:
  Scratch scratch_;
  std::deque<Reflected> programs_;
  std::map<char, Place> places_;
};

constexpr const char* store_image = "imageStore(image, 0, uvec4(1))";
constexpr const char* sample_image = "b = texelFetch(sampled, 0, 0).x";

TEST_F(Planner, AnUpdateInPlaceWaitsForItself) {
  EXPECT_THAT(plan({"a += 1u"})[0].visible, ElementsAre(MemoryUse::storage));
}

TEST_F(Planner, TheNextUseDecidesAndNotTheWrite) {
  EXPECT_THAT(plan({"a = 1u", "imageStore(image, 0, uvec4(uniform_a))"})[1].visible,
              testing::Contains(MemoryUse::uniform));
  EXPECT_THAT(plan({"a = 1u", "atomicCounterIncrement(counter_a)"})[1].visible,
              ElementsAre(MemoryUse::atomic_counter));
  EXPECT_THAT(plan({"a = 1u", "indirect"})[1].visible, ElementsAre(MemoryUse::indirect));
  EXPECT_THAT(plan({store_image, "texelFetch(sampled, 0, 0)"})[1].visible,
              ElementsAre(MemoryUse::sampled));
}

TEST_F(Planner, AWriteIsRememberedPastOtherDispatches) {
  EXPECT_THAT(plan({store_image, "c = 1u", sample_image})[2].visible,
              testing::Contains(MemoryUse::sampled));
}

TEST_F(Planner, TheFirstDispatchSeesTheLastIterationsWrites) {
  EXPECT_THAT(plan({sample_image, store_image})[0].visible, testing::Contains(MemoryUse::sampled));
}

TEST_F(Planner, OverwritingGroupCountsWaitsForTheirReader) {
  const auto barriers = plan({"a = 1u", "indirect"});
  EXPECT_TRUE(barriers[0].after_indirect);
  EXPECT_FALSE(barriers[1].after_indirect);
}

TEST_F(Planner, ReadersAreOnlyOrderedAsAnOpenclQueueOrdersThem) {
  const Barrier barrier = plan({"indirect = a", "indirect = a"})[1];
  EXPECT_THAT(barrier.visible, IsEmpty());
  EXPECT_THAT(barrier.ordered, ElementsAre(MemoryUse::storage));
}

TEST_F(Planner, ACopyIsPlannedAmongTheDispatches) {
  const auto barriers = plan({"a = 1u", "copy", "c = b"});
  EXPECT_THAT(barriers[1].visible, ElementsAre(MemoryUse::copy));
  EXPECT_THAT(barriers[2].visible, ElementsAre(MemoryUse::storage));
  EXPECT_TRUE(barriers[2].after_copy);
}

TEST_F(Planner, AllAndNoneIgnoreTheShaders) {
  EXPECT_TRUE(plan({"a += 1u"}, Barriers::all)[0].everything);
  EXPECT_TRUE(plan({"a += 1u"}, Barriers::none)[0].empty());
}

TEST(Barrier, HasItsMeaningInEachApi) {
  const std::vector<std::tuple<MemoryUse, std::string, std::string>> terms = {
      {MemoryUse::storage, "GL_SHADER_STORAGE_BARRIER_BIT", "ShaderRead"},
      {MemoryUse::atomic_counter, "GL_ATOMIC_COUNTER_BARRIER_BIT", "| ShaderWrite"},
      {MemoryUse::uniform, "GL_UNIFORM_BARRIER_BIT", "UniformRead"},
      {MemoryUse::image, "GL_SHADER_IMAGE_ACCESS_BARRIER_BIT", "ShaderRead"},
      {MemoryUse::sampled, "GL_TEXTURE_FETCH_BARRIER_BIT", "ShaderRead"},
      {MemoryUse::indirect, "GL_COMMAND_BARRIER_BIT", "IndirectCommandRead"}};
  const Backend* opengl = find_backend(all_backends(), "opengl");
  const Backend* vulkan = find_backend(all_backends(), "vulkan");
  if (opengl == nullptr || vulkan == nullptr) GTEST_SKIP() << "they are not in this build";
  for (const auto& [use, bit, access] : terms) {
    EXPECT_EQ(opengl->describe({.visible = {use}}), bit);
    EXPECT_THAT(vulkan->describe({.visible = {use}}), HasSubstr(access));
  }
  EXPECT_THAT(vulkan->describe({.visible = {MemoryUse::indirect}}), HasSubstr("DrawIndirect"));
}

}  // namespace
}  // namespace cc::barriers_test
