// The safe rewrites that `port` and `profile` time where one API is slower than another.

#include "compiler/patch/rewrites.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/unit/scratch.hpp"

namespace cc::rewrites_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr std::size_t body_line = 6;

/// The rewritten text, by the change. Each must still compile.
std::map<std::string, std::string> rewrites(const std::string& body, bool is_suspect,
                                            bool has_aliases = false) {
  const Scratch scratch;
  const Path file = scratch.write("s.comp", fmt::format(R"(#version 450
layout(local_size_x = 64) in; shared float tile[64];
layout(std430, binding = 0) buffer X {{ float x[]; }};
layout(std430, binding = 1) restrict buffer Y {{ float y[]; }};
void main() {{ uint i = gl_LocalInvocationID.x; y[i] = x[i];
{}
}})",
                                                        body));
  const Workload workload = open_workload(file);
  const Job job = job_of(workload);
  const auto& main = job.kernels.front().main;
  RewriteFacts facts{.has_aliases = has_aliases};
  if (is_suspect) {
    facts.needless_fences.insert(main.shader->source.locate(body_line));
    facts.time_shares[main.shader->source.locate(body_line)] = 1;
  }
  std::map<std::string, std::string> texts;
  for (const Rewrite& rewrite : safe_rewrites(main.request, main.shader->interface, facts)) {
    EXPECT_NO_THROW(open_workload(scratch.write("rewritten.comp", rewrite.text))) << rewrite.text;
    texts[rewrite.change] = rewrite.text;
  }
  return texts;
}

TEST(Rewrites, QualifiersGoOnlyWhereTheyAreMissingAndTrue) {
  const auto writes_y = HasSubstr("1) restrict buffer Y");
  EXPECT_THAT(rewrites("", false),
              ElementsAre(Pair("Adding `readonly` to the resource",
                               AllOf(HasSubstr("readonly buffer X"), writes_y)),
                          Pair("Adding `restrict` to the resource",
                               AllOf(HasSubstr("restrict buffer X"), writes_y))));
}

TEST(Rewrites, AliasedResourcesNeverBecomeRestrict) {
  EXPECT_FALSE(rewrites("", false, true).contains("Adding `restrict` to the resource"));
}

TEST(Rewrites, ANeedlessFenceIsRemovedBesideABarrierAndNarrowedElsewhere) {
  EXPECT_THAT(rewrites("groupMemoryBarrier(); barrier();", true)["Removing groupMemoryBarrier()"],
              AllOf(HasSubstr(" barrier();"), Not(HasSubstr("groupMemoryBarrier"))));
  EXPECT_THAT(
      rewrites("memoryBarrier();", true)["Using memoryBarrierShared() in place of memoryBarrier()"],
      HasSubstr("memoryBarrierShared();"));
}

TEST(Rewrites, AFenceThatIsNeededStays) {
  EXPECT_EQ(rewrites("groupMemoryBarrier(); barrier();", false).size(), rewrites("", false).size());
}

TEST(Rewrites, OnlyACostlyLoopWithoutABarrierIsUnrolled) {
  const std::string loop = "for (int k = 0; k < 8; ++k) { y[i] *= 0.5; ";
  EXPECT_THAT(rewrites(loop + "}", true)["Unrolling the loop"], HasSubstr("COMPARE_UNROLL for"));
  EXPECT_FALSE(rewrites(loop + "}", false).contains("Unrolling the loop"));
  EXPECT_FALSE(rewrites(loop + "barrier(); }", true).contains("Unrolling the loop"));
}

}  // namespace
}  // namespace cc::rewrites_test
