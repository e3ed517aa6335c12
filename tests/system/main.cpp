#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "support/os/child_process.hpp"
#include "support/os/platform.hpp"
#include "support/os/signals.hpp"
#include "tests/system/helper_modes.hpp"

namespace cc {
namespace {

/// Sends each line back, until one tells it to do something else.
int serve(LineChannel& parent) {
  while (!parent.ended()) {
    const auto line = parent.receive(std::chrono::seconds(1));
    if (line == "exit") return 7;
    if (line == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
    if (line) parent.send(*line);
  }
  return 0;
}

int recurse(int depth) {
  std::array<volatile int, 1024> frame{};
  frame[0] = depth;
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

int help(const std::string& mode, const std::vector<std::string>& words) {
  const auto streams = prepare_standard_streams();
  if (mode == "arguments") {
    for (const std::string& word : words) std::fputs(fmt::format("[{}]\n", word).c_str(), stdout);
  }
  if (mode == "variable")
    std::fputs(environment(words.at(0).c_str()).value_or("unset").c_str(), stdout);
  if (mode == "exit") return std::stoi(words.at(0));
  if (mode == "sleep") std::this_thread::sleep_for(std::chrono::hours(1));
  if (mode == "overflow") {
    const auto handler = exit_on_crash("", 42);
    return recurse(0);
  }
  return 0;
}

}  // namespace

Finished run_to_end(const std::vector<std::string>& command, StartOptions options) {
  const TemporaryFolder folder;
  options.output = folder.path() / "output";
  RunningProgram program(command, options);
  std::optional<Ending> ending;
  while (!ending) ending = program.wait(std::chrono::milliseconds(5));
  return {.ending = *ending, .output = read_file(options.output)};
}

std::vector<std::string> helper_command(std::vector<std::string> words) {
  words.insert(words.begin(), {program_file().generic_string(), helper_flag});
  return words;
}

}  // namespace cc

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test, as it should.
int main(int argc, char** argv) {
  if (const auto parent = cc::parent_channel()) return cc::serve(*parent);
  if (argc > 2 && std::string(argv[1]) == cc::helper_flag)
    return cc::help(argv[2], {argv + 3, argv + argc});
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
