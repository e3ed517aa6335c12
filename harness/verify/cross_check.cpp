#include "harness/verify/cross_check.hpp"

#include <fmt/format.h>

#include "harness/verify/difference.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

struct Entry {
  Ballot ballot;
  std::string voter;
  const Bytes* contents;
  std::set<std::string> backers;
};

std::string values_at(const Cell& cell, const std::vector<Entry>& entries) {
  std::vector<std::string> values;
  for (const Entry& entry : entries)
    add_once(values, entry.voter + " " +
                         format_value(load_value(&(*entry.contents)[cell.offset], cell.scalar),
                                      cell.scalar));
  return fmt::format("{}", fmt::join(values, ", "));
}

void complain(const Resource& resource, const Entry& entry, const std::vector<Entry>& entries,
              std::size_t voters) {
  std::vector<const Entry*> others;
  others.reserve(entries.size());
  for (const Entry& other : entries) others.push_back(&other);
  std::ranges::stable_sort(others, std::greater{},
                           [](const Entry* other) { return other->backers.size(); });
  for (const Entry* other : others) {
    const auto difference = find_difference(resource, *other->contents, *entry.contents);
    if (!difference) continue;
    const bool majority = 2 * other->backers.size() > voters;
    entry.ballot.verdict->complaint = fmt::format(
        "{}: {}{}", describe(resource, *difference, majority ? "the majority" : other->voter),
        values_at(difference->first, entries),
        majority ? "" : "; there is no majority to say which is right");
    return;
  }
}

void vote_on(const Resource& resource, const std::vector<Ballot>& ballots) {
  std::vector<Entry> entries;
  std::set<std::string> apis;
  for (const Ballot& ballot : ballots) {
    const auto output = ballot.verdict->outputs.find(resource.name);
    // A tuned value may change a buffer's size, and then it cannot be compared.
    if (output == ballot.verdict->outputs.end()) continue;
    if (output->second.size() != resource.size_bytes) {
      ballot.verdict->warnings.push_back(fmt::format(
          "'{}' was not compared, because its size depends on the tuning.", resource.name));
      continue;
    }
    entries.push_back({.ballot = ballot, .voter = ballot.api, .contents = &output->second});
    apis.insert(ballot.api);
  }
  for (std::size_t i = 0; i < entries.size() && apis.size() == 1; ++i)
    entries[i].voter += fmt::format(" case {}", i + 1);
  const std::size_t voters = apis.size() == 1 ? entries.size() : apis.size();
  for (Entry& entry : entries) {
    for (const Entry& other : entries) {
      if (&other == &entry || !find_difference(resource, *other.contents, *entry.contents))
        entry.backers.insert(other.voter);
    }
  }
  for (const Entry& entry : entries) {
    Verification& verdict = *entry.ballot.verdict;
    if (apis.size() > 1 && verdict.against == CheckedAgainst::nothing)
      verdict.against = CheckedAgainst::other_apis;
    if (2 * entry.backers.size() <= voters && verdict.complaint.empty())
      complain(resource, entry, entries, voters);
  }
}

}  // namespace

void cross_check(const std::vector<Resource>& resources, const std::vector<Ballot>& ballots) {
  for (const Resource& resource : resources) vote_on(resource, ballots);
}

}  // namespace cc
