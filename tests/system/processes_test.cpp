#include <gmock/gmock.h>

#include "support/error.hpp"
#include "support/os/captured_errors.hpp"
#include "support/os/child_process.hpp"
#include "support/os/platform.hpp"
#include "tests/system/helper_modes.hpp"

namespace cc {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::optional<std::string> next_line(LineChannel& channel) {
  while (!channel.ended()) {
    if (auto line = channel.receive(100ms)) return line;
  }
  return std::nullopt;
}

TEST(Worker, PassesLinesOfAnySizeAndAnyByteUnchanged) {
  ChildProcess worker({});
  for (const std::string& line :
       {std::string(), std::string("a\r\x1A\0b", 5), std::string(3'000'000, 'x')}) {
    worker.channel().send(line);
    EXPECT_TRUE(next_line(worker.channel()) == line) << line.size();
  }
}

TEST(Worker, ThatEndsClosesItsChannelWhileAnotherLives) {
  ChildProcess worker({});
  const ChildProcess other({});
  worker.channel().send("exit");
  EXPECT_EQ(next_line(worker.channel()), std::nullopt);
  worker.channel().send("nobody hears this");
  EXPECT_EQ(worker.finish(), "exited with status 7");
}

TEST(Worker, ThatHangsTimesOutAndIsEnded) {
  ChildProcess worker({});
  worker.channel().send("hang");
  EXPECT_EQ(worker.channel().receive(50ms), std::nullopt);
  EXPECT_FALSE(worker.channel().ended());
  EXPECT_THAT(worker.finish(), testing::AnyOf(HasSubstr("signal 9"), "exited with status 1"));
}

TEST(RunningProgram, GetsEachArgumentAsItWasGiven) {
  std::vector<std::string> words = {"arguments"};
  std::string expected;
  for (const char* word : {"", "a b", R"(say "hi")", R"(C:\My files\)", R"(\\")", "*", "a&b",
                           "%PATH%", "größe 画像"}) {
    words.emplace_back(word);
    expected += fmt::format("[{}]\n", word);
  }
  EXPECT_EQ(run_to_end(helper_command(words)).output, expected);
}

TEST(RunningProgram, GetsAddedVariablesInPlaceOfOurs) {
  set_environment("COMPARE_TEST_LIST", "größe");
  const auto command = helper_command({"variable", "COMPARE_TEST_LIST"});
  EXPECT_EQ(run_to_end(command).output, "größe");
  StartOptions options;
  append_to_list(options.variables, "COMPARE_TEST_LIST", "画像");
  EXPECT_EQ(run_to_end(command, options).output,
            for_this_system({.posix = "größe:画像", .windows = "größe;画像"}));
}

TEST(RunningProgram, ReportsItsStatusOrWhyItDidNotStart) {
  EXPECT_EQ(run_to_end(helper_command({"exit", "3"})).ending.text(), "exited with status 3");
  EXPECT_THAT([] { run_to_end({"absent-program"}); },
              testing::ThrowsMessage<InputError>(HasSubstr("cannot run absent-program")));
}

TEST(RunningProgram, EndsWhenItIsAskedTo) {
  RunningProgram program(helper_command({"sleep"}), {});
  EXPECT_FALSE(program.wait(20ms));
  program.ask_to_end();
  std::optional<Ending> ending;
  while (!ending) ending = program.wait(5ms);
  EXPECT_THAT(ending->text(), testing::AnyOf(HasSubstr("signal 15"), HasSubstr("Ctrl-C")));
}

TEST(CrashHandler, TurnsAFullStackIntoAnExitStatus) {
  EXPECT_EQ(run_to_end(helper_command({"overflow"})).ending.status, 42);
}

TEST(CapturedErrors, KeepWhatIsWrittenMeanwhile) {
  const CapturedErrors errors;
  std::fputs("first", stderr);
  EXPECT_EQ(errors.text(), "first");
  std::fputs(" and second", stderr);
  EXPECT_EQ(errors.text(), "first and second");
}

TEST(SharedLibrary, ThatIsMissingIsUnsupportedWithTheFix) {
  EXPECT_THAT(
      [] {
        SharedLibrary({.posix = "absent.so", .windows = "absent.dll"},
                      {.posix = "get it", .windows = "get it"});
      },
      testing::ThrowsMessage<Unsupported>(
          testing::AllOf(HasSubstr("absent."), HasSubstr("; get it"))));
}

}  // namespace
}  // namespace cc
