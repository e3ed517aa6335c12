#include "harness/isolate/isolated_task.hpp"

#include <fmt/core.h>

namespace cc {

IsolatedTask::IsolatedTask(const Isolation& isolation, const Request& request)
    : isolation_(&isolation), child_(isolation.launcher) {
  child_.channel().send(serialise(isolation.setup));
  child_.channel().send(serialise(request, isolation.catalog));
}

std::optional<Message> IsolatedTask::poll() {
  const auto line = child_.channel().receive(std::chrono::milliseconds(100));
  return line ? std::optional(read_message(*line)) : std::nullopt;
}

std::optional<std::string> IsolatedTask::death() {
  return child_.channel().ended() ? std::optional(child_.finish()) : std::nullopt;
}

Outcome IsolatedTask::wait(Seconds timeout, const std::function<void(const Message&)>& hear) {
  while (true) {
    if (const auto message = poll()) {
      if (const auto* ended = std::get_if<Ended>(&*message)) return {.failure = ended->failure};
      const auto* notice = std::get_if<Notice>(&*message);
      if (notice != nullptr && notice->awaits_user) timeout = Seconds::max();
      hear(*message);
    } else if (const auto how = death()) {
      return {.failure = "its process " + *how, .crashed = true};
    } else if (age_.elapsed() > timeout || isolation_->interrupted()) {
      return {.failure = fmt::format("it was stopped after {:.0f} s with no answer",
                                     age_.elapsed().count()),
              .crashed = true};
    }
  }
}

}  // namespace cc
