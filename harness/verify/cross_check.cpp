#include "harness/verify/cross_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace cc {
namespace {

/// Errors below this share of their values are put down to rounding, unless a second compiler shows
/// that it can do better.
constexpr double rounding_share = 0x1p-6;

/// One witness's contents of one resource.
struct Testimony {
  const Witness* witness;
  std::string name;
  const Bytes* contents;
  std::set<std::string> compilers;  ///< Those that agree with it, its own included.
  std::vector<std::pair<const Testimony*, Difference>> dissent;
  Opinion opinion;

  bool satisfies_interpreter() const { return opinion.kind <= Opinion::Kind::within_rounding; }
  std::size_t votes() const { return compilers.size() + (satisfies_interpreter() ? 1 : 0); }
};

std::string values_at(const Cell& cell, const std::vector<Testimony>& all) {
  std::vector<std::string> values;
  for (const Testimony& each : all)
    add_once(values, each.name + " " +
                         format_value(load_value(&(*each.contents)[cell.offset], cell.scalar),
                                      cell.scalar));
  return fmt::format("{}", fmt::join(values, ", "));
}

/// Other tuned values make another shader, which may round differently on any API.
bool may_differ_by_tuning(const Testimony& one, const Testimony& other,
                          const Difference& difference) {
  return one.witness->tuning != other.witness->tuning && difference.is_within(rounding_share);
}

bool outvotes(const Testimony& one, const Testimony& other, const Difference& difference) {
  // GLSL leaves open what becomes of a NaN, so there no driver is wrong.
  const bool same_code = !one.witness->ported && !other.witness->ported;
  // The interpreter's vote counts only against contents that it has seen to be wrong.
  const std::size_t votes =
      other.opinion.kind == Opinion::Kind::differs ? one.votes() : one.compilers.size();
  return votes >= 2 && votes > other.compilers.size() && !(same_code && difference.all_like_nan) &&
         !one.witness->has_latitude && !may_differ_by_tuning(one, other, difference);
}

/// Whether two cases that differ from each other are both within rounding of the interpreter.
bool differ_by_rounding(const Testimony& one, const Testimony& other) {
  const bool both_agree =
      one.opinion.kind == Opinion::Kind::agrees && other.opinion.kind == Opinion::Kind::agrees;
  // A sample that both agree with says nothing of where they differ.
  return one.satisfies_interpreter() && other.satisfies_interpreter() &&
         !(both_agree && one.opinion.is_sampled);
}

std::string why_undecided(const std::vector<Testimony>& all) {
  for (const Testimony& one : all) {
    for (const Testimony& other : all) {
      if (one.witness->compiler == other.witness->compiler && one.witness->api < other.witness->api)
        return fmt::format(" ({} and {} share a compiler, and count once)", one.witness->api,
                           other.witness->api);
    }
  }
  return "";
}

void mark_checked(Verification& verdict, const Resource& resource, CheckedAgainst against) {
  verdict.unchecked.erase(resource.name);
  if (verdict.against == CheckedAgainst::nothing) verdict.against = against;
}

/// Gives the case a complaint, unless it outvotes every case that differs from it.
void judge_dissent(const Resource& resource, const Testimony& own,
                   const std::vector<Testimony>& all) {
  Verification& verdict = *own.witness->verdict;
  auto against = std::ranges::find_if(
      own.dissent, [&](const auto& other) { return outvotes(*other.first, own, other.second); });
  const bool blamed = against != own.dissent.end();
  if (!blamed)
    against = std::ranges::find_if(
        own.dissent, [&](const auto& other) { return !outvotes(own, *other.first, other.second); });
  if (against == own.dissent.end() || (!verdict.complaint.empty() && !(blamed && verdict.disputed)))
    return;
  const auto& [other, difference] = *against;
  std::string source = other->name;
  if (blamed)
    source = other->compilers.size() > 1 ? "the majority" : source + " and the interpreter";
  // Elements in no order have no place at which all the cases could be read.
  verdict.complaint = resource.is_unordered()
                          ? describe_with_values(resource, difference, source)
                          : fmt::format("{}: {}", describe(resource, difference, source),
                                        values_at(difference.first, all));
  verdict.undecided =
      blamed ? "" : "; there is no majority to say which is right" + why_undecided(all);
  if (!blamed && may_differ_by_tuning(own, *other, difference))
    verdict.undecided =
        "; they were tuned differently, which can change the rounding, and --no-tune gives all the "
        "same shader";
  verdict.disputed = !blamed;
  verdict.mismatch = difference;
  verdict.unrelated_findings = own.opinion.unrelated_findings;
}

std::string rounding_excuse(const Resource& resource, const Opinion& opinion) {
  std::string text = "rounding could explain how it differs from the interpreter's: " +
                     describe_with_values(resource, opinion.difference, "it");
  if (!opinion.magnifiers.empty())
    text +=
        fmt::format(". Rounding errors are magnified at {}", fmt::join(opinion.magnifiers, ", "));
  return text;
}

/// For a case that no other compiler agrees with.
void judge_by_interpreter(const Resource& resource, const Testimony& own) {
  Verification& verdict = *own.witness->verdict;
  const Opinion& opinion = own.opinion;
  const bool is_slight = opinion.kind == Opinion::Kind::differs && own.dissent.empty() &&
                         opinion.difference.is_within(rounding_share);
  if (opinion.kind == Opinion::Kind::agrees) {
    mark_checked(verdict, resource, CheckedAgainst::interpreter);
  } else if (opinion.kind == Opinion::Kind::within_rounding || is_slight) {
    leave_unchecked(verdict, resource, rounding_excuse(resource, opinion));
  } else if (!own.dissent.empty()) {
    mark_checked(verdict, resource, CheckedAgainst::other_apis);
  } else if (opinion.kind == Opinion::Kind::cannot_judge) {
    leave_unchecked(verdict, resource,
                    "only one compiler ran, and the interpreter " + opinion.reason);
  } else if (!excuse_by_order(verdict, resource) && verdict.complaint.empty()) {
    mark_checked(verdict, resource, CheckedAgainst::interpreter);
    verdict.complaint = describe_with_values(
        resource, opinion.difference,
        opinion.is_sampled ? "the interpreter's sample of workgroups" : "the interpreter");
    // A race with a workgroup outside the sample would look the same, so the driver is not blamed.
    verdict.disputed = opinion.is_sampled;
    verdict.mismatch = opinion.difference;
  }
}

std::vector<Testimony> testimonies_on(const Resource& resource,
                                      const std::vector<Witness>& witnesses) {
  std::vector<Testimony> all;
  std::set<std::string> apis;
  for (const Witness& witness : witnesses) {
    const auto output = witness.verdict->outputs.find(resource.name);
    if (output == witness.verdict->outputs.end() || output->second.size() != resource.size_bytes)
      continue;
    all.push_back({.witness = &witness,
                   .name = witness.api,
                   .contents = &output->second,
                   .compilers = {witness.compiler}});
    apis.insert(witness.api);
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (apis.size() == 1) all[i].name += fmt::format(" case {}", i + 1);
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (const auto difference =
              i == j ? std::nullopt
                     : find_difference(resource, *all[j].contents, *all[i].contents)) {
        all[i].dissent.emplace_back(&all[j], *difference);
      } else {
        all[i].compilers.insert(all[j].witness->compiler);
      }
    }
  }
  return all;
}

