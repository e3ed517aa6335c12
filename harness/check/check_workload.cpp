#include "harness/check/check_workload.hpp"

#include <fmt/format.h>

#include "harness/check/settings.hpp"
#include "harness/check/subgroup_sizes.hpp"
#include "harness/job/resolve.hpp"
#include "harness/verify/verify.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

// In additions, of which a core does about a thousand million a second.
constexpr std::size_t usual_budget = std::size_t{3} << 30U;
constexpr std::size_t usual_group_limit = std::size_t{1} << 30U;

/// The other points and tunings that were sampled go without saying.
constexpr std::size_t most_sampling_notes = 3;

/// A guard that is missing lets the same invocations overrun every array that they index.
void merge_overruns(std::vector<interpreter::Finding>& findings) {
  for (auto first = findings.begin(); first != findings.end(); ++first) {
    std::vector<std::string> others;
    const auto is_same_fault = [&](const interpreter::Finding& other) {
      const bool same =
          first->index &&
          std::tie(other.invocation, other.invocations, other.dispatch, other.index) ==
              std::tie(first->invocation, first->invocations, first->dispatch, first->index);
      if (same)
        others.push_back(fmt::format("'{}' on {}", other.variable,
                                     interpreter::name_from(first->place, other.place)));
      return same;
    };
    findings.erase(std::remove_if(first + 1, findings.end(), is_same_fault), findings.end());
    if (!others.empty())
      first->description +=
          fmt::format(" The same invocations overrun {}.", fmt::join(others, ", "));
  }
}

/// Why the guess may be the cause of a finding; empty if it is the shader's.
std::string doubt_about(const interpreter::Finding& finding, const GuessEvidence& evidence) {
  if (evidence.findings.contains(finding.key)) return evidence.findings.at(finding.key);
  // The small grid may have had too few workgroups to show a race.
  return finding.is_often_caused_by_inputs() && finding.kind != interpreter::Kind::race &&
                 evidence.settled_lines.contains(finding.place.line)
             ? "A smaller grid avoids this, so the guessed size or data is the likely cause."
             : "";
}

class WorkloadCheck {
public:
  WorkloadCheck(const Workload& workload, const CheckOptions& options, ShaderCache& shaders)
      : workload_(workload), options_(options), shaders_(shaders) {}

  CheckReport run() {
    const CheckSettings settings = settings_to_check(workload_, options_);
    if (settings.left_out != 0) {
      note(
          "Of {} combinations of sweep points and tuning candidates, {} were checked, with each "
          "point and each candidate among them; --full checks them all.",
          with_commas(static_cast<double>(settings.points.size()) + settings.left_out),
          settings.points.size());
      report_.is_complete = false;
    }
    budget_ = usual_budget / settings.points.size();
    // By tuning, since each is another program.
    std::map<Params, std::vector<Point>> by_tuning;
    for (const Point& point : settings.points)
      by_tuning[tuning_at(workload_, point)].push_back(point);
    const Params defaults = tuning_at(workload_, settings.points.front());
    check_points(by_tuning.extract(defaults).mapped(), settings.points.size() > 1);
    for (const auto& [tuning, points] : by_tuning) {
      try {
        check_points(points, true);
      } catch (const InputError& error) {
        // As with #error. The tuner drops such a candidate too, so nothing that can run is skipped.
        if (ruled_out_++ == 0)
          why_ruled_out_ = format_params(tuning) + ": " + split(error.what(), '\n').front();
      }
    }
    if (ruled_out_ != 0)
      note("The workload rules out {} of the tunings, such as {}", ruled_out_, why_ruled_out_);
    return std::move(report_);
  }

private:
  template <typename... Args>
  void note(fmt::format_string<Args...> text, Args&&... args) {
    add_once(report_.notes, fmt::format(text, std::forward<Args>(args)...));
  }

  Job job_at(const Point& point) const {
    return resolve(workload_, params_at(workload_, point, options_.scale), shaders_);
  }

  /// `is_named` says whether findings should cite their point.
  void check_points(const std::vector<Point>& points, bool is_named) {
    is_stopped_ = has_given_up_ = false;
    bool has_whole_run = false;
    for (const Point& point : points)
      has_whole_run |= check_job(job_at(point), is_named ? format_params(point.requested) : "");
    if (!has_whole_run && !is_stopped_) has_whole_run = check_smaller(points.front(), is_named);
    // Where workgroups wait for each other, one of a sample may wait for ever for one that was
    // skipped. A run that skipped none settles that.
    report_.has_unfinished_pass |= has_given_up_ && (!has_whole_run || !was_sampling_);
  }

