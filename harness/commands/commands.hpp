// The list of commands. Each has a folder here, whose command.cpp declares its options and runs it.
// To add one, make its folder, declare its function below and add it to `all_commands` before
// `run_command`, which must stay last. Then describe it in packaging/compute-compare.1 and in the
// manual, and count it in tests/product/test_install.py.
#pragma once

#include "harness/cli/subcommand.hpp"

namespace cc {

std::unique_ptr<Subcommand> devices_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> init_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> emit_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> port_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> check_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> profile_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> capture_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> inspect_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> ab_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> tune_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> doctor_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> report_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> diff_command(CLI::App& root, OptionGroups& shared);
std::unique_ptr<Subcommand> run_command(CLI::App& root, OptionGroups& shared);

/// In the order of --help. The last has no name, and runs when the arguments name no other.
inline constexpr std::array all_commands = {
    devices_command, init_command,    emit_command,    port_command, check_command,
    profile_command, capture_command, inspect_command, ab_command,   tune_command,
    doctor_command,  report_command,  diff_command,    run_command};

}  // namespace cc
