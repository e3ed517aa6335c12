// The values of the options that several commands share. Options that only one command has are
// members of that command's class, in harness/commands.
#pragma once

#include "harness/execute/trial.hpp"
#include "harness/peak/pairing.hpp"

namespace cc {

struct Options {
  std::string command_line;
  std::vector<Path> files;
  std::vector<std::string> apis;  ///< Those that were asked for by name.
  std::vector<const Backend*> backends;
  std::string device;
  PairingChoices pairing;
  std::string filter;
  Overrides overrides;
  std::set<std::string> set_as_float;  ///< Those of them that were written with a decimal point.
  ShaderOptions shader;
  AxisChoices axes;
  RunOptions run;
  Path out;
  bool force = false;
  std::string format;      ///< Of standard output, or of a subcommand's product.
  std::string out_format;  ///< Of a run's `out`.
  Path peaks;
  bool list = false;
  bool quick = false;
  bool watch = false;
  bool anonymous = false;
};

}  // namespace cc
