#include "harness/measure/case_pairs.hpp"

#include "harness/results/comparison.hpp"
#include "harness/verify/cross_check.hpp"
#include "harness/verify/first_variant.hpp"
#include "harness/witness/order_probe.hpp"
#include "harness/witness/other_inputs.hpp"
#include "harness/witness/pass_by_pass.hpp"

namespace cc {

CaseRun* first_variant_for(const CaseRuns& runs, const Row& row) {
  CaseRun* first = nullptr;
  for (const auto& [index, run] : runs) {
    if (!row.first_variant.empty() && run->row().variant == row.first_variant &&
        (first == nullptr || differs_only_in_variant(run->row(), row)))
      first = run.get();
  }
  return first;
}

std::size_t OutputComparison::budget() const {
  // About two thirds of a second on one core.
  constexpr std::size_t whole = std::size_t{600} << 20U;
  std::set<std::string> variants;
  for (const Case& which : trial_->cases) variants.insert(trial_->workload_of(which).variant.name);
  return whole / variants.size() / (trial_->point.in_sweep ? 4 : 1);
}

void OutputComparison::learn_order(CaseRun& run, const Job& job) {
  if (job.workload->has_reference() || !probed_.emplace(run.row().variant, job.params).second)
    return;
  LoadedJob& loaded = run.loaded();
  raise_to(order_,
           probe_order_dependence(job, loaded.session().shaders(), loaded.contents(), budget()));
  for (const auto& [index, each] : *runs_) each->loaded().set_order_dependence(order_);
}

InterpreterWitness& OutputComparison::interpreter_for(CaseRun& run) {
  LoadedJob& loaded = run.loaded();
  return interpreters_
      .try_emplace(run.row().variant, loaded.job(), loaded.session().shaders(), loaded.contents(),
                   budget())
      .first->second;
}

void OutputComparison::compare_outputs(const Sizing& sizing) {
  judge_replays();
  std::map<std::string, std::pair<CaseRun*, std::vector<Witness>>> variants;
  for (const auto& [index, run] : *runs_) {
    auto& own =
        variants.try_emplace(run->row().variant, run.get(), std::vector<Witness>{}).first->second;
    own.second.push_back({.api = run->row().api,
                          .compiler = compiler_of(run->loaded().session().info()),
                          .ported = run->row().route.value_or(Routes{}).ported,
                          .has_latitude = run->loaded().job().makes_uneven_mipmaps(),
                          .tuning = run->row().tuned,
                          .verdict = &run->verdict()});
  }
  for (const auto& [name, own] : variants) {
    CaseRun& run = *own.first;
    cross_check(run.loaded().job().resources, own.second,
                [&](const Resource& resource, const Bytes& contents, const auto& dispute) {
                  return interpreter_for(run).opinion_on(resource, contents, dispute);
                });
  }
  for (const auto& [index, run] : *runs_) {
    if (CaseRun* first = first_variant_for(*runs_, run->row()))
      compare_with_first(first->loaded().job(), first->verdict(), run->loaded().job(),
                         run->verdict());
  }
  name_first_differences();
  compare_guessed_variants(sizing);
}

void OutputComparison::judge_replays() {
  const CaseRun* recorder = nullptr;
  for (const auto& [index, run] : *runs_) {
    Verification& verdict = run->verdict();
    if (verdict.complaint.empty() || !run->loaded().job().workload->recorded) continue;
    judge_on_recorded_inputs(run->loaded(), verdict, budget());
    if (verdict.is_capture_at_fault) recorder = run.get();
  }
  for (const auto& [index, run] : *runs_) {
    Verification& verdict = run->verdict();
    if (recorder == nullptr || verdict.complaint.empty()) continue;
    verdict.is_capture_at_fault = verdict.disputed = true;
    verdict.complaint =
        "the capture is at fault, or has been edited, since the driver that recorded it does not "
        "reproduce it. In this run, " +
        verdict.complaint;
  }
}

void OutputComparison::name_first_differences() {
  for (const auto& [index, run] : *runs_) {
    Verification& verdict = run->verdict();
    const Job& job = run->loaded().job();
    // A reference's workload has scratch that may rightly differ.
    if (!verdict.mismatch || job.order.size() < 2 || job.workload->has_reference() ||
        verdict.is_capture_at_fault || !run->row().first_variant.empty())
      continue;
    std::vector<CaseRun*> peers;
    for (const auto& [other_index, other] : *runs_) {
      if (other != run && other->row().variant == run->row().variant &&
          other->loaded().job().params == job.params)
        peers.push_back(other.get());
    }
    std::ranges::stable_partition(peers,
                                  [](CaseRun* peer) { return peer->verdict().complaint.empty(); });
    // A capture may name only a run of passes, which another case can narrow down.
    if (verdict.names_one_pass) continue;
    std::string sentence;
    for (CaseRun* peer : std::span(peers).first(std::min<std::size_t>(peers.size(), 2))) {
      if (sentence.empty())
        sentence = first_difference(run->loaded(), peer->loaded(), peer->row().api);
    }
    if (peers.empty()) sentence = first_difference_from_interpreter(run->loaded(), budget());
    if (!sentence.empty()) verdict.first_difference = sentence;
  }
}

void OutputComparison::compare_guessed_variants(Sizing sizing) {
  const std::optional<Growth>& growth = trial_->workload->growth;
  if (!growth) return;
  // Small enough for the interpreter to run every workgroup, and large enough to vary.
  for (auto& [name, size] : sizing.grown)
    size = std::min(size, growth->smallest(size) * growth->factor * growth->factor);
  std::map<std::string, OtherInputsVerdict> by_variant;
  for (const auto& [index, run] : *runs_) {
    CaseRun* first = first_variant_for(*runs_, run->row());
    Verification& verdict = run->verdict();
    if (first == nullptr || !verdict.complaint.empty()) continue;
    const auto [entry, is_new] = by_variant.try_emplace(run->row().variant);
    if (is_new)
      entry->second = compare_on_other_inputs(first->job_at(sizing, {}), run->job_at(sizing, {}),
                                              run->loaded().session().shaders(), budget());
    verdict.complaint = entry->second.complaint;
    verdict.disputed = !verdict.complaint.empty();
    std::ranges::copy(entry->second.warnings, std::back_inserter(verdict.warnings));
  }
}

void share_memory(const CaseRuns& runs, CaseRun& variant, const Verification& verdict) {
  CaseRun* first = first_variant_for(runs, variant.row());
  if (first != nullptr && differs_only_in_variant(first->row(), variant.row()))
    variant.loaded().share_storage(first->loaded(),
                                   resources_in_common(variant.loaded().job(), verdict));
}

}  // namespace cc
