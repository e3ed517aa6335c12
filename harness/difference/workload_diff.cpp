#include "harness/difference/workload_diff.hpp"

#include <fmt/ranges.h>

#include "harness/difference/pass_pairing.hpp"
#include "harness/difference/suspects.hpp"
#include "harness/job/checkpoints.hpp"
#include "harness/witness/interpreter_witness.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Sides = std::array<std::string, 2>;

/// For the interpreter's look at one dispatch, in additions.
constexpr std::size_t rounding_budget = std::size_t{1} << 31U;

bool is_compared(const ObservedResource& each) {
  return each.resource->declared.check.enabled && each.resource->order < OrderDependence::possible;
}

/// The results of `a`, with those of `b` wherever either has changed a value. What neither has
/// written may hold anything.
BoundValues overlaid(const ObservedResource& a, const ObservedResource& b,
                     std::size_t& changes_seen) {
  BoundValues values = a.after;
  for_each_counterpart(a.after, b.after, [&](const Cell& own, const Cell& other) {
    const bool is_changed = has_changed(a.before, a.after, own);
    changes_seen += is_changed ? 1 : 0;
    if (is_changed || has_changed(b.before, b.after, other))
      copy_scalar(b.after, other, values, own);
  });
  return values;
}

/// How the results of `b` differ from those of `a`, in the terms of `a`; empty if they do not.
std::string result_difference(const ObservedResource& a, const ObservedResource& b,
                              const Sides& sides) {
  std::size_t changes_seen = 0;
  Bytes found = overlaid(a, b, changes_seen).bytes;
  Bytes expected = a.after.bytes;
  Resource shape = a.after.shape;
  shape.name = a.binding->name();
  shape.declared.check.unordered |= b.resource->is_unordered();
  put_in_order(shape, expected);
  put_in_order(shape, found);
  if (const auto difference = find_difference(shape, expected, found))
    return describe_between(shape, *difference, sides);
  const std::size_t unseen = count_changed(a.before, a.after) - changes_seen;
  return unseen == 0 ? ""
                     : fmt::format("{} values of '{}' are changed in {}, and have no place in {}",
                                   unseen, shape.name, sides[0], sides[1]);
}

class WorkloadDiffer {
public:
  WorkloadDiffer(LoadedJob& first, LoadedJob& second, const Sides& sides)
      : jobs_{&first, &second}, sides_(sides) {}

  WorkloadDiff run() {
    diff_.api = jobs_[0]->session().backend().name();
    for (LoadedJob* loaded : jobs_) {
      loaded->set_order_dependence(find_order_dependences(loaded->job()));
      loaded->restore();
    }
    for (const DispatchPair& pair : pair_dispatches(*jobs_[0], *jobs_[1], summaries_)) {
      if (!diff_.difference.empty()) {
        add_once(diff_.later_pairs, pass_pair(pair));
        continue;
      }
      std::array<std::optional<ObservedDispatch>, 2> both;
      for (std::size_t side = 0; side < 2; ++side) {
        if (const std::optional<std::size_t> position = pair.at(side)) {
          run_up_to(side, *position);
          both.at(side).emplace(*jobs_.at(side), done_.at(side)++);
        }
      }
      auto& [first, second] = both;
      if (first && second) {
        compare(*first, *second);
      } else if (first) {
        note_unpaired(*first, 0);
      } else if (second) {
        note_unpaired(*second, 1);
      }
      if (!diff_.difference.empty()) diff_.later_pairs = {pass_pair(pair)};
    }
    if (diff_.difference.empty()) compare_last_transfers();
    return diff_;
  }

private:
  void run_up_to(std::size_t side, std::size_t position) {
    for (std::size_t& done = done_.at(side); done < position; ++done)
      jobs_.at(side)->run({.first = done, .count = 1});
  }

  static std::string shader_name(const LoadedJob& loaded, std::size_t position) {
    const Pass& pass = loaded.job().pass_at(position);
    return pass.action ? name_of(pass.action) : pass.shader.front().stem().string();
  }