  /// Data that flows from pass to pass can be followed only where no workgroup is skipped.
  /// Returns whether there was a smaller size, and every workgroup of it was run.
  bool check_smaller(const Point& full, bool is_named) {
    Point point = full;
    point.quick = true;
    for (const Param& param : workload_.quick) point.requested.erase(param.name);
    if (const auto& growth = workload_.growth)
      point.requested[growth->param] =
          growth->smallest(params_at(workload_, full, options_.scale).at(growth->param));
    Params changed = params_at(workload_, point, options_.scale);
    std::erase_if(changed,
                  [before = params_at(workload_, full, options_.scale)](const auto& param) {
                    return before.at(param.first) == param.second;
                  });
    if (changed.empty()) return false;
    const std::string size = format_params(changed);
    if (is_named) changed.merge(tuning_at(workload_, point));
    const bool was_complete = report_.is_complete;
    bool is_whole = false;
    try {
      is_whole = check_job(job_at(point), format_params(changed), false);
      if (is_whole) note("With {}, every workgroup was run.", size);
    } catch (const InputError&) {
      note("It could not be shrunk to {}, since its data or its shaders fix the size.", size);
    }
    report_.is_complete = was_complete;
    return is_whole;
  }

  /// Returns whether every workgroup was run.
  bool check_job(const Job& job, const std::string& setting, bool is_asked = true) {
    for (const Kernel& kernel : job.kernels) {
      for (const auto& [api, code] : kernel.ports) {
        if (!code.native) continue;
        note("Not checked: {}, which is not a shader.",
             code.native->file.lexically_normal().generic_string());
        report_.is_complete = false;
      }
    }
    const std::set<std::string> versions = shader_versions(job);
    bool is_whole = true;
    for (const std::string& api : versions) {
      try {
        InterpretedJob interpreted(job, api, shaders_, contents_);
        // Only the comparisons of outputs need this, and a reference has its own rules.
        if (!workload_.has_reference())
          interpreted.loaded().set_order_dependence(find_order_dependences(job));
        is_whole &=
            check_version(interpreted, setting, budget_ / versions.size(), is_asked && api.empty());
      } catch (const Unsupported& error) {
        note("Not checked, because {}.", error.what());
        report_.is_complete = is_whole = false;
      }
    }
    return is_whole;
  }

  bool check_version(InterpretedJob& job, const std::string& setting, std::size_t budget,
                     bool is_main) {
    const bool uses_subgroups = !job.subgroup_uses().empty();
    const bool varies_subgroups = uses_subgroups && !job.has_matrices();
    if (varies_subgroups) budget /= subgroup_sizes.size();
    GroupSchedule schedule(options_.full ? std::nullopt : std::optional(budget),
                           usual_group_limit << (options_.full ? 5U : 0U));
    Interpretation outcome = job.run({.subgroup_size = subgroup_sizes.front()}, schedule);
    const bool is_whole = schedule.ran_every_group() && !outcome.is_stopped;
    if (is_main && is_whole && outcome.skipped.empty()) examine_outputs(job.loaded(), outcome);
    if (varies_subgroups && !outcome.is_stopped) compare_subgroup_sizes(job, schedule, outcome);
    if (uses_subgroups && !varies_subgroups)
      note("Subgroups had 32 invocations only, since cooperative matrices fix their size.");

    const std::string with = setting.empty() ? "" : fmt::format("With {}, ", setting);
    if (outcome.given_up) {
      note(
          "A workgroup took too long and was stopped at {}:{}, so the rest of the job was not "
          "checked; "
          "{}.",
          outcome.given_up->file, outcome.given_up->line,
          options_.full ? "give it less work with --set" : "--full allows 32 times as long");
      has_given_up_ = true;
      was_sampling_ = schedule.has_sampled();
    } else if (outcome.is_stopped) {
      note("The rest of the job was not checked.");
    } else if (!is_whole && sampled_jobs_++ < most_sampling_notes) {
      note(
          "{}{} of {} workgroups were run, to save time: each dispatch's first and last, and "
          "others spread between. Whatever depends on the rest was not checked; --full runs them "
          "all.",
          with, with_commas(static_cast<double>(schedule.groups_run())),
          with_commas(static_cast<double>(schedule.groups_asked())));
    }
    if (is_whole && outcome.muted_groups != 0)
      note(
          "{} workgroups branch on data that a fault or a skipped pass left unknown, and were not "
          "checked after that branch.",
          with_commas(static_cast<double>(outcome.muted_groups)));
    if (report_.printed.empty()) report_.printed = outcome.printed;
    if (report_.printed.size() == interpreter::most_printed)
      note("Only the first {} messages of debugPrintfEXT are shown.",
           with_commas(interpreter::most_printed));
    for (const std::string& reason : outcome.skipped) note("{}", reason);
    for (const auto& [place, description] : outcome.cautions) {
      if (cautioned_.insert(place).second)
        report_.cautions.push_back(
            {.kind = caution_kind, .location = place, .message = description});
    }
    for (const SourceLocation& place : outcome.overreads) {
      if (outcome.findings.empty())
        note(
            "{}:{} reads out of bounds, and the value is discarded. A GPU that makes the read may "
            "fault on it.",
            place.file, place.line);
    }
    if (std::ranges::any_of(outcome.findings, [](const interpreter::Finding& finding) {
          return finding.place.line == 0;
        }))
      note("The SPIR-V has no line numbers; compile it with -g to get them.");
    is_stopped_ |= outcome.is_stopped && !outcome.given_up;
    report_.is_complete &= is_whole && outcome.muted_groups == 0 && outcome.skipped.empty();
    report_.has_run |= schedule.groups_run() != 0 || outcome.given_up ||
                       job.loaded().job().only_transfers() || report_.is_complete;
    take_findings(job.loaded().job(), outcome.findings, setting, !is_whole);
    return is_whole;
  }

