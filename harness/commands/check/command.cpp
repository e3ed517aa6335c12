// `compare check` runs a workload in the interpreter, and prints the undefined behaviour that
// harness/check finds.

#include <fmt/format.h>

#include "harness/barriers/barrier_wording.hpp"
#include "harness/check/check_workload.hpp"
#include "harness/commands/commands.hpp"
#include "harness/job/resolve.hpp"
#include "harness/report/text/junit.hpp"
#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Json finding_json(const WorkloadFinding& found) {
  const interpreter::Finding& finding = found.finding;
  Json json = {{"kind", name_of(finding.kind)}, {"file", finding.place.file},
               {"line", finding.place.line},    {"message", found.diagnostic().sentences()},
               {"mend", finding.fix},           {"guessed", found.rests_on_guesses}};
  if (!finding.variable.empty()) json["variable"] = finding.variable;
  if (finding.other) json["other"] = {{"file", finding.other->file}, {"line", finding.other->line}};
  if (finding.invocations != 0) {
    json["invocation"] = finding.invocation;
    json["count"] = finding.invocations;
  }
  return json;
}

std::string check_json(const Workload& workload, const CheckReport& report) {
  Json json = {{"findings", Json::array()},
               {"cautions", Json::array()},
               {"notes", report.notes},
               {"printed", report.printed},
               {"assumptions", workload.assumptions},
               {"complete", report.is_complete}};
  for (const WorkloadFinding& found : report.findings)
    json["findings"].push_back(finding_json(found));
  for (const Diagnostic& caution : report.cautions) json["cautions"].push_back(caution.text());
  if (const GuessEvidence& evidence = workload.evidence; evidence.lines_run != 0) {
    json["coverage"] = {{"lines", evidence.lines_run + evidence.lines_missed.size()},
                        {"run", evidence.lines_run},
                        {"never_run", Json::array()}};
    for (const SourceLocation& line : evidence.lines_missed)
      json["coverage"]["never_run"].push_back({{"file", line.file}, {"line", line.line}});
  }
  return dump(json, 2) + "\n";
}

/// A finding stays on one line, for editors and for grep.
std::string check_text(const Workload& workload, const CheckReport& report) {
  std::vector<std::string> lines = report.printed;
  for (const WorkloadFinding& found : report.findings)
    lines.push_back(found.diagnostic().compiler_style());
  const std::size_t count = report.findings.size();
  lines.push_back(fmt::format("{}: {} finding{}{}.", workload.name,
                              count == 0 ? "no" : std::to_string(count), count > 1 ? "s" : "",
                              report.is_complete ? "" : " in what was checked"));
  for (const Diagnostic& caution : report.cautions)
    lines.push_back("  - Caution: " + caution.text());
  for (const std::string& note : report.notes) lines.push_back("  - " + note);
  for (const std::string& assumption : workload.assumptions)
    lines.push_back("  - Guessed: " + assumption);
  std::ranges::transform(lines, lines.begin(), printable);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

/// A test for each finding, or else one for the whole workload.
std::string check_junit(const Workload& workload, const CheckReport& report) {
  std::vector<JunitTest> tests;
  std::vector<std::string> names;
  for (const WorkloadFinding& found : report.findings) {
    const Diagnostic finding = found.diagnostic();
    tests.push_back(
        {.group = workload.name,
         .name = add_distinct(names, fmt::format("{} at {}", finding.kind, finding.location)),
         .outcome = JunitTest::Outcome::failure,
         .message = finding.sentences(),
         .location = finding.location});
  }
  if (tests.empty())
    tests.push_back({.group = workload.name,
                     .name = "no undefined behaviour",
                     .outcome = report.has_unfinished_pass ? JunitTest::Outcome::error
                                                           : JunitTest::Outcome::passed,
                     .message = "A pass never finished, so it is not known to be free of faults.",
                     .output = split(check_text(workload, report), '\n')});
  return junit_xml("check", tests);
}

void add_missing_barriers(const Job& job, ShaderCache& shaders, CheckReport& report) {
  const BarrierReviews reviews = review_barriers(job, shaders);
  for (const BarrierReview& review : reviews.list) {
    if (review.missing.empty()) continue;
    const Diagnostic missing = missing_barrier_diagnostic(review);
    report.findings.push_back({.finding = {.kind = interpreter::Kind::missing_barrier,
                                           .place = missing.location,
                                           .variable = review.missing.front().resource,
                                           .description = missing.message,
                                           .fix = missing.fix}});
  }
  if (!reviews.list.empty()) report.notes.push_back(barrier_headline(reviews));
}

class CheckCommand final : public Subcommand {
public:
  CheckCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "check", "Find undefined behaviour, by line, with no GPU") {
    shared.add_files(app_, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    shared.add_set(app_);
    shared.add_shader_options(app_);
    app_.add_flag("--quick", shared.options().quick, "Use the workload's small sizes");
    app_.add_flag("--full", full_,
                  "Skip no workgroup, sweep point or tuning candidate, however long that takes");
    add(app_, "--dump", "DIR", "Write each resource as the interpreter leaves it; implies --full",
        into(dump_));
    add(app_, "--out", "NAME.xml", "Also write the findings as JUnit XML",
        into(shared.options().out));
    shared.add_force(app_);
    shared.add_json(app_);
    app_.footer(
        "Exit status: 0 with no finding, 1 with some or if a pass never finished, 2 for bad "
        "input.");
  }

  bool writes_junit(const Options& options) const override {
    return options.out.extension() == ".xml";
  }

  int run(Context& context) override {
    const Options& options = context.options;
    if (!options.out.empty() && options.out.extension() != ".xml")
      throw InputError("--out={}: check writes only JUnit XML, to a name that ends in .xml",
                       options.out.generic_string());
    const Workload workload = context.workloads().front();
    context.approve_out(OutputKind::junit);
    const CheckOptions wanted{.points = points_of(workload, options.overrides, options.quick, {}),
                              .full = full_ || !dump_.empty(),
                              .tries_candidates = dump_.empty(),
                              .dump = dump_};
    if (!wanted.dump.empty() && wanted.points.size() > 1)
      throw InputError("--dump takes no sweep; choose one point with --set");
    if (!wanted.dump.empty()) {
      const Job job =
          resolve(workload, params_at(workload, wanted.points.front(), {}), context.shaders);
      require_file_names({workload.name});
      context.outputs.approve_dump(wanted.dump / workload.name / "check", job.resource_names());
    }
    context.terminal.show_progress("checking " + workload.name);
    CheckReport report;
    try {
      report = check_workload(workload, wanted, context.shaders);
    } catch (const Unsupported& error) {
      report.notes = {error.what()};
    }
    add_missing_barriers(
        resolve(workload, params_at(workload, wanted.points.front(), {}), context.shaders),
        context.shaders, report);
    if (!report.has_run && report.findings.empty())
      throw InputError("{} could not be checked. {}", workload.name, fmt::join(report.notes, " "));
    if (!options.out.empty()) context.deliver(OutputKind::junit, check_junit(workload, report));
    context.terminal.print(options.format == "json" ? check_json(workload, report)
                                                    : check_text(workload, report));
    if (report.findings.empty() && report.has_unfinished_pass)
      throw Error(
          "a pass of {} never finished, so it is not known to be free of faults; try --full, or a "
          "smaller size",
          workload.name);
    return report.findings.empty() ? 0 : 1;
  }

private:
  bool full_ = false;
  Path dump_;
};

}  // namespace

std::unique_ptr<Subcommand> check_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<CheckCommand>(root, shared);
}

}  // namespace cc
