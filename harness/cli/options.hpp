#pragma once

#include "harness/execute/trial.hpp"
#include "harness/peak/pairing.hpp"
#include "harness/study/emit.hpp"

namespace cc {

/// The command line, checked as far as it can be without reading a file.
struct Options {
  std::string command;  ///< "run", or a subcommand.
  std::string command_line;
  std::vector<Path> files;
  std::vector<std::string> apis;  ///< Those that were asked for by name.
  std::vector<const Backend*> backends;
  std::string device;
  PairingChoices pairing;
  std::vector<std::string> targets;
  bool assembly = false;
  std::string filter;
  Overrides overrides;
  std::set<std::string> set_as_real;  ///< Those of them that were written with a decimal point.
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
  bool full = false;
  bool show = false;
  bool watch = false;
  std::string revision;
  std::string baseline;  ///< An API.
  EmitTarget emit_target = EmitTarget::vulkan_glsl;
  bool anonymous = false;
  std::string pass;
  std::optional<double> fail_above;
  Path folder;                       ///< Of a capture.
  std::size_t frame = 0;             ///< 0 for the first that dispatches.
  std::vector<std::string> program;  ///< With its arguments.
};

/// Nothing if it has answered --help or --version. Throws InputError.
std::optional<Options> parse_options(std::span<const std::string> arguments,
                                     std::span<const Backend> backends);

}  // namespace cc
