// `compare capture` runs a program with the recorders in it, and writes one frame as a workload.

#include <fmt/format.h>

#include "harness/commands/capture/capture.hpp"
#include "harness/commands/capture/capture_folder.hpp"
#include "harness/commands/capture/recorded_run.hpp"
#include "harness/commands/commands.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

struct CaptureOptions {
  Path folder;
  FrameRange frames;
  std::string api;                   ///< Empty for whichever dispatches first.
  std::vector<std::string> program;  ///< With its arguments.
};

std::string counted(std::size_t count, const char* one, const char* several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

FrameRange read_frames(const std::string& text) {
  const auto number = [](const std::string& part, const char* what, std::size_t least) {
    return evaluate_count({.text = part, .where = {.file = "--frame"}}, {}, what, least);
  };
  const std::size_t dash = text.find('-', 1);
  const std::size_t first = number(text.substr(0, dash), "it", 1);
  return {.first = first,
          .last = dash == std::string::npos
                      ? first
                      : number(text.substr(dash + 1), "the last frame", first)};
}

/// Returns whether it is there and can be run. Standard output is left to the program.
bool deliver_frame(Context& context, const CaptureOptions& options, RecordedRun& run,
                   CaptureFolder& folder) {
  constexpr std::size_t most_notes = 20;
  const auto tell = [&](const std::string& note) { context.terminal.complain("note", note); };
  const recording::Frame frame = run.wait_for_frame(context.isolation.interrupted, tell);
  const Capture capture =
      write_capture({.frame = frame,
                     .sequel = frame.activities.back().work == OtherWork::exit
                                   ? recording::Sequel{}
                                   : run.wait_for_sequel(context.isolation.interrupted),
                     .recording = run.folder(),
                     .folder = folder.begin(),
                     .program = options.program.front()},
                    context.shaders);
  const std::size_t shown =
      capture.dispatches == 0 ? capture.notes.size() : std::min(capture.notes.size(), most_notes);
  for (const std::string& note : std::span(capture.notes).first(shown))
    tell(folder.with_final_paths(note));
  if (capture.dispatches == 0)
    throw Error("nothing was captured: no dispatch of {} can be replayed", frames_text(frame));
  folder.commit();
  const std::string file = (options.folder / capture_file).generic_string();
  if (shown < capture.notes.size())
    tell(fmt::format("{} has {} more.", file, capture.notes.size() - shown));
  context.terminal.complain("captured",
                            fmt::format("{}, with {} of {} and {}, in {}", frames_text(frame),
                                        counted(capture.dispatches, "dispatch", "dispatches"),
                                        counted(capture.shaders, "shader", "shaders"),
                                        counted(capture.resources, "resource", "resources"), file));
  if (!capture.fault.empty())
    throw Error("the capture cannot run until it is edited: {}",
                folder.with_final_paths(capture.fault));
  return true;
}

class CaptureCommand final : public Subcommand {
public:
  CaptureCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "capture",
                   "Record an OpenGL or Vulkan program's compute work as a workload") {
    add(app_, "--out", "DIR", "The folder for capture.toml, its shaders and its data",
        into(options_.folder))
        ->required();
    add(app_, "--frame", "N[-M]",
        "Which frame or frames, from 1 (default: the first that dispatches)",
        [this](const std::string& text) { options_.frames = read_frames(text); });
    add_choice(app_, "--api", {"opengl", "vulkan"},
               "Which to record, of a program that uses both (default: the first to dispatch)",
               into(options_.api));
    shared.add_force(app_);
    app_.footer(
        "The program and its arguments come last: compare capture --out=frame -- ./game 3\n"
        "Exit status: 0 with a capture that can be run, 1 without, 2 for bad input.");
  }

  // What follows "--" is another program's, and CLI11 would read lists and options into it.
  std::span<const std::string> own_arguments(std::span<const std::string> arguments) override {
    const auto separator = std::ranges::find(arguments, "--");
    if (separator != arguments.end()) options_.program.assign(separator + 1, arguments.end());
    return {arguments.begin(), separator};
  }

  void settle(Options& /*options*/) override {
    if (options_.program.empty())
      throw InputError("capture needs a program, as in: compare capture --out=frame -- ./game");
  }

  int run(Context& context) override {
    // The program may be given a shader of the last capture to run.
    for (const std::string& word : options_.program) {
      if (is_file(word)) note_file_read(word);
    }
    CaptureFolder folder(options_.folder, context.outputs);
    RecordedRun run(options_.program, options_.frames, options_.api);
    // Only now, so that the program starts with the signals that it would have had.
    context.catch_interrupts();
    bool is_captured = false;
    try {
      is_captured = deliver_frame(context, options_, run, folder);
    } catch (const std::exception& error) {
      // The program goes on, whatever became of its capture.
      context.terminal.complain("error", message_of(error));
    }
    const Ending ending = run.wait_for_end(context.isolation.interrupted);
    if (is_captured && !ending.is_clean())
      context.terminal.complain("warning",
                                fmt::format("after the frame, {} {}; the capture is complete",
                                            options_.program.front(), ending.text()));
    return is_captured ? 0 : 1;
  }

private:
  CaptureOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> capture_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<CaptureCommand>(root, shared);
}

}  // namespace cc
