#include "harness/measure/dissect.hpp"

#include <fmt/core.h>

namespace cc {
namespace {

void list_barriers(const Rig& rig, Row& row) {
  const std::vector<Dispatch>& dispatches = rig.plan().dispatches;
  for (std::size_t i = 0; i < dispatches.size(); ++i) {
    const std::string edge =
        fmt::format("{} -> {}{}", rig.pass_of((i == 0 ? dispatches.size() : i) - 1).label,
                    i == 0 ? "next " : "", rig.pass_of(i).label);
    const std::string text = rig.station().backend().describe(dispatches[i].before);
    // Of an edge that recurs, the widest.
    if (text.size() > row.barriers[edge].size()) row.barriers[edge] = text;
  }
}

/// Runs whole iterations a stretch at a time, so that the pass sees the data that it would.
Elapsed time_pass(Rig& rig, const std::string& label) {
  constexpr std::size_t longest_stretch = 64;
  Elapsed total;
  rig.reset();
  for (std::size_t first = 0, end = 0; first < rig.steps(); first = end) {
    while (end < rig.steps() && end - first < longest_stretch &&
           &rig.pass_of(end) == &rig.pass_of(first))
      ++end;
    const Elapsed elapsed = rig.run({.first = first, .count = end - first});
    if (rig.pass_of(first).label == label) total += elapsed;
  }
  return total;
}

}  // namespace

std::map<std::string, std::function<Elapsed()>> dissect(Contender& contender, Seconds sample_time) {
  Rig& rig = contender.rig();
  std::map<std::string, std::function<Elapsed()>> parts;
  if (rig.job().order.empty()) return parts;
  list_barriers(rig, contender.row());
  for (const Kernel& kernel : rig.job().kernels)
    parts[kernel.pass->label] = [&rig, label = kernel.pass->label] {
      return time_pass(rig, label);
    };
  if (parts.size() == 1) parts.clear();
  // Group counts that are read before they are written could hang the device.
  const bool indirect = std::ranges::any_of(
      rig.plan().dispatches, [](const Dispatch& dispatch) { return dispatch.indirect != nullptr; });
  if (indirect || !rig.station().backend().heeds("barriers", rig.settings())) return parts;
  const auto pacer = std::make_shared<Pacer>(rig);
  pacer->calibrate(sample_time);
  parts["no barriers"] = [&rig, pacer, usual = rig.settings().barriers] {
    rig.set_barriers(Barriers::none);
    const Elapsed elapsed = pacer->sample();
    rig.set_barriers(usual);
    return elapsed;
  };
  return parts;
}

}  // namespace cc
