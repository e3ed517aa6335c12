#include "harness/commands/capture/recorded_run.hpp"

#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/stopwatch.hpp"

namespace cc {
namespace {

constexpr std::chrono::milliseconds poll_period{20};

/// A build and a bundle have it in lib/. An installation has it in lib/compute-compare/, which is
/// sought from bin/, lib/ and lib/ARCHITECTURE/.
std::optional<Path> find_recorder(const std::string& name) {
  for (const char* folder : {"lib", "../lib/compute-compare", "../compute-compare"}) {
    if (const Path file = own_code_file().parent_path() / folder / name; is_file(file))
      return file.lexically_normal();
  }
  return std::nullopt;
}

/// The manifest lasts only as long as the capture, so nothing is installed.
void enable_layer(const Path& library, const Path& folder, Variables& variables) {
  const std::string name = "VK_LAYER_COMPARE_recorder";
  // On Windows, Vulkan's loader knows only the backslash as a separator.
  const auto for_loader = [](Path path) { return path.make_preferred().string(); };
  const Path manifest = folder / "layer.json";
  write_file(manifest, dump({{"file_format_version", "1.1.2"},
                             {"layer",
                              {{"name", name},
                               {"type", "GLOBAL"},
                               {"library_path", for_loader(library)},
                               {"api_version", "1.4.0"},
                               {"implementation_version", "1"},
                               {"description", "Records compute work for compare capture"}}}}));
  // The loader ignores the second where the first is set. It is given the file, since on Windows it
  // cannot list a folder whose name is not ASCII.
  append_to_list(variables, environment("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                 for_loader(manifest));
  append_to_list(variables, "VK_INSTANCE_LAYERS", name);
}

StartOptions with_recorders(const Path& folder, const FrameRange& frames, const std::string& api) {
  const std::string extension = for_this_system({.posix = ".so", .windows = ".dll"});
  const std::string recorder = "libcompute-compare-recorder" + extension;
  const std::string layer = "libcompute-compare-layer" + extension;
  StartOptions options{.follows_descendants = true};
  if (const auto library = find_recorder(recorder); library && api != "vulkan")
    options.preloaded = *library;
  if (const auto library = find_recorder(layer); library && api != "opengl")
    enable_layer(*library, folder, options.variables);
  if (options.preloaded.empty() && options.variables.empty())
    throw Error("the recorder is missing: {} is built with OpenGL, and {} with Vulkan", recorder,
                layer);
  options.variables[recording::folder_variable] = folder.generic_string();
  options.variables[recording::frame_variable] = fmt::format("{} {}", frames.first, frames.last);
  return options;
}

}  // namespace

RecordedRun::RecordedRun(const std::vector<std::string>& command, const FrameRange& frames,
                         const std::string& api)
    : name_(command.front()),
      frames_(frames),
      program_(command, with_recorders(absolute(folder()), frames, api)) {}

std::optional<Ending> RecordedRun::poll(const std::function<bool()>& interrupted) {
  if (interrupted() && ++polls_since_interrupt_ == std::chrono::milliseconds(400) / poll_period)
    program_.ask_to_end();
  return program_.wait(poll_period);
}

recording::Frame RecordedRun::wait_for_frame(const std::function<bool()>& interrupted,
                                             const std::function<void(const std::string&)>& tell) {
  const Path file = folder() / recording::frame_file;
  for (int polls_since_ending = 0;;) {
    const std::optional<Ending> ending = poll(interrupted);
    // A launcher may leave the program running behind it. Asking also reaps those that have ended.
    const bool has_descendants = program_.has_running_descendants();
    const bool is_over =
        ending &&
        (interrupted() || !(has_descendants || is_locked(folder() / recording::claim_marker)));
    if (is_file(file)) return recording::parse_frame(MappedFile(file).bytes());
    if (is_over) throw Error("nothing was captured: {}", why_no_frame(*ending));
    // What it left may also be a daemon, which never dispatches and never ends.
    if (ending && ++polls_since_ending == std::chrono::seconds(1) / poll_period)
      tell(
          fmt::format("{} {}, but a program that it started is still running. The capture waits "
                      "for that one's frame; press Ctrl-C to give up.",
                      name_, ending->text()));
  }
}

recording::Sequel RecordedRun::wait_for_sequel(const std::function<bool()>& interrupted) {
  constexpr Seconds patience{4};
  const Path file = folder() / recording::sequel_file;
  for (const Stopwatch stopwatch; !is_file(file);) {
    const bool is_over = !is_locked(folder() / recording::claim_marker);
    if (is_file(file)) break;
    if (is_over || interrupted() || stopwatch.elapsed() > patience) return {};
    poll(interrupted);
  }
  return recording::parse_sequel(MappedFile(file).bytes());
}

Ending RecordedRun::wait_for_end(const std::function<bool()>& interrupted) {
  while (true) {
    if (const std::optional<Ending> ending = poll(interrupted)) return *ending;
  }
}

std::string RecordedRun::why_no_frame(const Ending& ending) const {
  if (const Path failure = folder() / recording::failure_file; is_file(failure))
    return fmt::format("recording failed {}", read_file(failure));
  if (is_file(folder() / recording::claim_marker))
    return fmt::format("the frame was left unfinished, and {} {}", name_, ending.text());
  std::string reason = fmt::format("{} made no compute dispatch", name_);
  if (frames_.first != 0)
    reason += frames_.first == frames_.last
                  ? fmt::format(" in frame {}", frames_.first)
                  : fmt::format(" in frames {} to {}", frames_.first, frames_.last);
  if (const Path first = folder() / recording::dispatch_file; is_file(first))
    reason += fmt::format(" (its first is in frame {})", read_file(first));
  if (is_file(folder() / recording::binary_marker))
    reason +=
        ". It loaded a program binary, which was refused so that it would compile the source "
        "instead";
  if (!ending.is_clean()) reason += ", and " + ending.text();
  if (!is_file(folder() / recording::context_marker))
    reason += for_this_system(
        {.posix = ". No GLX or EGL context was seen, and no Vulkan instance. A program that is "
                  "static, 32-bit, setuid or in a sandbox, or a launcher that replaces LD_PRELOAD "
                  "or VK_INSTANCE_LAYERS, does not load the recorder",
         .windows = ". No WGL context was seen, and no Vulkan instance. A program that is 32-bit, "
                    "or that a running launcher such as Steam starts, does not load the recorder. "
                    "Nor does a Vulkan program that is run as administrator"});
  return reason;
}

}  // namespace cc
