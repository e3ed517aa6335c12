// Starts the user's program with the OpenGL recorder loaded into it and the Vulkan layer enabled,
// and waits for one of them to write a frame. The two processes communicate through files in a
// temporary folder.
#pragma once

#include <functional>

#include "recorder/common/recording.hpp"
#include "support/os/running_program.hpp"

namespace cc {

/// They count from 1. With 0 for both, the first frame that dispatches is meant.
struct FrameRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// A program that runs with the recorders in it.
class RecordedRun {
public:
  /// `api` is empty for both. Throws InputError.
  RecordedRun(const std::vector<std::string>& command, const FrameRange& frames,
              const std::string& api);

  /// Returns once the frame is whole, though the program may go on. Throws Error, with the cause,
  /// if the program and all that it started end without one. `tell` gets a note if it is a
  /// launcher.
  recording::Frame wait_for_frame(const std::function<bool()>& interrupted,
                                  const std::function<void(const std::string&)>& tell);

  /// Waits a few seconds for the next frame to end, and gives nothing if it does not.
  recording::Sequel wait_for_sequel(const std::function<bool()>& interrupted);

  Ending wait_for_end(const std::function<bool()>& interrupted);

  /// Where the frame's files are.
  const Path& folder() const { return folder_.path(); }

private:
  /// Waits a moment. An interrupt that the program does not heed by itself is passed on.
  std::optional<Ending> poll(const std::function<bool()>& interrupted);
  std::string why_no_frame(const Ending& ending) const;

  std::string name_;
  FrameRange frames_;
  TemporaryFolder folder_;
  RunningProgram program_;
  int polls_since_interrupt_ = 0;
};

}  // namespace cc
