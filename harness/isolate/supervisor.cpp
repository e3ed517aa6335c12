#include "harness/isolate/supervisor.hpp"

#include <fmt/core.h>

#include "harness/isolate/shader_fault_check.hpp"
#include "harness/measure/case_run.hpp"
#include "harness/tune/tuner.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

class Supervisor {
public:
  Supervisor(const Isolation& isolation, const RunTrials& request, const TrialListener& listener)
      : isolation_(isolation),
        trials_(request.trials),
        options_(request.options),
        listener_(listener),
        shader_check_(isolation, request.options.timeout) {}

  Rows run() {
    while (has_work()) {
      watch_worker();
      announce(true);
    }
    if (lists_candidates()) keep_unfinished_tuning();
    Rows rows;
    rows.reserve(rows_.size());
    for (auto& [place, row] : rows_) rows.push_back(std::move(row));
    return rows;
  }

private:
  bool has_work() const { return next_ < trials_.size() && !isolation_.interrupted(); }

  bool lists_candidates() const { return options_.tuning == Tuning::listed; }

  /// The cases that lack a row. `places` gets each one's own place, by its place in the request.
  RunTrials remaining(std::map<CasePlace, CasePlace>& places) {
    RunTrials request{.options = options_};
    for (std::size_t trial = next_; trial < trials_.size(); ++trial) {
      std::vector<Case>& cases = request.trials.emplace_back(trials_[trial]).cases = {};
      for (std::size_t i = 0; i < trials_[trial].cases.size(); ++i) {
        if (rows_.contains({trial, i})) continue;
        places[{trial - next_, cases.size()}] = {trial, i};
        Case& which = cases.emplace_back(trials_[trial].cases[i]);
        which.tried = tried_[{trial, i}];
        which.tuning_time = tuning_time_[{trial, i}];
      }
    }
    return request;
  }

  Row blank(CasePlace place) const {
    return blank_row(trials_[place.first], trials_[place.first].cases[place.second]);
  }

  Rows rows_of(std::size_t trial) const {
    Rows rows;
    for (auto entry = rows_.lower_bound({trial, 0}); entry != rows_.lower_bound({trial + 1, 0});
         ++entry)
      rows.push_back(entry->second);
    return rows;
  }

  void record(CasePlace place, Row row) {
    if (lists_candidates()) {
      row.tuning = tried_[place];
    } else {
      std::ranges::transform(tried_[place], std::back_inserter(row.warnings), dropped_warning);
    }
    rows_[place] = std::move(row);
    while (next_ < trials_.size() && rows_of(next_).size() == trials_[next_].cases.size()) ++next_;
    announce(false);
  }

  /// The checker would disturb a worker's times, so a trial that needs it waits until none runs.
  void announce(bool is_idle) {
    for (; announced_ < next_; ++announced_) {
      const Trial& trial = trials_[announced_];
      Rows rows = rows_of(announced_);
      if (options_.checks_shader && !accused_rows(trial, rows, crashed_[announced_]).empty()) {
        if (!is_idle) return;
        shader_check_.judge(trial, rows, crashed_[announced_]);
        for (std::size_t i = 0; i < rows.size(); ++i) rows_[{announced_, i}] = rows[i];
      }
      listener_.finished(trial, rows);
    }
  }

  void fail(CasePlace place, const std::string& reason) {
    if (rows_.contains(place) || isolation_.interrupted()) return;
    Row row = blank(place);
    row.status = Status::failed;
    row.reason = reason;
    if (!trials_[place.first].workload->assumptions.empty())
      row.reason +=
          ". Its sizes, inputs and uniforms were guessed, and a guess may be the cause: 'compare "
          "init' prints them as a file to edit";
    record(place, row);
  }

  void keep_unfinished_tuning() {
    std::set<std::size_t> trials;
    for (const auto& [place, tried] : tried_) {
      if (tried.empty() || rows_.contains(place)) continue;
      Row& row = rows_[place] = blank(place);
      row.status = Status::failed;
      row.reason = "it was interrupted before the best candidate so far was measured";
      row.tuning = tried;
      if (const auto best = std::ranges::min_element(tried, {}, &Candidate::score); best->time)
        row.tuned = best->values;
      trials.insert(place.first);
    }
    for (const std::size_t trial : trials) listener_.finished(trials_[trial], rows_of(trial));
  }

