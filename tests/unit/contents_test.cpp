#include "harness/data/contents.hpp"

#include <gtest/gtest.h>

#include "tests/unit/scratch.hpp"

namespace cc::contents_test {
namespace {

Resource small_buffer_of_copy(const std::string& name) {
  const Workload copy = open_workload(built_in_path("kernels/copy/copy.toml"));
  Resource resource = job_of(copy).resource(name);
  resource.size_bytes = 4096;
  return resource;
}

TEST(Contents, PoisonSharesItsBlockWithTheResultAndComesBackWhole) {
  const Resource output = small_buffer_of_copy("y");
  Contents contents;
  const Bytes poison = contents.initial(output);
  const std::byte* block = contents.initial(output).data();
  std::ranges::fill(contents.scratch(output), std::byte{7});
  EXPECT_EQ(contents.scratch(output).data(), block);
  EXPECT_EQ(contents.initial(output), poison);
}

TEST(Contents, AResultLeavesAnInputAlone) {
  const Resource input = small_buffer_of_copy("x");
  Contents contents;
  const Bytes& held = contents.initial(input);
  const Bytes before(held.begin(), held.end());
  std::ranges::fill(contents.scratch(input), std::byte{7});
  EXPECT_EQ(held, before);
}

}  // namespace
}  // namespace cc::contents_test
