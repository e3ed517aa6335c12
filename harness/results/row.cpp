#include "harness/results/row.hpp"

#include <fmt/format.h>

#include "harness/results/statistics.hpp"

namespace cc {

double RowTiming::time() const { return median(samples); }

std::optional<double> ratio_to_best(const Candidate& candidate, const std::vector<Candidate>& all) {
  if (!candidate.time) return std::nullopt;
  return candidate.score() / std::ranges::min_element(all, {}, &Candidate::score)->score();
}

std::string name_of(const Routes& routes) {
  std::vector<std::string> words;
  if (routes.ported) words.emplace_back("port");
  for (const Route route : routes.taken) words.push_back(name_of(route));
  return words.empty() ? "transfer" : fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace cc
