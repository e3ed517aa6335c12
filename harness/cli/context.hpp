// What every command is given: its options, the terminal, and the services that commands share,
// such as finding devices, opening workloads and writing output files.
#pragma once

#include "harness/cli/options.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/isolate/device_inventory.hpp"
#include "harness/output/output_guard.hpp"

namespace cc {

/// What the entry point gives a command.
struct Context {
  Options options;
  Terminal& terminal;
  OutputGuard outputs;
  ShaderCache shaders;
  Isolation isolation;
  /// From now on an interrupt does not end the program, but shows in `isolation`.
  std::function<void()> catch_interrupts;
  std::optional<TemporaryFolder> spare_cache;
  bool lacks_named_api = false;  ///< --api names one that no chosen device has: exit status 1.

  mutable bool has_delivered = false;

  bool searches_for_guesses = true;  ///< False in a command that never runs a shader.
  /// The latest guess for each bare shader, by its file's name. --watch and `ab --rev` open other
  /// versions of that file, which must get the same inputs.
  std::map<Path, Workload> guesses;

  /// A .toml file, a shader, or the name of a built-in workload. Throws InputError.
  Workload open(const Path& file, const ShaderOptions& given);

  /// Finds the devices and warns of each API that is absent. Throws Error if there is no device.
  /// If the user's cache folder cannot be used, drivers get a temporary one from here on.
  DeviceInventory inventory();
  /// The same, for a command that can do without a device.
  DeviceInventory optional_inventory();

  /// The workloads of the files on the command line, or else the catalog's. Throws InputError.
  std::vector<Workload> workloads();

  /// Applies --set to the workloads, and resolves each at every point. Throws InputError.
  std::vector<Workload> validated(std::vector<Workload> workloads);

  /// Throws OverwriteRefused unless --out, if it was given, may be written as that kind of file.
  void approve_out(OutputKind kind) const;

  /// Writes a command's product to --out, or else to standard output.
  void deliver(OutputKind kind, std::string_view bytes) const;

  /// `--format`, or else the one that the extension of `--out` names, or else "table".
  std::string format(const std::vector<std::string>& formats) const;

  /// Warns if the extension of `--out` promises another format than the one that it is given.
  void warn_of_misleading_name(const std::string& format) const;
};

/// Gives each workload its hash. Only rows need that, and it reads all of the workload's data.
std::vector<Workload> with_hashes(std::vector<Workload> workloads);

}  // namespace cc
