// Lists what must change in a program for its port to Vulkan: in the shaders, in the barriers and
// in the host code. Every format of `compare port` opens with it.
#pragma once

#include "harness/commands/port/port_findings.hpp"

namespace cc {

/// Each entry is one thing to do, in whole sentences.
struct PortChecklist {
  std::vector<std::string> shaders;
  std::vector<std::string> barriers;
  std::vector<std::string> host;
};

PortChecklist port_checklist(const PortStudy& study, const PortFindings& findings);

}  // namespace cc