/// Findings may be set aside only if they explain the contents of no case.
void share_refusal(std::vector<Testimony>& all) {
  const auto refused = std::ranges::find_if(all, [](const Testimony& each) {
    return each.opinion.kind == Opinion::Kind::cannot_judge &&
           each.opinion.unrelated_findings.empty();
  });
  for (Testimony& each : all) {
    if (refused != all.end() && !each.opinion.unrelated_findings.empty())
      each.opinion = refused->opinion;
  }
}

void cross_check(const Resource& resource, const std::vector<Witness>& witnesses,
                 const AskInterpreter& ask) {
  std::vector<Testimony> all = testimonies_on(resource, witnesses);
  std::optional<Cell> dispute;
  for (const Testimony& each : all) {
    if (!dispute && !each.dissent.empty()) dispute = each.dissent.front().second.first;
  }
  for (Testimony& each : all) {
    if (dispute && excuse_by_order(*each.witness->verdict, resource)) continue;
    if (dispute || each.compilers.size() == 1)
      each.opinion = ask(resource, *each.contents, dispute);
  }
  share_refusal(all);
  if (dispute && resource.order >= OrderDependence::possible) return;
  for (Testimony& each : all) {
    // Agreement on an output that is all zeros proves nothing, but a difference from it does.
    const bool differs = dispute || each.opinion.kind == Opinion::Kind::differs;
    if (!differs && each.witness->verdict->vacuous.contains(resource.name)) continue;
    for (const std::string& line : each.opinion.unrelated_findings)
      add_once(
          each.witness->verdict->warnings,
          fmt::format("'compare check' finds undefined behaviour at {}, but that does not reach "
                      "the elements of '{}' that differ.",
                      line, resource.name));
    std::erase_if(each.dissent,
                  [&](const auto& other) { return differ_by_rounding(each, *other.first); });
    if (each.compilers.size() > 1) {
      mark_checked(*each.witness->verdict, resource, CheckedAgainst::other_apis);
    } else {
      judge_by_interpreter(resource, each);
    }
    judge_dissent(resource, each, all);
  }
}

}  // namespace

void cross_check(const Resources& resources, const std::vector<Witness>& witnesses,
                 const AskInterpreter& ask) {
  for (const Resource& resource : resources) cross_check(resource, witnesses, ask);
}

}  // namespace cc
