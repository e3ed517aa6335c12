#include "harness/peak/model.hpp"

#include <algorithm>
#include <regex>

#include "harness/workload/workload.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

struct Fact {
  double value = 0;
  std::string origin;
  bool unverified = false;
};

using MaybeFact = std::optional<Fact>;

std::regex pattern_of(const Toml& value) {
  try {
    return std::regex(value.text(), std::regex::icase);
  } catch (const std::regex_error&) {
    value.refuse("a regular expression");
  }
}

/// The first `[[list]]` table whose pattern at `key` is found in one of the texts.
const Toml* first_match(const Toml& root, const char* list, const char* key,
                        const std::vector<std::string>& texts) {
  if (root.find(list) == nullptr) return nullptr;
  for (const Toml& table : root.at(list).children) {
    if (table.find(key) == nullptr) continue;
    const std::regex pattern = pattern_of(table.at(key));
    if (std::ranges::any_of(
            texts, [&](const std::string& text) { return std::regex_search(text, pattern); }))
      return &table;
  }
  return nullptr;
}

MaybeFact listed(const Toml* table, const std::string& key) {
  if (table == nullptr || table->find(key) == nullptr) return std::nullopt;
  const Toml* doubts = table->find("unverified");
  const Toml* source = table->find("source");
  return Fact{.value = table->at(key).number(),
              .origin = source == nullptr ? "the user's override" : source->text(),
              .unverified = doubts != nullptr &&
                            std::ranges::count(doubts->children, key, &Toml::value) != 0};
}

MaybeFact first_of(std::initializer_list<MaybeFact> facts) {
  const auto* found = std::ranges::find_if(facts, &MaybeFact::has_value);
  return found == facts.end() ? std::nullopt : *found;
}

/// Works out one device's figures.
class PeakCalculation {
public:
  PeakCalculation(PhysicalDevice& device, const Toml& data, const Toml& overrides)
      : device_(device) {
    std::vector<std::string> names = {device.name};
    std::vector<std::string> codes;
    if (device.monitor) codes.push_back(device.monitor->architecture);
    for (const DeviceInfo& info : device.apis) {
      // A CPU's drivers are named for themselves.
      if (device.is_cpu) continue;
      names.push_back(info.name);
      codes.push_back(info.architecture);
    }
    user_ = first_match(overrides, "card", "match", names);
    card_ = first_match(data, "card", "match", names);
    if (card_ != nullptr) codes.push_back(card_->at("architecture").text());
    if (user_ != nullptr && user_->find("architecture") != nullptr)
      codes = {user_->at("architecture").text()};
    for (const std::string& code : codes)
      architecture_ = architecture_ != nullptr ? architecture_
                                               : first_match(data, "architecture", "match", {code});
    if (architecture_ == nullptr) architecture_ = first_match(data, "architecture", "names", names);
  }

  void apply() {
    if (architecture_ != nullptr) device_.architecture = architecture_->at("name").text();
    const MaybeFact count = units();
    const MaybeFact mhz = clock();
    add("units", "units", "{}", 1, {{"units", count}});
    add("cache", "MiB", "{} MiB", 1,
        {{"last-level cache", first_of({given("cache_mib"), host_cache()})}});
    for (const std::string& precision : names_of<Precision>()) {
      add(precision, rate_unit(value_named<Precision>(precision).value_or(Precision::fp32)),
          "{} units x {} lanes x 2 x {} MHz", 2e-3,
          {{"units", count}, {"lanes", given(precision)}, {"clock", mhz}});
    }
    add("shared", "GB/s", "{} units x {} bytes x {} MHz", 1e-3,
        {{"units", count}, {"bytes a clock", given("shared")}, {"clock", mhz}});
    add("memory", "GB/s", "{} GB/s", 1, {{"bandwidth", listed(user_, "memory_gbps")}});
    add("memory", "GB/s", "{} bits / 8 x 2 x {} MHz", 2e-3 / 8,
        {{"bus width", monitored(&DeviceInfo::bus_bits)},
         {"memory clock", monitored(&DeviceInfo::memory_mhz)}});
    add("memory", "GB/s", "{} GB/s", 1, {{"bandwidth", listed(card_, "memory_gbps")}});
  }

private:
  MaybeFact given(const std::string& key) const {
    return first_of({listed(user_, key), listed(card_, key), listed(architecture_, key)});
  }