  void examine_outputs(LoadedJob& loaded, const Interpretation& outcome) {
    if (!options_.dump.empty()) dump_resources(loaded, options_.dump / workload_.name / "check");
    const bool is_known = workload_.has_reference() ||
                          std::ranges::any_of(workload_.resources, [](const Declaration& declared) {
                            return !declared.expect.empty();
                          });
    if (!is_known || !outcome.findings.empty()) return;
    const Verification verdict = verify(loaded);
    if (!verdict.complaint.empty()) {
      note("In the interpreter, {}.", verdict.complaint);
    } else if (verdict.against != CheckedAgainst::nothing) {
      note("The interpreter's outputs agree with {}.",
           verdict.against == CheckedAgainst::expect ? "`expect`" : "the CPU reference");
    }
  }

  void take_findings(const Job& job, std::vector<interpreter::Finding> findings,
                     const std::string& setting, bool is_partial) {
    merge_overruns(findings);
    for (const interpreter::Finding& finding : findings) {
      if (!keys_.insert(finding.key).second) continue;
      if (const std::string doubt = doubt_about(finding, workload_.evidence); !doubt.empty()) {
        report_.cautions.push_back(
            {.kind = guess_kind,
             .location = finding.place,
             .message = finding.description + " " + doubt,
             .fix = "Give real inputs in a workload file, which 'compare init' starts."});
        report_.is_complete = false;
        continue;
      }
      report_.findings.push_back(
          {.finding = finding,
           .pass = workload_.passes.size() > 1 || !workload_.passes.front().passes.empty()
                       ? job.pass_at(finding.dispatch).label
                       : "",
           .setting = setting,
           .is_count_partial = is_partial,
           .rests_on_guesses = workload_.growth.has_value()});
    }
  }

  const Workload& workload_;
  const CheckOptions& options_;
  ShaderCache& shaders_;
  std::size_t budget_ = 0;
  Contents contents_;
  std::size_t sampled_jobs_ = 0;
  std::size_t ruled_out_ = 0;
  std::string why_ruled_out_;
  // Of the tuning in hand:
  bool is_stopped_ = false;    ///< By a loop that never ends.
  bool has_given_up_ = false;  ///< On a workgroup that took too long.
  bool was_sampling_ = false;  ///< When it did.
  std::set<std::string> keys_;
  std::set<SourceLocation> cautioned_;
  CheckReport report_;
};

}  // namespace

Diagnostic WorkloadFinding::diagnostic() const {
  std::string text = finding.description;
  if (finding.invocations != 0) {
    const std::string invocation = interpreter::format_invocation(finding.invocation);
    text += finding.invocations == 1 && !is_count_partial
                ? " It happened in 1 invocation, " + invocation
                : fmt::format(" It happened in {}{} invocation{}, first in {}",
                              is_count_partial ? "at least " : "",
                              with_commas(static_cast<double>(finding.invocations)),
                              finding.invocations == 1 ? "" : "s", invocation);
    text +=
        (pass.empty() ? "" : " of " + pass) + (setting.empty() ? "." : ", with " + setting + ".");
  }
  std::string fix = finding.fix;
  if (rests_on_guesses)
    fix += " The sizes and inputs were guessed, and 'compare init' prints them as a file to edit.";
  return {.kind = name_of(finding.kind), .location = finding.place, .message = text, .fix = fix};
}

CheckReport check_workload(const Workload& workload, const CheckOptions& options,
                           ShaderCache& shaders) {
  return WorkloadCheck(workload, options, shaders).run();
}

}  // namespace cc
