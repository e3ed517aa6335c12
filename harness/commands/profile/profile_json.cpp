#include "harness/commands/profile/profile_report.hpp"
#include "harness/explain/gap_report.hpp"

namespace cc {
namespace {

Json line_json(const LineProfile& line) {
  return {{"file", line.location.file},
          {"line", line.location.line},
          {"flops", line.flops},
          {"instructions", line.instructions},
          {"requests", line.requests},
          {"transactions", line.transactions},
          {"shared_requests", line.shared_requests},
          {"bank_passes", line.bank_passes},
          {"texels", line.texels},
          {"active_lanes", line.active_lanes()},
          {"share", line.share}};
}

Json api_json(const ProfileStudy& study, const PassProfile& pass, const Row& row) {
  const Json whole = row;
  Json json = {{"time", row.time()}, {"share", study.share_on(row, pass)}};
  for (const char* key : {"gflops", "gbps", "peak_gflops", "peak_gbps", "percent_of_peak",
                          "precision", "memory", "timer"}) {
    if (whole.contains(key)) json[key] = whole[key];
  }
  return json;
}

Json pass_json(const ProfileStudy& study, const PassProfile& pass) {
  Json json = {{"pass", pass.label},      {"shader", pass.shader},  {"share", study.share_of(pass)},
               {"times", Json::object()}, {"apis", Json::object()}, {"lines", Json::array()},
               {"flops", nullptr},        {"bytes", nullptr},       {"bound", nullptr},
               {"time_at_peak", nullptr}};
  for (const Row& row : study.rows_of(pass)) {
    json["times"][row.api] = row.time();
    json["apis"][row.api] = api_json(study, pass, row);
  }
  if (!pass.why_uncounted.empty()) {
    json["reason"] = pass.why_uncounted;
    return json;
  }
  json.update({{"flops", pass.work.all_flops()},
               {"flops_by_precision", pass.work.flops},
               {"bytes", pass.work.bytes},
               {"count_error", pass.work.error},
               {"bound", name_of(pass.bound)},
               {"estimated_time", pass.estimated_time},
               {"time_at_peak", pass.time_at_peak}});
  if (!pass.work.caveat.empty()) json["count_caveat"] = pass.work.caveat;
  for (const auto& [name, value] : pass.code) json[name] = value;
  for (const LineProfile& line : pass.lines) json["lines"].push_back(line_json(line));
  return json;
}

}  // namespace

std::string profile_json(const ProfileStudy& study) {
  const GpuModel& gpu = study.profile.gpu;
  Json json = {{"workload", study.workload->name},
               {"device", *study.device},
               {"model",
                {{"description", gpu.description()},
                 {"reference", gpu.is_reference},
                 {"subgroup_size", gpu.geometry.subgroup_size},
                 {"sector_bytes", gpu.geometry.sector_bytes},
                 {"banks", gpu.geometry.banks}}},
               {"assumptions", study.workload->assumptions},
               {"cases", study.rows},
               {"passes", Json::array()},
               {"findings", Json::array()},
               {"api_gaps", api_gaps_json(study.gaps)}};
  for (const PassProfile& pass : study.profile.passes)
    json["passes"].push_back(pass_json(study, pass));
  for (const RankedFinding& each : study.findings()) {
    const auto& [diagnostic, factor, share, gain] = *each.finding;
    json["findings"].push_back({{"kind", diagnostic.kind},
                                {"file", diagnostic.location.file},
                                {"line", diagnostic.location.line},
                                {"message", diagnostic.message},
                                {"mend", diagnostic.fix},
                                {"factor", factor},
                                {"share", share},
                                {"gain", gain},
                                {"minor", each.is_minor()},
                                {"pass", each.pass->label},
                                {"frame_share", each.frame_share}});
  }
  return dump(json, 1) + "\n";
}

}  // namespace cc
