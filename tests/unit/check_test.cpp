#include <gtest/gtest.h>

#include "harness/verify/difference.hpp"
#include "tests/unit/scratch.hpp"

namespace cc::interpreter_test {
namespace {

/// How many elements of a buffer differ, with `rule` as its check.
template <typename Value>
std::size_t differences(const std::string& type, const std::string& rule,
                        const std::vector<Value>& a, const std::vector<Value>& b,
                        const std::string& count = "2") {
  const Scratch scratch;
  scratch.write("s.comp", "#version 430\nlayout(std430) buffer B { " + type +
                              " v[]; };\nvoid main() { v[0] = v[1]; }");
  const Workload workload = open_workload(scratch.write(
      "w.toml", "pass = [{ shader = 's.comp', groups = 1 }]\n[buffers.v]\ncount = " + count +
                    (rule.empty() ? "" : "\ncheck = " + rule)));
  const Resource resource = job_of(workload).resource("v");
  const auto sorted = [&](const std::vector<Value>& values) {
    const ByteView view = std::as_bytes(std::span(values));
    Bytes bytes(view.begin(), view.end());
    put_in_order(resource, bytes);
    return bytes;
  };
  return find_difference(resource, sorted(a), sorted(b)).value_or(Difference{}).count;
}

TEST(OutputCheck, AFloatPassesWithinAbsPlusRelTimesExpected) {
  const std::string rule = "{ rel = 0.01, abs = 0.5 }";
  EXPECT_EQ(differences<float>("float", rule, {100, 0}, {101.5, -0.5}), 0U);
  EXPECT_EQ(differences<float>("float", rule, {100, 0}, {101.51F, -0.51F}), 2U);
}

TEST(OutputCheck, NanAndInfinityMatchOnlyThemselves) {
  EXPECT_EQ(differences<float>("float", "{ rel = 1e30 }", {1, INFINITY}, {NAN, 1}), 2U);
  EXPECT_EQ(differences<float>("float", "'exact'", {NAN, INFINITY}, {-NAN, INFINITY}), 0U);
}

TEST(OutputCheck, IntegersAreExactWhateverTheTolerance) {
  EXPECT_EQ(differences<int>("int", "{ abs = 9 }", {1, 2}, {1, 3}), 1U);
}

TEST(OutputCheck, EveryElementOfALargeBufferIsCountedOnce) {
  EXPECT_EQ(
      differences("ivec2", "'exact'", std::vector(600'002, 1), std::vector(600'002, 2), "300001"),
      300'001U);
}

TEST(OutputCheck, PaddingIsIgnored) {
  EXPECT_EQ(
      differences<int>("ivec3", "'exact'", {1, 2, 3, 0, 4, 5, 6, 0}, {1, 2, 3, 9, 4, 5, 6, 9}), 0U);
}

TEST(OutputCheck, UnorderedMovesWholeElements) {
  EXPECT_EQ(differences<int>("ivec2", "'unordered'", {1, 2, 3, 4}, {3, 4, 1, 2}), 0U);
  EXPECT_EQ(differences<int>("ivec2", "'unordered'", {1, 2, 3, 4}, {3, 2, 1, 4}), 2U);
}

TEST(OutputCheck, TheDefaultFollowsTheScaleOfEachComponent) {
  EXPECT_EQ(differences<float>("vec2", "", {1e-9F, 5, 2e-9F, 5}, {0, 5, 0, 5}), 2U);
  EXPECT_EQ(differences<float>("float", "", {1e-9F, 0}, {1.00001e-9F, 1e-15F}), 0U);
  EXPECT_EQ(differences<float>("float", "", {1e6, 0}, {1e6, 2e-5F}), 1U);
}

TEST(OutputCheck, UnorderedMatchesKeysThatRoundingHasSwapped) {
  const std::string rule = "{ abs = 0.1, unordered = true }";
  EXPECT_EQ(differences<float>("vec2", rule, {1, 7, 1.01F, 3}, {1.01F, 7, 1, 3}), 0U);
  EXPECT_EQ(differences<float>("vec2", rule, {1, 7, 1.01F, 3}, {1.01F, 7, 1, 7}), 1U);
}

TEST(OutputCheck, UnorderedFindsAMatchingWhereverOneExists) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> unit(0, 1);
  constexpr std::size_t count = 3000;
  std::vector<float> expected(2 * count);
  std::ranges::generate(expected, [&] { return unit(random); });
  std::vector<float> found = expected;
  for (float& value : found) value += 0.0198F * (unit(random) - 0.5F);
  const std::string rule = "{ abs = 0.01, unordered = true }";
  EXPECT_EQ(differences("vec2", rule, expected, found, std::to_string(count)), 0U);
  found[5] = 2;
  EXPECT_EQ(differences("vec2", rule, expected, found, std::to_string(count)), 1U);
}

TEST(Expression, IsRealThroughAnythingButRounding) {
  for (const char* text : {"2.0", "1e3", "n * r", "floor(r) + r", "max(1, 2.5)"})
    EXPECT_TRUE(is_float({.text = text}, {"r"})) << text;
  for (const char* text : {"2", "n / 2", "ceil (r * (1 + r)) * size", "log2(n)"})
    EXPECT_FALSE(is_float({.text = text}, {"r"})) << text;
}

TEST(Expression, FollowsArithmetic) {
  const auto value = [](const char* text) { return evaluate({.text = text}, {{"n", 10}}); };
  EXPECT_EQ(value("n / 4"), 2.5);
  EXPECT_EQ(value("2^3^2"), 512);
  EXPECT_EQ(value("-n^2"), -100);
  EXPECT_EQ(value("max(1, min(n, 3)) + floor(-0.5) + ceil(n / 3) + mod(n, 4)"), 8);
  EXPECT_EQ(value("log2(2^29)"), 29);
}

TEST(Hash, FollowsTheCodeAndNotItsCommentsOrItsFolder) {
  const auto hash = [](const std::string& included) {
    const Scratch scratch;
    scratch.write("part", included);
    scratch.write("s.comp", "#version 430\n#include \"part\"\n");
    return hash_workload(
        open_workload(scratch.write("w.toml", "pass = [{ shader = 's.comp', groups = 1 }]")));
  };
  EXPECT_EQ(hash("void main() {}\n"), hash("// A note.\r\nvoid main() {}\r\n"));
  EXPECT_NE(hash("void main() {}\n"), hash("void main() { barrier(); }\n"));
}

}  // namespace
}  // namespace cc::interpreter_test
