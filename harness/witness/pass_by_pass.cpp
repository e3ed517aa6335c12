#include "harness/witness/pass_by_pass.hpp"

#include "harness/job/checkpoints.hpp"
#include "harness/witness/interpreter_witness.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// "pass 2 (blur.comp)", "repeat 3 of pass 2 (blur.comp)", or "one of pass 2 to pass 5".
std::string name_of_commands(const LoadedJob& loaded, const Range& commands) {
  const Job& job = loaded.job();
  const Pass& pass = job.pass_at(commands.end() - 1);
  if (const Pass& first = job.pass_at(commands.first); &first != &pass)
    return fmt::format("one of {} to {}", first.label, pass.label);
  std::size_t repeats = 0;
  std::size_t own = 0;
  for (std::size_t position = 0; position < job.order.size(); ++position) {
    if (&job.pass_at(position) == &pass) ++repeats;
    if (position == commands.first) own = repeats;
  }
  const auto port = pass.ports.find(loaded.session().info().api);
  const std::vector<Path>& files =
      port == pass.ports.end() || port->second.files.empty() ? pass.shader : port->second.files;
  return fmt::format(
      "{}{}{}", repeats == 1 || commands.count > 1 ? "" : fmt::format("repeat {} of ", own),
      pass.label, files.empty() ? "" : " (" + files.front().filename().string() + ")");
}

std::string name_first(const LoadedJob& loaded, const Range& commands, const Resource& resource,
                       const Difference& difference, const std::string& source) {
  return fmt::format("The first pass that differs is {}, after which {}.",
                     name_of_commands(loaded, commands),
                     describe_with_values(resource, difference, source));
}

/// Whether contents that differ there mean anything.
bool is_comparable(const Resource& resource) {
  return resource.declared.check.enabled && resource.order < OrderDependence::possible;
}

Bytes ordered_contents(LoadedJob& loaded, const Resource& resource) {
  Bytes contents = loaded.read_storage(resource);
  put_in_order(resource, contents);
  return contents;
}

/// Runs some commands on the device, and has the interpreter ready to run them on the same inputs.
class Stretch {
public:
  Stretch(LoadedJob& loaded, const Range& commands, std::size_t budget)
      : loaded_(loaded), commands_(commands), budget_(budget) {
    const Job& job = loaded.job();
    for (const auto& [name, is_written] : storage_used(job, commands))
      inputs_[name] = loaded.read_storage(job.resource(name));
    loaded.run({.first = commands.first, .count = commands.count});
  }

  InterpreterWitness& interpreter() {
    if (!witness_) {
      witness_.emplace(part_of_job(loaded_.job(), commands_, inputs_), loaded_.session().shaders(),
                       contents_, budget_);
      witness_->look_past_findings();
    }
    return *witness_;
  }

private:
  LoadedJob& loaded_;
  Range commands_;
  std::size_t budget_;
  std::map<std::string, Bytes> inputs_;
  Contents contents_;
  std::optional<InterpreterWitness> witness_;
};

/// Whether two drivers that both follow the specifications could give these two results.
bool is_permitted(Stretch& stretch, const Resource& resource, const Bytes& recorded,
                  const Bytes& found, const Difference& difference) {
  using enum Opinion::Kind;
  const Opinion on_found = stretch.interpreter().opinion_on(resource, found, difference.first);
  if (on_found.kind == differs) return false;
  const Opinion on_recorded = stretch.interpreter().opinion_on(resource, recorded);
  if (on_found.kind == cannot_judge || on_recorded.kind == cannot_judge)
    return difference.is_within(0x1p-6);
  // If both agree, they differ only where the interpreter has not looked, or has a finding.
  if (on_found.kind == agrees && on_recorded.kind == agrees)
    return on_found.unrelated_findings.empty() &&
           (!on_found.is_sampled || difference.is_within(0x1p-6));
  return on_recorded.kind != differs;
}

/// The shaders that only other commands run.
std::vector<std::string> shaders_outside(const Job& job, const Range& commands) {
  std::set<std::string> files;
  for (std::size_t position = 0; position < job.order.size(); ++position) {
    for (const Path& file : job.pass_at(position).shader) files.insert(file.generic_string());
  }
  for (std::size_t position = commands.first; position < commands.end(); ++position) {
    for (const Path& file : job.pass_at(position).shader) files.erase(file.generic_string());
  }
  return {files.begin(), files.end()};
}

bool is_recording_driver(const LoadedJob& loaded) {
  const Workload& workload = *loaded.job().workload;
  const DeviceInfo& info = loaded.session().info();
  const bool has_other_code = !workload.variant.name.empty() || !workload.given.defines.empty() ||
                              std::ranges::any_of(loaded.job().kernels, [&](const Kernel& kernel) {
                                return kernel.ports.contains(info.api);
                              });
  return workload.recorded && !has_other_code && workload.recorded->api == info.api &&
         workload.recorded->device == info.name && workload.recorded->driver.ends_with(info.driver);
}

}  // namespace

