// `compare capture`.

#include "harness/capture/capture.hpp"

#include <fmt/format.h>

#include "harness/capture/capture_folder.hpp"
#include "harness/capture/recorded_run.hpp"
#include "harness/cli/commands.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

std::string counted(std::size_t count, const char* one, const char* several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

/// Returns whether it is there and can be run. Standard output is left to the program.
bool deliver_frame(Context& context, RecordedRun& run, CaptureFolder& folder) {
  constexpr std::size_t most_notes = 20;
  const Options& options = context.options;
  const recording::Frame frame = run.wait_for_frame(context.isolation.interrupted);
  const Capture capture = write_capture({.frame = frame,
                                         .recording = run.folder(),
                                         .folder = folder.begin(),
                                         .program = options.program.front()},
                                        context.shaders);
  const std::size_t shown =
      capture.dispatches == 0 ? capture.notes.size() : std::min(capture.notes.size(), most_notes);
  for (const std::string& note : std::span(capture.notes).first(shown))
    context.terminal.complain("note", folder.with_final_paths(note));
  if (capture.dispatches == 0)
    throw Error("nothing was captured: no dispatch of frame {} can be replayed", frame.number);
  folder.commit();
  const std::string file = (options.folder / capture_file).string();
  if (shown < capture.notes.size())
    context.terminal.complain("note",
                              fmt::format("{} has {} more.", file, capture.notes.size() - shown));
  context.terminal.complain("captured",
                            fmt::format("frame {}, with {} of {} and {}, in {}", frame.number,
                                        counted(capture.dispatches, "dispatch", "dispatches"),
                                        counted(capture.shaders, "shader", "shaders"),
                                        counted(capture.resources, "resource", "resources"), file));
  if (!capture.fault.empty())
    throw Error("the capture cannot run until it is edited: {}",
                folder.with_final_paths(capture.fault));
  return true;
}

}  // namespace

int capture_command(Context& context) {
  const Options& options = context.options;
  // The program may be given a shader of the last capture to run.
  for (const std::string& word : options.program) {
    if (is_file(word)) note_file_read(word);
  }
  CaptureFolder folder(options.folder, context.outputs);
  RecordedRun run(options.program, options.frame);
  // Only now, so that the program starts with the signals that it would have had.
  context.catch_interrupts();
  bool is_captured = false;
  try {
    is_captured = deliver_frame(context, run, folder);
  } catch (const std::exception& error) {
    // The program goes on, whatever became of its capture.
    context.terminal.complain("error", message_of(error));
  }
  const Ending ending = run.wait_for_end(context.isolation.interrupted);
  if (is_captured && !ending.is_clean())
    context.terminal.complain("warning", fmt::format("after the frame, {} {}; the capture is whole",
                                                     options.program.front(), ending.text()));
  return is_captured ? 0 : 1;
}

}  // namespace cc
