// The tokenizer, and the parts of the front end that read a shader through it.

#include <gmock/gmock.h>

#include "compiler/analysis/source_facts.hpp"
#include "compiler/front/dialect.hpp"
#include "compiler/glsl/text_edits.hpp"

namespace cc::glsl_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (const glsl::Token& token : glsl::tokenize(text))
    words.push_back(fmt::format("{}@{}", token.text, token.line));
  return words;
}

Source source_of(const std::string& body) { return {.units = {{.body = body}}}; }

TEST(Glsl, CommentsAreSkippedAndTheirLinesCounted) {
  EXPECT_THAT(words_of("a /* b\n c */ d // e \\\r\n f\ng+1"),
              ElementsAre("a@1", "d@2", "g@4", "+@4", "1@4"));
}

TEST(Glsl, TokensKnowTheirDirectiveAndBranch) {
  const auto tokens = glsl::tokenize("#if A\nx\n#else\ny\n#endif\n#define F \\\n w\nz");
  const auto named = [&](std::string_view word) { return tokens[glsl::find(tokens, {word})]; };
  EXPECT_EQ(named("w").directive, "define");
  EXPECT_EQ(named("z").directive, "");
  EXPECT_EQ(named("z").branch, 0);
  EXPECT_NE(named("x").branch, named("y").branch);
}

TEST(Glsl, BlankingTokensMovesNoLine) {
  const std::string text = "a b\nc d";
  glsl::TextEdits edits(text);
  edits.blank(glsl::Tokens(glsl::tokenize(text)).subspan(1, 2));
  EXPECT_EQ(edits.applied(), "a \n d");
}

TEST(Glsl, AUniformArrayGetsItsLengthHoweverItIsLaidOut) {
  const Source source = source_of(
      "uniform\nvec2 w\n[ ] = vec2[](vec2(1, 2),\nvec2(3, 4), vec2(5));\n"
      "uniform float\nu[];\nuniform float u[2];\n");
  EXPECT_THAT(
      render(source, {.sized_uniforms = true}).front(),
      HasSubstr("[3 ] = vec2[](vec2(1, 2),\nvec2(3, 4), vec2(5));\n \n\nuniform float u[2];"));
}

TEST(Glsl, DefaultLayoutsFollowTheLastExtension) {
  const Source source = source_of(
      "#if 1\n#extension A \\\n : enable\n#endif\nlayout(binding = (1), packed) uniform U {};\n");
  EXPECT_THAT(render(source, {.standard_layouts = true}).front(),
              HasSubstr("#endif\nlayout(std140) uniform; layout(std430) buffer;\n#line 5\n"
                        "layout(binding = (1), std140) uniform"));
}

TEST(Glsl, ADeclarationInALoopMaySpanLines) {
  const Source source = source_of("float outer; for (;;) {\nfloat a = 1.0,\n b[2], c;\nd = c;\n");
  const SourceFacts facts(source);
  EXPECT_TRUE(facts.declares_in_loop("b", 1, 4));
  EXPECT_TRUE(facts.declares_in_loop("c", 1, 4));
  for (const char* name : {"outer", "a", "d"}) EXPECT_FALSE(facts.declares_in_loop(name, 1, 4));
}

}  // namespace
}  // namespace cc::glsl_test
