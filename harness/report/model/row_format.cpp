#include "harness/report/model/row_format.hpp"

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

std::size_t api_place(const std::string& api) {
  return static_cast<std::size_t>(find_api(api) - known_apis().begin());
}

std::string case_label(const Row& row) {
  return row.variant.empty() ? api_label(row) : api_label(row) + " " + row.variant;
}

std::string api_label(const Row& row) {
  std::string label = api_title(row.api);
  for (const auto& [name, value] : row.requested.axes)
    label += name == own_kernel_axis ? " own kernel" : fmt::format(" {}:{}", name, value);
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

std::string setting_label(const Row& row) {
  const std::string text = point_label(row) + case_label(row).substr(api_title(row.api).size());
  return text.substr(text.starts_with(' ') ? 1 : 0);
}

std::string format_rate(std::optional<double> rate) {
  if (!rate) return "";
  return *rate < 99.95 ? fmt::format("{:#.3g}", *rate) : with_commas(*rate);
}

std::string format_share(std::optional<double> rate, std::optional<double> peak) {
  return rate && peak ? fmt::format("{:.1f}%{}", 100 * *rate / *peak, *rate > *peak ? "!" : "")
                      : "";
}

std::string share_or_unknown(std::optional<double> rate, std::optional<double> peak) {
  return rate && !peak ? "unknown" : format_share(rate, peak);
}

std::string memory_share(const Row& row) {
  if (row.memory == MemoryLevel::cache) return "cached";
  return row.memory == MemoryLevel::host ? "" : share_or_unknown(row.gbps, row.peak_gbps);
}

std::string Headline::text() const {
  return is_time() ? format_time(value) + unit.substr(2) : format_rate(value) + " " + unit;
}

Measure measure_of(std::span<const Row* const> rows) {
  std::vector<const Row*> rated;
  std::ranges::copy_if(rows, std::back_inserter(rated), &Row::did_work);
  const auto all_have = [&](std::optional<double> Row::* rate) {
    return std::ranges::all_of(rated, [&](const Row* row) { return (row->*rate).has_value(); });
  };
  const auto binds = [&](Roof roof) {
    return std::ranges::any_of(rated, [&](const Row* row) { return row->bound == roof; });
  };
  if (all_have(&Row::items_per_second)) return Measure::items;
  const bool is_streaming = binds(Roof::memory) && !binds(Roof::compute);
  if (all_have(&Row::gflops) && !(is_streaming && all_have(&Row::gbps))) return Measure::operations;
  return all_have(&Row::gbps) ? Measure::bytes : Measure::time;
}

Headline headline(const Row& row) { return headline(row, measure_of(std::array{&row})); }

Headline headline(const Row& row, Measure measure) {
  if (measure == Measure::items && row.items_per_second)
    return {.value = 1e-9 * *row.items_per_second, .unit = "G items/s"};
  if (measure == Measure::operations && row.gflops)
    return {.value = *row.gflops, .unit = rate_unit(row.precision.value_or(Precision::fp32))};
  if (measure == Measure::bytes && row.gbps) return {.value = *row.gbps, .unit = "GB/s"};
  return {.value = row.time() / row.steps.value_or(1), .unit = row.steps ? "ns/" + row.step : "ns"};
}

std::string energy_note(const Row& row, Measure measure) {
  if (!row.ok() || !row.joules || !row.watts) return "";
  const Headline rate = headline(row, measure);
  const std::string power = fmt::format(" at {} W", format_rate(row.watts));
  if (rate.is_time()) return fmt::format("{:.3g} J an iteration{}", *row.joules, power);
  // Each unit of a rate ends in "/s" or "S".
  const std::string work =
      rate.unit.substr(0, rate.unit.size() - (rate.unit.ends_with("/s") ? 2 : 1));
  return fmt::format("{} {}/J{}", format_rate(rate.value * row.time() * 1e-9 / *row.joules), work,
                     power);
}

std::string count_note(const Row& row) {
  if (row.cost != CostSource::counted) return "";
  if (!row.count_error) return "counted";
  return fmt::format("counted, to about +-{:.0f}%", std::ceil(100 * *row.count_error));
}

std::string bound_name(const Row& row) {
  if (row.bound == Roof::compute && row.precision == Precision::texels) return "texture";
  return name_of(row.bound);
}

std::string host_mark(const Row& row) { return row.timer == Clock::host ? " host" : ""; }

std::string status_word(const Row& row) { return row.disputed ? "differs" : name_of(row.status); }

std::string unchecked_note(const Row& row) {
  if (!row.unchecked.empty()) return fmt::format("unchecked: {}", fmt::join(row.unchecked, ", "));
  return row.ok() && row.checked_against == CheckedAgainst::nothing ? "unchecked" : "";
}

std::string share_of_peak(const Row& row) {
  if (row.percent_of_peak) return format_share(row.percent_of_peak);
  if (row.bound == Roof::memory && row.memory == MemoryLevel::cache) return "cached";
  return (row.gflops || row.gbps) && row.memory != MemoryLevel::host ? "peak unknown" : "";
}

bool has_plausible_share(const Row& row) { return row.percent_of_peak.value_or(HUGE_VAL) <= 102; }

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", with_commas(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::string summary_of(const Row& row, Measure measure) {
  if (!row.ok()) return status_word(row);
  std::string text = headline(row, measure).text();
  if (const std::string share = share_of_peak(row); !share.empty())
    text += share.starts_with("peak") ? " (" + share + ")" : " " + share;
  if (row.cost == CostSource::counted) text += " counted";
  if (row.idle) text += " idle";
  const std::string note = unchecked_note(row);
  return note.empty() ? text : fmt::format("{} ({})", text, note);
}

std::string format_coverage(const Row& row) {
  return fmt::format("{:.4g}%", 100 * median_coverage(row.samples.size()));
}

std::string format_ratio(const Estimate& ratio) {
  if (ratio.value >= 10)
    return fmt::format("{}x ({} to {})", format_rate(ratio.value), format_rate(ratio.low),
                       format_rate(ratio.high));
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

std::string format_change(const Change& change) {
  if (change.kind == Change::Kind::faster) return format_ratio(change.speedup) + " faster";
  if (change.kind == Change::Kind::slower) return format_ratio(change.slowdown) + " slower";
  if (change.kind == Change::Kind::within_floor)
    return fmt::format("{:.2f}x the speed, {}", change.speedup.value, name_of(change.kind));
  if (change.kind != Change::Kind::level && change.kind != Change::Kind::too_noisy)
    return name_of(change.kind);
  return fmt::format("{} ({:.3f}x to {:.3f}x)", name_of(change.kind), change.speedup.low,
                     change.speedup.high);
}

}  // namespace cc
