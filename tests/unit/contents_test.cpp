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

TEST(Contents, PaddingChangesNoGeneratedValueAndStaysZero) {
  constexpr std::size_t count = 1000;
  for (const Fill fill : {Fill::random, Fill::iota, Fill::poison}) {
    Resource packed = small_buffer_of_copy("x");
    packed.declared.fill = fill;
    packed.layout = array_of(float32);
    packed.size_bytes = 4 * count;
    Resource padded = packed;
    padded.layout.tail.stride = padded.layout.fields.front().arrays.front().stride = 16;
    padded.size_bytes = 16 * count;

    const Bytes values = Contents().initial(packed);
    Bytes expected(padded.size_bytes);
    for (std::size_t i = 0; i < values.size(); ++i) expected[(i / 4 * 16) + (i % 4)] = values[i];
    EXPECT_NE(values, Bytes(values.size()));
    EXPECT_EQ(Contents().initial(padded), expected);
  }
}

}  // namespace
}  // namespace cc::contents_test
