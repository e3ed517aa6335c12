// Formats a porting study as a document or as JSON. These functions only word the findings, and
// compute nothing.
#pragma once

#include "harness/commands/port/port_findings.hpp"
#include "harness/report/html/html.hpp"

namespace cc {

/// The verdict and the checklist, and then the measurements and the tables behind them.
PageLead port_sections(const PortStudy& study, const PortFindings& findings, bool shows_patch);

/// Those sections in one document.
Document port_document(const PortStudy& study, const PortFindings& findings, bool shows_patch);

std::string port_json(const PortStudy& study, const PortFindings& findings);

// The words that the formats share.

/// The answers, a sentence each: whether outputs agree, which is faster, and why.
std::vector<std::string> port_conclusions(const PortStudy& study, const PortFindings& findings);

/// Its shader, name, kind, declared binding and place on Vulkan.
TableRow binding_line(const BindingMove& move);

}  // namespace cc
