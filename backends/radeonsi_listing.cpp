#include "backends/radeonsi_listing.hpp"

#include <regex>

#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {

void ask_for_radeonsi_listings() {
  const auto usual = environment("AMD_DEBUG");
  set_environment("AMD_DEBUG", (usual ? *usual + "," : "") + "cs,asm,stats");
}

void read_radeonsi_listing(const std::string& printed, ProgramInfo& info) {
  static const std::regex figure(R"(([A-Za-z ]+): (\d+)( bytes.*)?)");
  static const std::regex wave(R"(\(CS, W(\d+)\))");
  enum class Part : std::uint8_t { other, assembly, statistics } part = Part::other;
  bool is_the_drivers_own = false;
  for (const std::string& line : split(printed, '\n')) {
    std::smatch found;
    if (line.starts_with("Internal shader")) is_the_drivers_own = true;
    if (line.starts_with("*****")) {
      part = Part::other;
      is_the_drivers_own = false;
    } else if (is_the_drivers_own) {
      continue;
    } else if (line.ends_with(" disassembly:")) {
      part = Part::assembly;
      info.assembly.clear();
    } else if (line == "*** SHADER STATS ***") {
      part = Part::statistics;
    } else if (part == Part::assembly) {
      info.assembly += line + "\n";
    } else if (part == Part::statistics && std::regex_match(line, found, figure)) {
      info.statistics[found[1]] = std::stod(found[2]);
    } else if (line.starts_with("Shader Stats:") && std::regex_search(line, found, wave)) {
      info.statistics["Subgroup size"] = std::stod(found[1]);
    }
  }
}

}  // namespace cc