  PassPair pass_pair(const DispatchPair& pair) const {
    const auto label = [&](std::size_t side) {
      const std::optional<std::size_t> position = pair.at(side);
      return position ? jobs_.at(side)->job().pass_at(*position).label : "";
    };
    const auto shader = [&](std::size_t side) {
      const std::optional<std::size_t> position = pair.at(side);
      return position ? shader_name(*jobs_.at(side), *position) : "";
    };
    return {.first = label(0), .second = label(1), .shader = shader(0), .second_shader = shader(1)};
  }

  void add_image(const std::string& title, const BoundValues& first, const BoundValues& second) {
    if (const auto drawn = draw_difference(title, first, second)) diff_.images.push_back(*drawn);
  }

  /// The images that a pass wrote differently, and then those that differed before it.
  void add_images(const std::vector<ResourcePair>& pairs) {
    for (const auto& [a, b] : pairs) {
      if (a == nullptr || b == nullptr || !a->resource->image || difference_of({a, b}).empty())
        continue;
      const std::string title = fmt::format("'{}', after the pass", a->binding->name());
      std::size_t changes = 0;
      // The first side's format may be too coarse to show the difference.
      result_difference(*a, *b, sides_).empty()
          ? add_image(title, overlaid(*b, *a, changes), b->after)
          : add_image(title, a->after, overlaid(*a, *b, changes));
    }
    for (const auto& [a, b] : pairs) {
      if (a != nullptr && b != nullptr && a->resource->image && a->binding->reads)
        add_image(fmt::format("'{}', before the pass", a->binding->name()), a->before,
                  converted(b->before, a->before));
    }
  }

  void report(std::size_t position, DifferenceCause cause, const std::string& name,
              const std::string& text, const std::string& effect) {
    const Job& job = jobs_[0]->job();
    const Pass& pass = job.pass_at(position);
    std::size_t repeats = 0;
    std::size_t own = 0;
    for (std::size_t each = 0; each < job.order.size(); ++each) {
      repeats += &job.pass_at(each) == &pass ? 1 : 0;
      if (each == position) own = repeats;
    }
    diff_.difference = {
        {.pass = std::stoul(split(pass.label, ' ').back()),
         .cause = cause,
         .name = name,
         .message = fmt::format("{}{}, {}: {}", pass.label,
                                repeats == 1 ? "" : fmt::format(" (repeat {})", own),
                                shader_name(*jobs_[0], position), text),
         .effect = effect}};
  }

  void note_unpaired(const ObservedDispatch& dispatch, std::size_t side) {
    const std::string name = shader_name(dispatch.loaded(), dispatch.position());
    const std::string& label = dispatch.loaded().job().pass_at(dispatch.position()).label;
    const auto changed = std::ranges::find_if(dispatch.resources, [](const ObservedResource& each) {
      return each.before.bytes != each.after.bytes;
    });
    if (changed == dispatch.resources.end()) {
      add_once(diff_.warnings, fmt::format("Only {} has its {}, {}, which changes nothing.",
                                           sides_.at(side), label, name));
      return;
    }
    const bool is_at_end = done_[0] == jobs_[0]->command_count();
    report(side == 0 ? dispatch.position() : done_[0] - (is_at_end ? 1 : 0),
           DifferenceCause::missing_pass, name,
           side == 0
               ? fmt::format("it is missing in {}", sides_[1])
               : fmt::format("{} it, {} has {}, {}, which is missing in {}",
                             is_at_end ? "after" : "before", sides_[1], label, name, sides_[0]),
           fmt::format("that pass changes '{}'", changed->binding->name()));
  }

