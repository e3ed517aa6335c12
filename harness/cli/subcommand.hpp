// The interface of one command, such as `compare check`. Each folder of harness/commands has one
// class that implements it. The constructor declares the command's options and keeps their values
// in members. Options that several commands share come from OptionGroups, and arrive in Context.
#pragma once

#include "harness/cli/context.hpp"
#include "harness/cli/option_groups.hpp"

namespace cc {

class Subcommand : public NonCopyable {
public:
  const CLI::App& app() const { return app_; }

  /// The arguments that are to be parsed. A command that runs another program keeps the rest.
  virtual std::span<const std::string> own_arguments(std::span<const std::string> arguments) {
    return arguments;
  }

  /// Works out what follows from several options together. Throws InputError.
  virtual void settle(Options& /*options*/) {}

  /// Whether --out is for JUnit XML.
  virtual bool writes_junit(const Options& /*options*/) const { return false; }

  /// Returns the exit status. InputError becomes status 2, and any other exception status 1.
  virtual int run(Context& context) = 0;

protected:
  /// For `compare` itself, with no word that names a command.
  explicit Subcommand(CLI::App& root) : app_(root) {}
  Subcommand(CLI::App& root, const char* name, const char* help)
      : app_(*root.add_subcommand(name, help)->footer("")) {}

  CLI::App& app_;
};

}  // namespace cc
