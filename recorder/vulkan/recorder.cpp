#include "recorder/vulkan/recorder.hpp"

#include "recorder/common/process.hpp"
#include "recorder/vulkan/assembly.hpp"
#include "recorder/vulkan/hooks.hpp"
#include "recorder/vulkan/scopes.hpp"
#include "support/error.hpp"

namespace cc::layer {
namespace {

using namespace std::chrono_literals;

/// Finds whether a command buffer, or a secondary one in it, dispatches.
class DispatchFinder final : public CommandSink {
public:
  explicit DispatchFinder(const Device& device) : device_(device) {}

  void vkCmdExecuteCommands(std::uint32_t count, const VkCommandBuffer* all) override {
    for (VkCommandBuffer commands : std::span(all, count)) {
      const auto own = device_.command_buffers[commands];
      if (!own || !own->list) continue;
      has_found = has_found || own->list->has_dispatch;
      if (has_found || !own->list->has_secondaries) continue;
      for (const CommandList::Command& command : own->list->commands())
        command.run(command.call, *this);
    }
  }

  bool has_found = false;

private:
  const Device& device_;
};

std::vector<Batch*> batches_of(const std::vector<std::shared_ptr<Submission>>& submissions) {
  std::vector<Batch*> batches;
  for (const auto& submission : submissions) {
    for (Batch& batch : submission->batches) batches.push_back(&batch);
  }
  return in_running_order(batches);
}

void fetch_snapshots(Submission& submission) {
  for (Batch& batch : submission.batches) {
    for (Event& event : batch.events) {
      if (!event.replayed) continue;
      for (SeenOperand& seen : event.replayed->operands) {
        // An inline uniform block was never on the device.
        if (!seen.view ||
            (seen.view->buffer == VK_NULL_HANDLE && seen.view->image == VK_NULL_HANDLE))
          continue;
        seen.before.fetch(seen.view->conversion);
        seen.after.fetch(seen.view->conversion);
      }
    }
  }
}

}  // namespace

SubmissionRecorder::SubmissionRecorder()
    : phase_(handover_.is_asked() ? Phase::waiting : Phase::done) {}

void SubmissionRecorder::note_instance() const {
  if (phase_ == Phase::waiting) handover_.leave(recording::context_marker);
}

bool SubmissionRecorder::wants_commands(bool is_for_one_submission) const {
  constexpr std::size_t frames_in_flight = 4;
  if (phase_ != Phase::waiting) return phase_ < Phase::finishing;
  return !is_for_one_submission || number_ + frames_in_flight >= handover_.first() ||
         !has_passed_dispatch_;
}

bool SubmissionRecorder::begin(const Device& device, const std::vector<Batch>& batches) {
  const bool is_wanted =
      handover_.first() == 0 || (number_ >= handover_.first() && number_ <= handover_.last());
  if (!is_wanted && has_passed_dispatch_) return false;
  DispatchFinder finder(device);
  for (const Batch& batch : batches)
    finder.vkCmdExecuteCommands(static_cast<std::uint32_t>(batch.commands.size()),
                                batch.commands.data());
  if (!finder.has_found) return false;
  if (!is_wanted) {
    has_passed_dispatch_ = true;
    handover_.leave(recording::dispatch_file, std::to_string(number_));
    return false;
  }
  phase_ = handover_.claim() ? Phase::recording : Phase::done;
  builder_.frame = {.number = number_,
                    .is_vulkan = true,
                    .renderer = device.name,
                    .version = device.driver,
                    .is_robust = device.is_robust};
  recorder::call_before_drivers_end([] { track([] { submission_recorder().note_exit(); }); });
  return !is_done();
}

std::shared_ptr<Submission> SubmissionRecorder::prepare(Device& device, VkQueue queue,
                                                        std::vector<Batch>& batches) {
  if (phase_ >= Phase::finishing || (phase_ == Phase::waiting && !begin(device, batches)) ||
      !handover_.has_claim())
    return nullptr;
  auto submission = std::make_shared<Submission>(
      Submission{.device = &device, .queue = queue, .batches = batches});
  try {
    if (phase_ == Phase::recording)
      submission->staging = std::make_unique<Staging>(device, device.queue_families.at(queue));
    for (Batch& batch : submission->batches) {
      batch.queue = queue;
      if (std::exchange(has_host_waited_, false))
        batch.wait_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
      if (batch.wait_stages != 0) batch.last_barriers.push_back(wait_at(batch.wait_stages));
      Walker walker(device, submission->staging.get(), progress_, batch);
      for (VkCommandBuffer& commands : batch.commands) commands = walker.walk(commands);
    }
  } catch (const std::exception& error) {
    give_up(fmt::format("at vkQueueSubmit, {}", error.what()));
    return nullptr;
  }
  for (std::size_t i = 0; i < batches.size(); ++i)
    batches[i].commands = submission->batches[i].commands;
  if (submission->staging) progress_.staged_bytes += submission->staging->size_bytes();
  (phase_ == Phase::recording ? frame_ : sequel_).push_back(submission);
  return submission;
}

void SubmissionRecorder::note_submitted(Submission& submission, VkResult result) {
  try {
    if (result != VK_SUCCESS) throw Error("it failed with VkResult {}", static_cast<int>(result));
    if (submission.staging) submission.staging->signal_after(submission.queue);
    submission.has_fence = true;
  } catch (const Error& error) {
    give_up(fmt::format("at vkQueueSubmit, {}", error.what()));
  }
  if (progress_.is_full && phase_ == Phase::recording) {
    end_frame(OtherWork::frame_end);
    try_to_deliver(0s);
  }
}

bool SubmissionRecorder::fetch(std::chrono::nanoseconds timeout, const Device* only) {
  bool has_all = true;
  for (const auto& submission : frame_) {
    if (!submission->staging || (only != nullptr && submission->device != only)) continue;
    if (submission->has_fence && submission->staging->wait(has_all ? timeout : 0s)) {
      if (!is_done()) fetch_snapshots(*submission);
      submission->staging.reset();
    } else {
      has_all = false;
    }
  }
  return has_all;
}

void SubmissionRecorder::try_to_deliver(std::chrono::nanoseconds timeout) {
  if (!handover_.has_claim()) return;
  try {
    if (!fetch(timeout) || phase_ <= Phase::recording) return;
    if (!is_delivered_) {
      const std::vector<Batch*> batches = batches_of(frame_);
      add_commands(batches, builder_);
      builder_.frame.activities = activities_of(batches, frame_end_);
      builder_.frame.notes = progress_.notes;
      builder_.deliver();
      is_delivered_ = true;
      frame_.clear();
    }
    if (phase_ != Phase::finishing) return;
    if (frame_end_ != OtherWork::exit && !progress_.is_full)
      handover_.deliver(activities_of(batches_of(std::exchange(sequel_, {})), sequel_end_));
    phase_ = Phase::done;
  } catch (const std::exception& error) {
    give_up(fmt::format("at the end of the frame, {}", error.what()));
  }
}

void SubmissionRecorder::end_frame(OtherWork end) {
  if (phase_ == Phase::following) {
    sequel_end_ = end;
    phase_ = Phase::finishing;
  } else if (phase_ == Phase::recording) {
    builder_.frame.last_number = number_;
    frame_end_ = end;
    phase_ = end == OtherWork::exit || progress_.is_full ? Phase::finishing : Phase::following;
  }
}

void SubmissionRecorder::note_host_wait() {
  has_host_waited_ = true;
  // The layer's fence is signalled just after the program's own.
  if (phase_ != Phase::waiting) try_to_deliver(5ms);
}

void SubmissionRecorder::note_present() {
  if (phase_ != Phase::waiting && number_ >= handover_.last()) {
    end_frame(OtherWork::frame_end);
    try_to_deliver(1s);
  }
  ++number_;
}

void SubmissionRecorder::note_exit() {
  if (!handover_.has_claim()) return;
  end_frame(OtherWork::exit);
  try_to_deliver(10s);
  if (!is_done()) give_up("at the program's end, since the device had not finished the frame");
}

void SubmissionRecorder::release(const Device& device) {
  try {
    if (fetch(10s, &device)) return;
    throw Error("the device had not finished the frame");
  } catch (const std::exception& error) {
    give_up(fmt::format("at vkDestroyDevice, {}", error.what()));
  }
  for (const auto& submission : frame_) {
    if (submission->device == &device) submission->staging.reset();
  }
}

// Submissions that are still running keep their staging memory until their device is destroyed.
void SubmissionRecorder::give_up(const std::string& reason) {
  if (phase_.exchange(Phase::done) == Phase::done || is_delivered_) return;
  builder_.discard();
  handover_.give_up(reason);
}

SubmissionRecorder& submission_recorder() {
  // Never destroyed, since the program's threads may go on calling while it exits.
  static auto& recorder = *new SubmissionRecorder;
  return recorder;
}

}  // namespace cc::layer
