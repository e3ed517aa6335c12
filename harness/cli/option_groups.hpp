// Helpers that declare command-line options with CLI11, and the groups of options that several
// commands share, such as those that choose devices. A command's constructor calls these.
#pragma once

#include <CLI/CLI.hpp>

#include "harness/cli/options.hpp"

namespace cc {

/// Is given each value of an option. Throws InputError.
using Take = std::function<void(const std::string&)>;

template <typename Value>
Take into(Value& value) {
  return [&value](const std::string& text) { value = text; };
}

double number_in(const std::string& text, const std::string& option);
Seconds seconds_in(const std::string& text, const std::string& option);

CLI::Option* add(CLI::App& app, const std::string& names, const std::string& type,
                 const std::string& help, const Take& take);
CLI::Option* add_choice(CLI::App& app, const std::string& name,
                        const std::vector<std::string>& choices, const std::string& help,
                        const Take& take);
void add_list(CLI::App& app, const std::string& name, const std::vector<std::string>& choices,
              const std::string& help, const Take& take);

/// The options that several commands share.
class OptionGroups {
public:
  OptionGroups(Options& options, std::span<const Backend> backends);

  void add_files(CLI::App& app, const std::string& name, const std::string& help, int least,
                 int most);
  void add_out(CLI::App& app);
  void add_force(CLI::App& app);
  void add_json(CLI::App& app);
  void add_devices(CLI::App& app);
  void add_set(CLI::App& app);
  void add_shader_options(CLI::App& app);
  void add_axis(CLI::App& app, const Axis& axis);
  /// Devices, --set, shaders' options and --quick.
  void add_measuring(CLI::App& app);
  /// Those, and all else of a command that makes a results file.
  void add_running(CLI::App& app);
  void add_benchmark_flags(CLI::App& app);
  /// --no-tune, --retune and --watch.
  void add_repeating(CLI::App& app);

  Options& options() const { return options_; }
  const std::vector<const Axis*>& axes() const { return axes_; }

private:
  Options& options_;
  std::span<const Backend> backends_;
  std::vector<const Axis*> axes_;
};

}  // namespace cc
