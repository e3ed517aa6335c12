#include "harness/report/row_format.hpp"

#include <fmt/format.h>

#include "backends/backend.hpp"
#include "support/text.hpp"

namespace cc {

namespace {

auto find_api(const std::string& api) { return std::ranges::find(known_apis(), api, &Api::name); }

}  // namespace

std::string api_title(const std::string& api) {
  const auto found = find_api(api);
  return found == known_apis().end() ? api : (*found)->title;
}

std::vector<std::string> in_api_order(std::vector<std::string> apis) {
  std::ranges::stable_sort(apis, {}, find_api);
  return apis;
}

std::string case_label(const Row& row) {
  std::string label = api_title(row.api);
  for (const auto& [name, value] : row.requested.axes) label += fmt::format(" {}:{}", name, value);
  return label;
}

std::string point_label(const Row& row) {
  std::map<std::string, std::string> parts;
  for (const auto& [name, value] : row.requested.params)
    parts[name] = name == "working_set" ? format_bytes(value) : name + "=" + format_number(value);
  if (row.requested.quick) parts["quick"] = "quick";
  std::string label;
  for (const auto& [name, part] : parts) label += (label.empty() ? "" : " ") + part;
  return label;
}

std::string format_rate(std::optional<double> rate) {
  if (!rate) return "";
  if (*rate < 99.95) return fmt::format("{:#.3g}", *rate);
  std::string digits = fmt::format("{:.0f}", *rate);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string format_share(std::optional<double> rate, std::optional<double> peak) {
  return rate && peak ? fmt::format("{:.1f}%{}", 100 * *rate / *peak, *rate > *peak ? "!" : "")
                      : "";
}

std::string Headline::text() const {
  return is_time() ? format_time(value) + unit.substr(2) : format_rate(value) + " " + unit;
}

Headline headline(const Row& row) {
  if (row.gflops && (row.bound != Roof::memory || !row.gbps))
    return {.value = *row.gflops, .unit = rate_unit(row.precision.value_or(Precision::fp32))};
  if (row.gbps) return {.value = *row.gbps, .unit = "GB/s"};
  return {.value = row.time() / row.steps.value_or(1), .unit = row.steps ? "ns/" + row.step : "ns"};
}

std::string host_mark(const Row& row) { return row.timer == Clock::host ? " host" : ""; }

std::string summary_of(const Row& row) {
  if (!row.ok()) return name_of(row.status);
  std::string text = headline(row).text();
  if (row.percent_of_peak) return text + " " + format_share(row.percent_of_peak);
  if (row.bound == Roof::memory && row.memory == MemoryLevel::cache) return text + " cached";
  return !row.bound || row.memory == MemoryLevel::host ? text : text + " ?%";
}

std::vector<double> samples_per_work(const Row& row) {
  std::vector<double> samples = row.samples;
  for (double& sample : samples)
    sample /= row.flops.value_or(row.bytes.value_or(row.steps.value_or(1)));
  return samples;
}

std::string format_ratio(const Estimate& ratio) {
  // A wide interval is lopsided, which a plus or minus would hide.
  if (ratio.half_width() > 0.05 * ratio.value)
    return fmt::format("{:.2f}x ({:.2f} to {:.2f})", ratio.value, ratio.low, ratio.high);
  // Nor may a plus or minus reach past 1 when the interval does not.
  if (ratio.low > 1 && ratio.value - ratio.half_width() <= 1)
    return fmt::format("{:.3f}x ({:.3f} to {:.3f})", ratio.value, ratio.low, ratio.high);
  const int places = ratio.half_width() < 0.005 ? 3 : 2;
  return fmt::format("{:.{}f}x +- {:.{}f}", ratio.value, places,
                     std::max(ratio.half_width(), 0.001), places);
}

std::string verdict_on(const std::vector<Row>& rows) {
  std::vector<const Row*> timed;
  for (const Row& row : rows) {
    if (row.ok()) timed.push_back(&row);
  }
  if (timed.size() < 2) return "";
  // Device-timed rows come first, so that as many as possible are compared.
  std::ranges::sort(timed, {}, [](const Row* row) {
    return std::pair(row->timer, median(samples_per_work(*row)));
  });
  const Row& best = *timed.front();
  std::vector<std::string> slower;
  std::vector<std::string> level;
  std::vector<std::string> apart;
  for (const Row* row : std::span(timed).subspan(1)) {
    if (row->timer != best.timer) {
      apart.push_back(case_label(*row));
    } else if (is_beyond_noise(samples_per_work(*row), samples_per_work(best))) {
      slower.push_back(
          fmt::format("{} faster than {}{}",
                      format_ratio(estimate_ratio(samples_per_work(*row), samples_per_work(best))),
                      case_label(*row), row->tuned == best.tuned ? "" : " (tuned differently)"));
    } else {
      level.push_back(case_label(*row));
    }
  }
  std::vector<std::string> clauses;
  if (!slower.empty())
    clauses.push_back(fmt::format("{} {}", case_label(best), fmt::join(slower, ", ")));
  if (!level.empty())
    clauses.push_back(slower.empty() ? "no difference beyond noise"
                                     : fmt::format("level with {}", fmt::join(level, " and ")));
  if (!apart.empty())
    clauses.push_back(
        fmt::format("{} not compared, being timed by the host", fmt::join(apart, " and ")));
  return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace cc
