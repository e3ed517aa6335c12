#include "harness/measure/errand.hpp"

#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {

Errand::Errand(const std::function<void(const SendLine&)>& body)
    : child_([&](const SendLine& send) {
        std::string failure;
        try {
          body([&](std::string_view line) { send(dump({{"line", line}})); });
        } catch (const std::exception& error) {
          failure = error.what();
        }
        send(dump({{"failure", failure}}));
      }) {}

Outcome Errand::wait(Seconds timeout, const std::function<bool(const std::string&)>& hear) {
  Outcome outcome;
  while (true) {
    if (const auto line = child_.read_line(std::chrono::milliseconds(100))) {
      const Json message = Json::parse(*line);
      if (message.contains("failure"))
        return {.lines = outcome.lines, .failure = message.at("failure")};
      outcome.lines.push_back(message.at("line"));
      if (hear && hear(outcome.lines.back())) timeout = Seconds::max();
    } else if (child_.ended() || age_.elapsed() > timeout || interrupting_signal() != 0) {
      outcome.crashed = true;
      outcome.failure = child_.ended() ? "its process " + child_.finish()
                                       : fmt::format("it was stopped after {:.0f} s with no answer",
                                                     age_.elapsed().count());
      return outcome;
    }
  }
}

}  // namespace cc