  void keep_candidate(CasePlace place, const Candidate& candidate) {
    std::vector<Candidate>& tried = tried_[place];
    const auto known = std::ranges::find(tried, candidate.values, &Candidate::values);
    (known == tried.end() ? tried.emplace_back() : *known) = candidate;
  }

  /// Returns whether it has only started.
  bool note_candidate(CasePlace place, const Candidate& candidate) {
    const bool starts = !candidate.time && candidate.rejection.empty();
    if (!lists_candidates()) return starts;
    if (starts) {
      listener_.progress(fmt::format("{}, candidate {}: {}", blank(place).name,
                                     tried_[place].size() + 1, format_params(candidate.values)),
                         Stage::tuning);
    } else {
      keep_candidate(place, candidate);
    }
    return starts;
  }

  /// Follows one worker until it ends, overruns or has done everything.
  void watch_worker() {
    std::map<CasePlace, CasePlace> places;
    IsolatedTask task(isolation_, remaining(places));
    CaseProgress in_flight{.place = places.begin()->second};
    std::map<CasePlace, Seconds> spent;
    std::optional<Candidate> candidate;
    std::optional<std::string> failure;
    while (has_work() && !failure) {
      const Stopwatch waiting;
      const std::optional<Message> message = task.poll();
      spent[in_flight.place] += waiting.elapsed();
      if (in_flight.stage == Stage::tuning) tuning_time_[in_flight.place] += waiting.elapsed();
      if (!message) {
        if (const auto how = task.death())
          failure = fmt::format("the worker {} while {}", *how, name_of(in_flight.stage));
      } else if (const auto* result = std::get_if<CaseResult>(&*message)) {
        // What fails in a candidate costs only that one, and a new worker goes on.
        if (result->row.status == Status::failed && candidate) {
          failure = result->row.reason;
        } else {
          record(places.at(result->place), result->row);
        }
      } else if (const auto* tried = std::get_if<CandidateProgress>(&*message)) {
        candidate = note_candidate(in_flight.place, tried->candidate)
                        ? std::optional(tried->candidate)
                        : std::nullopt;
        spent[in_flight.place] = {};
      } else if (const auto* progress = std::get_if<CaseProgress>(&*message)) {
        in_flight = {.place = places.at(progress->place), .stage = progress->stage};
        listener_.progress(blank(in_flight.place).name, in_flight.stage);
      } else {
        failure = std::get<Ended>(*message).failure;
      }
      if (!failure && spent[in_flight.place] > options_.timeout)
        failure =
            fmt::format("it was stopped while {}, after the {} s that --timeout allows{}",
                        name_of(in_flight.stage), format_number(options_.timeout.count()),
                        in_flight.stage == Stage::verifying || in_flight.stage == Stage::sizing
                            ? "; the shader is slow or endless, or its driver is slow to "
                              "compile it, which some do at the first dispatch"
                            : "");
    }
    if (!failure) return;
    if (candidate) {
      candidate->rejection = *failure;
      if (!isolation_.interrupted()) keep_candidate(in_flight.place, *candidate);
      return;
    }
    if (in_flight.stage != Stage::starting && in_flight.stage != Stage::compiling)
      crashed_[in_flight.place.first].insert(in_flight.place.second);
    fail(in_flight.place, *failure);
  }

  const Isolation& isolation_;
  const std::vector<Trial>& trials_;
  const RunOptions& options_;
  const TrialListener& listener_;
  ShaderFaultCheck shader_check_;
  std::map<CasePlace, Row> rows_;
  std::map<CasePlace, std::vector<Candidate>> tried_;
  std::map<CasePlace, Seconds> tuning_time_;
  std::map<std::size_t, std::set<std::size_t>> crashed_;  ///< The cases, by trial.
  std::size_t announced_ = 0;
  std::size_t next_ = 0;  ///< The first trial that lacks a row.
};

}  // namespace

Rows run_trials(const Isolation& isolation, const RunTrials& request,
                const TrialListener& listener) {
  return Supervisor(isolation, request, listener).run();
}

}  // namespace cc
