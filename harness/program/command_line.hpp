// Parses the command line. It has every command declare its options, lets CLI11 read the arguments,
// and returns the command that they name.
#pragma once

#include "harness/cli/subcommand.hpp"

namespace cc {

class CommandLine : NonCopyable {
public:
  explicit CommandLine(std::span<const Backend> backends);

  /// Null if it has answered --help or --version. Throws InputError.
  Subcommand* parse(std::span<const std::string> arguments);

  const Options& options() const { return options_; }

private:
  /// The command of that name, or else the one that has none.
  Subcommand& command_named(const std::string& name) const;
  void refuse_extras() const;

  std::span<const Backend> backends_;
  Options options_;
  OptionGroups shared_;
  CLI::App app_;
  std::vector<std::unique_ptr<Subcommand>> commands_;
};

}  // namespace cc
