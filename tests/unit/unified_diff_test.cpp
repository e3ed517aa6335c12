#include "compiler/patch/unified_diff.hpp"

#include <gtest/gtest.h>

namespace cc {
namespace {

TEST(UnifiedDiff, SplitsHunksOnlyWhereTheirContextsWouldNotTouch) {
  const std::string six = "1\n2\n3\n4\n5\n6\n";
  EXPECT_EQ(unified_diff("s", "a\n" + six + "b\n", "A\n" + six),
            "--- a/s\n+++ b/s\n@@ -1,8 +1,7 @@\n-a\n+A\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n");
  EXPECT_EQ(unified_diff("s", "a\n" + six + "7\n", six + "7\nb\n"),
            "--- a/s\n+++ b/s\n@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+b\n");
}

TEST(UnifiedDiff, MarksALastLineThatHasNoEndAndANameThatHasSpaces) {
  EXPECT_EQ(unified_diff("my s", "a", "a\r\n"),
            "--- a/my s\t\n+++ b/my s\t\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\r\n");
  EXPECT_EQ(unified_diff("s", "", "a\n"), "--- a/s\n+++ b/s\n@@ -0,0 +1 @@\n+a\n");
  EXPECT_EQ(unified_diff("s", "a\n", "a\n"), "");
}

}  // namespace
}  // namespace cc