  std::string difference_of(const ResourcePair& pair) const {
    const auto& [a, b] = pair;
    if (a == nullptr || b == nullptr) {
      const ObservedResource& only = *(a == nullptr ? b : a);
      return only.before.bytes == only.after.bytes || !is_compared(only)
                 ? ""
                 : fmt::format("only {} writes '{}'", sides_.at(a == nullptr ? 1 : 0),
                               only.binding->name());
    }
    if ((!a->binding->writes && !b->binding->writes) || !is_compared(*a) || !is_compared(*b))
      return "";
    const std::string forward = result_difference(*a, *b, sides_);
    return forward.empty() && (a->after.shape.layout != b->after.shape.layout ||
                               a->after.bytes.size() != b->after.bytes.size())
               ? result_difference(*b, *a, {sides_[1], sides_[0]})
               : forward;
  }

  std::string first_effect(const std::vector<ResourcePair>& pairs) const {
    for (const ResourcePair& pair : pairs) {
      if (std::string text = difference_of(pair); !text.empty()) return text;
    }
    return "";
  }

  /// Whether a driver could have given the second's results for the first's shader and inputs.
  bool is_only_rounding(const ObservedDispatch& first,
                        const std::vector<ResourcePair>& pairs) const {
    const Job& job = first.loaded().job();
    if (!job.final_names.empty() || job.pass_at(first.position()).indirect) return false;
    Contents contents;
    InterpreterWitness witness(
        part_of_job(job, {.first = first.position(), .count = 1}, first.inputs.contents),
        first.loaded().session().shaders(), contents, rounding_budget);
    return std::ranges::all_of(pairs, [&](const ResourcePair& pair) {
      const auto& [a, b] = pair;
      if (difference_of(pair).empty()) return true;
      if (a == nullptr || b == nullptr || a->after.bytes.size() != b->after.bytes.size())
        return false;
      std::size_t changes = 0;
      const auto opinion_on = [&](const BoundValues& values) {
        DispatchInputs results = first.inputs;
        first.set_contents(results, *a, values);
        return witness.opinion_on(*a->resource, results.contents.at(a->resource->name)).kind;
      };
      return std::max(opinion_on(a->after), opinion_on(overlaid(*a, *b, changes))) ==
             Opinion::Kind::within_rounding;
    });
  }

  std::string line_that_differs(const ObservedDispatch& first, const ObservedDispatch& second) {
    const OperationSummary& own = summaries_.of(shader_at(first.loaded(), first.position()));
    const OperationSummary& other = summaries_.of(shader_at(second.loaded(), second.position()));
    // An optimiser changes many operations, and then no line stands out.
    constexpr std::size_t most_lines = 3;
    std::vector<std::string> lines;
    for (const std::set<SourceLocation>& found :
         {own.lines_not_in(other), other.lines_not_in(own)}) {
      if (found.size() <= most_lines)
        std::ranges::transform(found, std::back_inserter(lines), &SourceLocation::text);
    }
    return lines.empty() ? "" : fmt::format(". Look at {}", fmt::join(lines, " and "));
  }

  /// Gives the second dispatch the first one's value of each suspect in turn. Null if none matters.
  const Suspect* culprit(const std::vector<Suspect>& suspects, ObservedDispatch& second,
                         const std::vector<ResourcePair>& pairs) const {
    const auto results = [&] {
      std::vector<Bytes> all;
      all.reserve(second.resources.size());
      for (const ObservedResource& each : second.resources) all.push_back(each.after.bytes);
      return all;
    };
    const std::vector<Bytes> original = results();
    const Suspect* first_that_matters = nullptr;
    DispatchInputs all_undone = second.inputs;
    for (const Suspect& suspect : suspects) {
      if (!suspect.undo) continue;
      DispatchInputs inputs = second.inputs;
      suspect.undo(inputs);
      suspect.undo(all_undone);
      second.run_with(inputs);
      if (first_effect(pairs).empty()) return &suspect;
      if (first_that_matters == nullptr && results() != original) first_that_matters = &suspect;
    }
    const auto untried =
        std::ranges::find_if(suspects, [](const Suspect& suspect) { return !suspect.undo; });
    second.run_with(all_undone);
    if (first_effect(pairs).empty())
      return first_that_matters != nullptr || suspects.empty() ? first_that_matters
                                                               : &suspects.front();
    return untried != suspects.end() ? &*untried : first_that_matters;
  }

