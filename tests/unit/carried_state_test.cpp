#include "harness/job/carried_state.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"
#include "tests/unit/scratch.hpp"

namespace cc::carried_state_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// One pass for each body. `keys` go to the last.
CarriedState carried(const std::vector<std::string>& bodies,
                     const std::string& keys = "groups = 1") {
  const Scratch scratch;
  std::string text;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const std::string name = std::to_string(i) + ".comp";
    scratch.write(name, R"(#version 430
        layout(local_size_x = 1) in;
        layout(std430) buffer A { uint a[4]; };
        layout(std430) buffer B { uint b[4]; };
        layout(std430) buffer C { uint c[4]; };
        shared uint s;
        uint twice(uint x) { return 2u * x; }
        void main() { )" + bodies[i] +
                            " }");
    text += "[[pass]]\nshader = '" + name + "'\n" + (i + 1 == bodies.size() ? keys : "groups = 1") +
            "\n";
  }
  const Workload workload = open_workload(scratch.write("w.toml", text));
  return find_carried_state(job_of(workload));
}

TEST(CarriedState, ArithmeticOnItAloneIsSteady) {
  EXPECT_TRUE(carried({"a[0] = 3u * a[0] + b[0]; if (b[1] > 0u) c[0] += a[0];"}).empty());
}

TEST(CarriedState, ABranchALoopOrAnAddressIsNot) {
  for (const char* use :
       {"if (twice(a[0]) < 9u) b[0] = 1u;", "for (uint i = 0u; i < a[0]; ++i) b[0] = i;",
        "b[a[0] & 3u] = 1u;", "s = a[0]; barrier(); if (s == 1u) b[0] = 1u;"})
    EXPECT_THAT(carried({std::string(use) + " a[0]++;"}).read_first, ElementsAre("A")) << use;
}

TEST(CarriedState, IsFollowedThroughOtherPasses) {
  EXPECT_THAT(carried({"b[0] = a[0]++;", "if (b[0] < 9u) c[0] = 1u;"}).read_first,
              ElementsAre("A"));
  EXPECT_THAT(carried({"b[0] = a[0]++;", ""}, "indirect = 'B'").read_first, ElementsAre("A"));
}

TEST(CarriedState, IsFollowedThroughSwaps) {
  EXPECT_THAT(carried({"b[0] = a[0] + 1u; if (a[1] == 0u) c[0] = 1u;"},
                      "groups = 1\nrepeat = 2\nswap = ['A', 'B']")
                  .read_first,
              ElementsAre("A"));
}

TEST(CarriedState, WhatIsMadeAfreshCarriesNothing) {
  EXPECT_TRUE(carried({"b[0] = a[0];", "if (b[0] < 9u) c[0] = 1u;"}).empty());
  const CarriedState cleared = carried({"a[0] = 0u;", "b[atomicAdd(a[0], 1u)] = 1u;"});
  EXPECT_THAT(cleared.read_first, IsEmpty());
  EXPECT_THAT(cleared.written_first, ElementsAre("A"));
}

TEST(CarriedState, NoBuiltInWorkloadStartsFromAny) {
  for (const Registration& registered : built_in_workloads()) {
    const Workload workload = open_workload(registered.file);
    try {
      EXPECT_THAT(find_carried_state(job_of(workload)).read_first, IsEmpty()) << workload.name;
    } catch (const Unsupported&) {
      EXPECT_EQ(workload.name, "matrix_bf16");
    }
  }
}

}  // namespace
}  // namespace cc::carried_state_test
