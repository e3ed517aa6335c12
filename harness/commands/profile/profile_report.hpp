// Formats a profile for the terminal, as JSON, and as a page with a heat map of the source.
#pragma once

#include "harness/commands/profile/profile_study.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// The passes, the findings and the gaps between APIs.
Document profile_summary(const ProfileStudy& study);

/// That, and the lines of each pass that take most time.
Document profile_document(const ProfileStudy& study);

std::string profile_json(const ProfileStudy& study);

std::string profile_page(const ProfileStudy& study);

// The words that the formats share.

TableRow line_titles();
/// A line's figures, under those titles.
TableRow line_figures(const LineProfile& line);

/// The lines of a shader's file, without their line ends. Empty for SPIR-V.
std::vector<std::string> source_text(const std::string& file);

}  // namespace cc
