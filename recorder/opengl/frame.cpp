#include "recorder/opengl/frame.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "backends/opengl/api.hpp"
#include "recorder/opengl/contexts.hpp"
#include "support/text.hpp"

namespace cc::recorder {
namespace {

void write_whole(const std::filesystem::path& file, std::string_view bytes) {
  // Passing `ulimit -f` raises a signal, which would end the program that is being captured.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
    throw Error("cannot write {}: {}", file.string(), std::strerror(EFBIG));
  std::ofstream stream(file, std::ios::binary);
  stream << bytes << std::flush;
  if (!stream) throw Error("cannot write {}: {}", file.string(), std::strerror(errno));
}

/// Nothing unless the part that was cleared is one pattern throughout.
Bytes pattern_in(const recording::Object& object, const Subresource& part, const Bytes& contents) {
  const std::size_t size = object.is_image ? object.image.format->texel_bytes() : 4;
  const Range range =
      object.is_image ? object.image.bytes_of(part.levels.first, part.layers) : part.bytes;
  if (range.count < size) return {};
  const ByteView cleared = ByteView(contents).subspan(range.first, range.count);
  if (!std::ranges::equal(cleared.subspan(size), cleared.first(range.count - size))) return {};
  return {cleared.begin(), cleared.begin() + static_cast<std::ptrdiff_t>(size)};
}

}  // namespace

FrameRecorder::FrameRecorder() {
  const char* folder = std::getenv(recording::folder_variable);
  const char* frame = std::getenv(recording::frame_variable);
  if (folder == nullptr || frame == nullptr) return;
  folder_ = folder;
  wanted_ = std::strtoull(frame, nullptr, 10);
  phase_ = Phase::waiting;
}

void FrameRecorder::note_context() const {
  if (phase_ == Phase::waiting) std::ofstream(folder_ / recording::context_marker).flush();
}

bool FrameRecorder::takes_dispatch() {
  if (wants_dispatch()) return true;
  if (!is_done() && !has_passed_dispatch_ && !has_passed_dispatch_.exchange(true))
    std::ofstream(folder_ / recording::dispatch_file) << std::to_string(number_);
  return false;
}

void FrameRecorder::note_barrier(std::uint32_t bits) {
  if (!is_done() && (barriers_ & bits) != bits) barriers_ |= bits;
}

void FrameRecorder::note_swap() {
  if (is_done()) return;
  const std::scoped_lock lock(mutex_);
  finish();
  barriers_ = 0;
  ++number_;
}

void FrameRecorder::note_exit() {
  if (!is_recording() || process_ != getpid()) return;
  // This may be a signal's handler, in the middle of anything.
  const std::unique_lock lock(mutex_, std::chrono::seconds(10));
  if (lock && !is_in_command_) finish();
}

bool FrameRecorder::begin() {
  phase_ = Phase::done;
  // The descriptor stays open, and so the lock held, for as long as the process lives.
  const int claim = open((folder_ / recording::claim_marker).c_str(),
                         O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (claim < 0 || lockf(claim, F_LOCK, 0) != 0) return false;
  process_ = getpid();
  frame_.number = number_;
  phase_ = Phase::recording;
  return true;
}

void FrameRecorder::finish() {
  if (!is_recording() || process_ != getpid()) return;
  try {
    for (std::size_t object = 0; object < tracked_.size(); ++object) save_result(object);
    write_whole(folder_ / "partial", serialise(frame_));
    rename(folder_ / "partial", folder_ / recording::frame_file);
    phase_ = Phase::done;
    tracked_ = {};
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

void FrameRecorder::give_up(const std::string& reason) {
  phase_ = Phase::done;
  tracked_ = {};
  // The disk may be full.
  std::error_code ignored;
  while (files_ != 0) remove(folder_ / std::to_string(files_--), ignored);
  std::ofstream(folder_ / recording::failure_file) << reason;
}

void FrameRecorder::record(const char* call, const std::function<recording::Command()>& describe,
                           const std::function<void()>& run) {
  const std::scoped_lock lock(mutex_);
  if (is_in_command_ || !wants_dispatch() || (!is_recording() && !begin()) ||
      process_ != getpid()) {
    run();
    return;
  }
  is_in_command_ = true;
  std::optional<recording::Command> command;
  try {
    const QuietCalls quiet;
    REAL(glMemoryBarrier)(GL_ALL_BARRIER_BITS);
    targets_.clear();
    command = describe();
    command->call = call;
    // If this program cannot be replayed, what another left is the last that a replay can reach.
    for (const auto& [object, readable] : targets_) {
      const std::size_t last = tracked_[object].changed_by;
      if (last != recording::none &&
          (!command->is_dispatch() || frame_.commands[last].program != command->program))
        save_result(object);
    }
  } catch (const Unsupported& error) {
    note_other_work(std::string_view(call).starts_with("glDispatch")
                        ? recording::OtherWork::dispatch
                        : recording::OtherWork::transfer);
    add_note(fmt::format("{} is not replayed, because {}. What it changes is recorded as data.",
                         call, error.what()));
  } catch (const std::exception& error) {
    give_up(fmt::format("at {}, {}", call, error.what()));
  }
  run();
  try {
    if (command && is_recording()) complete(std::move(*command));
  } catch (const std::exception& error) {
    give_up(fmt::format("after {}, {}", call, error.what()));
  }
  is_in_command_ = false;
}

void FrameRecorder::complete(recording::Command command) {
  const QuietCalls quiet;
  if (quiet.has_program_failed()) {
    add_note(fmt::format("{} failed with a GL error, and is left out.", command.call));
    return;
  }
  if (frame_.commands.empty()) {
    frame_.renderer = reinterpret_cast<const char*>(REAL(glGetString)(GL_RENDERER));
    frame_.is_robust = (integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT) != 0;
    has_failed();
  }
  REAL(glMemoryBarrier)(GL_ALL_BARRIER_BITS);
  for (const auto& [object, readable] : targets_) {
    Bytes contents = readable.read();
    if (contents.size() != size_bytes(object))
      throw Error("{} changed its size", readable.object.title);
    if (command.kind == recording::Command::Kind::clear)
      command.pattern = pattern_in(readable.object, command.operands.back().part, contents);
    if (contents != tracked_[object].contents)
      tracked_[object] = {.contents = std::move(contents), .changed_by = frame_.commands.size()};
  }
  command.updates = std::exchange(frame_.last_updates, {});
  command.barriers = opengl::uses_in(barriers_.exchange(0));
  for (std::size_t work = 0; work < other_work_.size(); ++work) {
    if (other_work_.at(work).exchange(false))
      command.follows.insert(static_cast<recording::OtherWork>(work));
  }
  frame_.commands.push_back(std::move(command));
}

std::size_t FrameRecorder::add_object(const Readable& readable, bool may_be_written) {
  Bytes contents = readable.read();
  std::size_t& object = objects_.try_emplace(readable.object.key, recording::none).first->second;
  if (object == recording::none || size_bytes(object) != contents.size() ||
      frame_.objects[object].image != readable.object.image) {
    object = tracked_.size();
    frame_.objects.push_back(readable.object);
    tracked_.push_back({.contents = std::move(contents)});
    save(object, {.count = size_bytes(object)}, recording::none);
  } else if (contents != tracked_[object].contents) {
    save_result(object);
    const Range changed = recording::differing_span(tracked_[object].contents, contents);
    tracked_[object].contents = std::move(contents);
    save(object, changed, recording::none);
  }
  if (may_be_written) targets_.try_emplace(object, readable);
  return object;
}

std::size_t FrameRecorder::add_program(const recording::Program& program) {
  const auto known = std::ranges::find(frame_.programs, program);
  const auto place = static_cast<std::size_t>(known - frame_.programs.begin());
  if (known == frame_.programs.end()) frame_.programs.push_back(program);
  return place;
}

void FrameRecorder::add_includes(const std::map<std::string, std::string>& includes,
                                 const std::vector<std::string>& paths) {
  frame_.include_paths = paths;
  frame_.includes.insert(includes.begin(), includes.end());
}

void FrameRecorder::add_note(const std::string& note) { add_once(frame_.notes, note); }

void FrameRecorder::save(std::size_t object, const Range& range, std::size_t command) {
  const std::string file = std::to_string(++files_);
  write_whole(
      folder_ / file,
      {reinterpret_cast<const char*>(tracked_[object].contents.data()) + range.first, range.count});
  frame_.last_updates.push_back(
      {.object = object, .offset = range.first, .file = file, .command = command});
}

void FrameRecorder::save_result(std::size_t object) {
  const std::size_t command = std::exchange(tracked_[object].changed_by, recording::none);
  if (command != recording::none) save(object, {.count = size_bytes(object)}, command);
}

FrameRecorder& frame_recorder() {
  // Never destroyed, since the program's threads may go on calling while it exits.
  static auto& recorder = *new FrameRecorder;
  return recorder;
}

}  // namespace cc::recorder