  template <typename Member>
  MaybeFact monitored(Member member) const {
    if (!device_.monitor || (*device_.monitor).*member == 0) return std::nullopt;
    return Fact{.value = static_cast<double>((*device_.monitor).*member),
                .origin = device_.monitor->api};
  }

  MaybeFact host_cache() const {
    MaybeFact cache = device_.is_cpu ? monitored(&DeviceInfo::memory_bytes) : std::nullopt;
    if (cache) cache->value /= 0x1p20;
    return cache;
  }

  MaybeFact driver_units() const {
    // For a CPU, OpenCL counts hardware threads.
    if (device_.is_cpu) return monitored(&DeviceInfo::units);
    MaybeFact count;
    for (const DeviceInfo& info : device_.apis) {
      if (info.units == 0) continue;
      // Only AMD's own runtime gives an architecture; Mesa's counts single units.
      const bool pairs =
          info.architecture.starts_with("gfx") && listed(architecture_, "units_per_pair");
      if (!pairs) return Fact{.value = 1.0 * info.units, .origin = "the " + info.api + " driver"};
      count =
          Fact{.value = 2.0 * info.units,
               .origin = fmt::format("the {} driver's {} pairs, doubled", info.api, info.units)};
    }
    return count;
  }

  MaybeFact units() const {
    return first_of({listed(user_, "units"), driver_units(), listed(card_, "units")});
  }

  MaybeFact clock() const {
    MaybeFact reported;
    for (const DeviceInfo& info : device_.apis) {
      // Apple's driver always says 1000 MHz, and Adreno's 1.
      if (info.clock_mhz < 100 || device_.vendor == "Apple") continue;
      reported =
          Fact{.value = info.clock_mhz,
               .origin = "the " + info.api + " driver, whose figure may be below the boost clock",
               .unverified = true};
    }
    return first_of({listed(user_, "clock_mhz"), monitored(&DeviceInfo::clock_mhz),
                     listed(card_, "clock_mhz"), reported});
  }

  /// The product of `factor` and the inputs, if they are all known and the figure is not yet.
  void add(const std::string& name, const char* unit, const char* formula, double factor,
           const std::vector<std::pair<const char*, MaybeFact>>& inputs) {
    Figure figure{.value = factor, .unit = unit, .formula = formula};
    for (const auto& [label, fact] : inputs) {
      if (!fact) return;
      figure.value *= fact->value;
      figure.formula.replace(figure.formula.find("{}"), 2, format_number(fact->value));
      figure.inputs.push_back({.name = label,
                               .value = fact->value,
                               .origin = fact->origin + (fact->unverified ? " (unverified)" : "")});
      figure.unverified = figure.unverified || fact->unverified;
    }
    if (figure.value > 0) device_.peak.try_emplace(name, figure);
  }

  PhysicalDevice& device_;
  const Toml* user_ = nullptr;
  const Toml* card_ = nullptr;
  const Toml* architecture_ = nullptr;
};

}  // namespace

PeakModel::PeakModel(const std::string& overrides, const std::string& file)
    : data_(parse_toml(read_text(built_in_path("harness/peak/peaks.toml")), "peaks.toml")),
      overrides_(parse_toml(overrides, file)) {
  overrides_.allow({"card"});
  const Toml* cards = overrides_.find("card");
  if (cards == nullptr) return;
  if (cards->kind != Toml::Kind::array) cards->refuse("a list of [[card]] tables");
  std::vector<std::string> keys = {"match",       "architecture", "units", "clock_mhz",
                                   "memory_gbps", "cache_mib",    "shared"};
  std::ranges::copy(names_of<Precision>(), std::back_inserter(keys));
  for (const Toml& card : cards->children) {
    card.allow(keys);
    pattern_of(card.at("match"));
    for (const Toml& entry : card.children) {
      if (entry.key == "architecture" &&
          first_match(data_, "architecture", "match", {entry.text()}) == nullptr)
        entry.refuse("a known code, such as sm_86 or gfx1100");
      if (entry.key != "match" && entry.key != "architecture" && entry.number() <= 0)
        entry.refuse("above zero");
    }
  }
}

void PeakModel::describe(PhysicalDevice& device) const {
  PeakCalculation(device, data_, overrides_).apply();
}

}  // namespace cc
