// Injects the OpenGL recorder into programs, and looks at the files that it leaves for `capture`.

#include <gmock/gmock.h>

#include "recorder/common/recording.hpp"
#include "tests/system/helper_modes.hpp"

namespace cc {
namespace {

using testing::HasSubstr;

class Recorder : public testing::TestWithParam<const char*> {
protected:
  static std::string program() {
    return (program_file().parent_path() / GetParam()).generic_string();
  }

  Finished record(const std::vector<std::string>& command, const char* frames = "0 0") const {
    return run_to_end(
        command,
        {.variables = {{recording::folder_variable, folder_.path().generic_string()},
                       {recording::frame_variable, frames}},
         .preloaded = program_file().parent_path() / "lib/libcompute-compare-recorder.dll"});
  }

  std::string left(const char* name) const {
    return is_file(folder_.path() / name) ? read_file(folder_.path() / name) : "nothing";
  }

  TemporaryFolder folder_;
};

TEST_P(Recorder, RecordsAFrameAndChangesNoResult) {
  const Finished run = record({program()});
  EXPECT_TRUE(run.ending.is_clean()) << run.ending.text();
  EXPECT_EQ(run.output, "9");
  EXPECT_EQ(left(recording::context_marker), "");
  EXPECT_THAT(left(recording::frame_file), HasSubstr("sums[gl_GlobalInvocationID.x] += added"));
  EXPECT_THAT(left(recording::sequel_file), HasSubstr("glDispatchCompute"));
}

TEST_P(Recorder, CountsEachSwapOnce) {
  record({program()}, "5 5");
  EXPECT_EQ(left(recording::dispatch_file), "2");
  EXPECT_EQ(left(recording::frame_file), "nothing");
}

TEST_P(Recorder, EndsTheLastFrameWithTheProgram) {
  record({program()}, "4 4");
  EXPECT_THAT(left(recording::frame_file), HasSubstr("glDispatchCompute"));
}

TEST_P(Recorder, EndsTheLastFrameOfAProgramThatTerminatesItself) {
  record({program(), "terminate"}, "4 4");
  EXPECT_THAT(left(recording::frame_file), HasSubstr("glDispatchCompute"));
}

TEST_P(Recorder, KeepsNoHalfFrameOfACrash) {
  EXPECT_EQ(record({program(), "crash"}, "4 4").ending.text(),
            "was ended by an access violation (0xC0000005)");
  EXPECT_EQ(left(recording::frame_file), "nothing");
  EXPECT_FALSE(is_locked(folder_.path() / recording::claim_marker));
}

TEST_P(Recorder, FollowsABatchFileIntoTheProgram) {
  const TemporaryFolder scripts;
  write_file(scripts.path() / "start game.bat", "@%1\r\n");
  record({(scripts.path() / "start game.bat").generic_string(),
          Path(program()).make_preferred().string()});
  EXPECT_THAT(left(recording::frame_file), HasSubstr("glDispatchCompute"));
}

INSTANTIATE_TEST_SUITE_P(Programs, Recorder,
                         testing::Values("wgl-program.exe", "glfw-program.exe"));

}  // namespace
}  // namespace cc
