#include "harness/workload/contents.hpp"

#include <gtest/gtest.h>

#include "tests/unit/scratch.hpp"

namespace cc::contents_test {
namespace {

TEST(Contents, PoisonSharesItsBlockWithTheResultAndComesBackWhole) {
  const Workload copy = open_workload(built_in_path("kernels/copy/copy.toml"));
  const Job job = job_of(copy);
  Resource output = job.resource("y");
  output.size_bytes = 4096;
  Contents contents;
  const Bytes poison = contents.initial(output);
  const std::byte* block = contents.initial(output).data();
  std::ranges::fill(contents.scratch(output), std::byte{7});
  EXPECT_EQ(contents.scratch(output).data(), block);
  EXPECT_EQ(contents.initial(output), poison);
}

TEST(Contents, AResultLeavesAnInputAlone) {
  const Workload copy = open_workload(built_in_path("kernels/copy/copy.toml"));
  const Job job = job_of(copy);
  Resource input = job.resource("x");
  input.size_bytes = 4096;
  Contents contents;
  const Bytes& held = contents.initial(input);
  const Bytes before(held.begin(), held.end());
  std::ranges::fill(contents.scratch(input), std::byte{7});
  EXPECT_EQ(held, before);
}

}  // namespace
}  // namespace cc::contents_test