void judge_on_recorded_inputs(LoadedJob& loaded, Verification& verdict, std::size_t budget) {
  const Job& job = loaded.job();
  // Recorded contents go by name, which a swap would move.
  if (!job.final_names.empty()) return;
  const Checkpoints points = checkpoints_of(job);
  const std::size_t share = budget / std::clamp<std::size_t>(points.size(), 4, 16);
  std::map<std::string, std::string> excuses;
  bool has_compared = false;
  loaded.restore();
  std::size_t done = 0;
  for (const auto& [end, resources] : points) {
    const Range commands{.first = done, .count = end - std::exchange(done, end)};
    Stretch stretch(loaded, commands, share);
    for (const Resource& resource : resources) {
      if (!is_comparable(resource)) continue;
      const Bytes found = ordered_contents(loaded, resource);
      Bytes recorded = given_expected(resource);
      recorded.insert(recorded.end(), found.begin() + std::ssize(recorded), found.end());
      loaded.write_storage(resource, recorded);
      put_in_order(resource, recorded);
      has_compared = true;
      const auto difference = find_difference(resource, recorded, found);
      if (!difference) continue;
      if (is_permitted(stretch, resource, recorded, found, *difference)) {
        excuses.try_emplace(
            resource.name,
            fmt::format(
                "After {}, {}. That is within what the APIs permit for rounding and filtering.",
                name_of_commands(loaded, commands),
                describe(resource, *difference, "what the program got")));
        continue;
      }
      if (job.order.size() > 1)
        verdict.first_difference =
            name_first(loaded, commands, resource, *difference, "what the program got");
      verdict.names_one_pass = commands.count == 1;
      // These commands began from recorded contents, so no earlier pass is the cause.
      verdict.unrelated_findings = shaders_outside(job, commands);
      const Opinion opinion = stretch.interpreter().opinion_on(resource, found);
      verdict.disputed |= opinion.kind == Opinion::Kind::cannot_judge;
      // Undefined behaviour may give other results in every run.
      verdict.is_capture_at_fault =
          is_recording_driver(loaded) && opinion.unrelated_findings.empty();
      loaded.restore();
      return;
    }
  }
  loaded.restore();
  if (!has_compared) return;
  if (excuses.empty())
    verdict.warnings.push_back(
        fmt::format("Each pass gives what the program got from the same inputs. Over the whole "
                    "frame, small differences add up: {}.",
                    verdict.complaint));
  for (const auto& [name, excuse] : excuses) verdict.warnings.push_back(excuse);
  verdict.complaint.clear();
  verdict.mismatch.reset();
}

std::string first_difference(LoadedJob& loaded, LoadedJob& other, const std::string& other_name) {
  const Job& job = loaded.job();
  if (other.command_count() != loaded.command_count()) return "";
  // It looks after every so many commands, and then again within the first stretch that differs.
  constexpr std::size_t most_looks = 64;
  Range suspects{.count = loaded.command_count()};
  std::string sentence;
  for (bool has_narrowed = true; std::exchange(has_narrowed, false);) {
    const std::size_t step = divide_up(suspects.count, most_looks);
    for (LoadedJob* each : {&loaded, &other}) {
      each->restore();
      if (suspects.first != 0) each->run({.count = suspects.first});
    }
    sentence.clear();
    for (std::size_t first = suspects.first; first < suspects.end() && sentence.empty();
         first += step) {
      const Range commands{.first = first, .count = std::min(step, suspects.end() - first)};
      for (LoadedJob* each : {&loaded, &other})
        each->run({.first = first, .count = commands.count});
      for (const auto& [name, is_written] : storage_used(job, commands)) {
        const Resource& resource = job.resource(name);
        if (!is_written || !is_comparable(resource) || !sentence.empty()) continue;
        if (const auto difference = find_difference(resource, ordered_contents(other, resource),
                                                    ordered_contents(loaded, resource))) {
          sentence = name_first(loaded, commands, resource, *difference, other_name);
          has_narrowed = commands.count > 1;
          suspects = commands;
        }
      }
    }
  }
  loaded.restore();
  other.restore();
  return sentence;
}

std::string first_difference_from_interpreter(LoadedJob& loaded, std::size_t budget) {
  constexpr std::size_t most_commands = 64;
  const Job& job = loaded.job();
  const std::size_t count = std::min(loaded.command_count(), most_commands);
  std::string sentence;
  loaded.restore();
  for (std::size_t position = 0; position < count && sentence.empty(); ++position) {
    const Range command{.first = position, .count = 1};
    Stretch stretch(loaded, command, budget / count);
    for (const auto& [name, is_written] : storage_used(job, command)) {
      const Resource& resource = job.resource(name);
      if (!is_written || !is_comparable(resource) || !sentence.empty()) continue;
      const Opinion opinion =
          stretch.interpreter().opinion_on(resource, ordered_contents(loaded, resource));
      if (opinion.kind == Opinion::Kind::differs)
        sentence = name_first(loaded, command, resource, opinion.difference, "the interpreter");
    }
  }
  loaded.restore();
  return sentence;
}

}  // namespace cc