  void compare(const ObservedDispatch& first, ObservedDispatch& second) {
    const std::vector<ResourcePair> pairs = pair_resources(first, second, known_);
    const std::string name = shader_name(first.loaded(), first.position());
    const std::string& label = first.loaded().job().pass_at(first.position()).label;
    if (const std::string effect = first_effect(pairs); !effect.empty()) {
      const std::vector<Suspect> suspects = find_suspects(first, second, pairs, sides_);
      if (!is_only_rounding(first, pairs)) {
        add_images(pairs);
        const Suspect* found = suspects.empty() ? nullptr : culprit(suspects, second, pairs);
        found != nullptr ? report(first.position(), found->cause, found->name, found->text, effect)
                         : report(first.position(), DifferenceCause::shader, name,
                                  "the shaders give different results for the same inputs" +
                                      line_that_differs(first, second),
                                  effect);
        return;
      }
      add_once(diff_.warnings,
               fmt::format(
                   "After {}, {}. That is within what the APIs permit for rounding and filtering.",
                   label, effect));
    }
    add_once(diff_.pairs, pass_pair({first.position(), second.position()}));
    for (const auto& [a, b] : pairs) {
      if (a == nullptr || b == nullptr) continue;
      known_[a->resource] = b->resource;
      if (!a->binding->writes || !b->binding->writes) continue;
      if (!is_compared(*a) || !is_compared(*b))
        add_once(
            diff_.warnings,
            fmt::format(
                "'{}' is not compared, since it has no check or depends on the order of atomics.",
                a->binding->name()));
      std::size_t changes = 0;
      if (a->after.bytes != b->after.bytes) second.replace_result(*b, overlaid(*b, *a, changes));
    }
  }

  /// Copies and clears show in the inputs of later dispatches, and those after the last have none.
  void compare_last_transfers() {
    std::set<const Resource*> written;
    for (std::size_t side = 0; side < 2; ++side) {
      const Job& job = jobs_.at(side)->job();
      for (const auto& [name, is_written] : storage_used(
               job, {.first = done_.at(side), .count = job.order.size() - done_.at(side)})) {
        if (is_written) written.insert(&job.resource(name));
      }
      run_up_to(side, job.order.size());
    }
    for (const Resource& own : jobs_[0]->job().resources) {
      const Resource* other =
          known_.contains(&own) ? known_.at(&own) : jobs_[1]->job().resources.find(own.name);
      if (other == nullptr || other->size_bytes != own.size_bytes ||
          (!written.contains(&own) && !written.contains(other)))
        continue;
      if (const auto difference =
              find_difference(own, jobs_[0]->read_storage(own), jobs_[1]->read_storage(*other))) {
        report(jobs_[0]->command_count() - 1,
               written.contains(&own) && written.contains(other) ? DifferenceCause::input
                                                                 : DifferenceCause::missing_pass,
               own.name, "the copies and clears at the end differ",
               describe_between(own, *difference, sides_));
        add_image(fmt::format("'{}', at the end", own.name),
                  {.shape = own, .bytes = jobs_[0]->read_storage(own)},
                  {.shape = own, .bytes = jobs_[1]->read_storage(*other)});
        return;
      }
    }
  }

  std::array<LoadedJob*, 2> jobs_;
  const Sides& sides_;
  std::array<std::size_t, 2> done_ = {};  ///< How many commands of each have run.
  OperationSummaries summaries_;
  KnownPairs known_;
  WorkloadDiff diff_;
};

}  // namespace

WorkloadDiff diff_workloads(LoadedJob& first, LoadedJob& second, const Sides& sides) {
  return WorkloadDiffer(first, second, sides).run();
}

}  // namespace cc
