// A worker's messages as JSON.

#include "harness/isolate/protocol.hpp"
#include "harness/results/json.hpp"

namespace cc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerSetup, offline_target, offline_timeout_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseProgress, place, stage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CandidateProgress, candidate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, place, row)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, test, status, verdict, figures, columns, table)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompiledShader, workload, shader, pass, target, api, driver,
                                   params, axes, refusal, is_fault, invocations, statistics,
                                   assembly, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLocation, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, kind, location, message, fix)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CountedWork, flops, bytes, working_set, error, caveat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineProfile, location, flops, instructions, active_instructions,
                                   requests, transactions, shared_requests, bank_passes, texels,
                                   share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProfileFinding, diagnostic, factor, share, gain)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassProfile, label, shader, why_uncounted, work, bound,
                                   estimated_time, time_at_peak, code, lines, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FirstDifference, pass, cause, name, message, effect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassPair, first, second, shader, second_shader)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageDifference, title, caption, pictures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkloadDiff, api, pairs, difference, later_pairs, images,
                                   warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Notice, text, awaits_user)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ended, failure)

namespace {

template <std::size_t kind = 0>
Message message_numbered(std::size_t wanted, const Json& body) {
  if constexpr (kind + 1 < std::variant_size_v<Message>) {
    if (kind != wanted) return message_numbered<kind + 1>(wanted, body);
  }
  return body.get<std::variant_alternative_t<kind, Message>>();
}

}  // namespace

std::string serialise(const WorkerSetup& setup) { return dump(setup); }

WorkerSetup read_setup(const std::string& line) { return Json::parse(line); }

std::string serialise(const Message& message) {
  return dump({{"kind", message.index()},
               {"body", std::visit([](const auto& body) { return Json(body); }, message)}});
}

Message read_message(const std::string& line) {
  const Json json = Json::parse(line);
  return message_numbered(json.at("kind"), json.at("body"));
}

}  // namespace cc
