// The sentences with which a report opens. They answer a reader's first questions, so that the
// tables are needed only for detail. The page keeps a set for each choice of its filters.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

/// What some workloads show of one device.
struct Answers {
  std::string peaks;   ///< How near does it come to its peaks?
  std::string apis;    ///< Which API is faster, and where?
  std::string faults;  ///< Was anything wrong?
};

/// `api` is empty unless the workloads come from only_api(). Nothing if the device ran none.
std::optional<Answers> answers_for(std::span<const ReportedWorkload> workloads, std::size_t device,
                                   const std::string& api);

/// What `compare ab` found of one variant, against the first.
struct VariantAnswer {
  std::string headline;              ///< Whether it is faster, and whether it is still right.
  std::vector<std::string> details;  ///< One for each API, device and point.
  bool is_faulty = false;
};

std::vector<VariantAnswer> variant_answers(const Report& report);

}  // namespace cc
