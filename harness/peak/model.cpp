#include "harness/peak/model.hpp"

#include <algorithm>
#include <regex>

#include "harness/workload/points.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

struct Fact {
  double value = 0;
  std::string origin;
  bool unverified = false;
};

/// Less is a placeholder, or an idle clock.
constexpr double lowest_clock_mhz = 250;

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

/// Without what drivers put around it: "D3D12 (Intel(R) Arc(TM) A750 Graphics)" is "Intel Arc
/// A750".
std::string product_name(std::string name) {
  static const std::regex wrapped(
      R"(^(?:D3D12|Microsoft Direct3D12|zink[^(]*|Virtio-GPU Venus) ?\((.*)\)$)");
  static const std::regex marks(R"(\((R|TM)\)|/PCIe.*)", std::regex::icase);
  static const std::regex ending(R"(( Graphics)?( ?\(.*)?$)");
  name = std::regex_replace(std::regex_replace(name, wrapped, "$1"), marks, "");
  return std::regex_replace(name, ending, "");
}

MaybeFact doubted(MaybeFact fact, bool is_doubtful = true) {
  if (fact && is_doubtful) fact->unverified = true;
  return fact;
}

/// Works out one device's figures.
class PeakCalculation {
public:
  PeakCalculation(PhysicalDevice& device, const Toml& data, const Toml& cards,
                  const Toml& overrides)
      : device_(device), data_(data), drivers_(device.apis) {
    // What a driver knows of the hardware holds whether or not it is the one in use.
    drivers_.insert(drivers_.end(), device.other_drivers.begin(), device.other_drivers.end());
    std::vector<std::string> names = {device.name};
    std::vector<std::string> codes;
    if (device.monitor) codes.push_back(device.monitor->architecture);
    for (DeviceInfo& info : drivers_) {
      // Microsoft's OpenCL gives placeholders, such as one unit.
      if (info.is_over_direct3d()) {
        info.units = 0;
        info.clock_mhz = 0;
      }
      // A CPU's drivers are named for themselves.
      if (device.is_cpu) continue;
      names.push_back(info.name);
      codes.push_back(info.architecture);
      if (std::smatch code;
          std::regex_search(info.name, code, std::regex(R"(\bgfx\d{3}\w?\b)", std::regex::icase)))
        codes.push_back(lower_case(code.str()));
    }
    std::vector<std::string> products;
    std::ranges::transform(names, std::back_inserter(products), product_name);
    user_ = first_match(overrides, "card", "match", names);
    // A driver that is older than the card calls it "AMD Radeon Graphics".
    // The cards' PCI IDs are AMD's and the chips' are Intel's, and the two makers' overlap.
    const bool is_intels = device.monitor && device.monitor->vendor_id == vendor::intel;
    const std::string pci_id = device.monitor ? device.monitor->product_id : "";
    if (!is_intels) card_ = first_match(cards, "card", "pci", {pci_id});
    const Toml* chip = first_match(data, "chip", "match", names);
    if (chip == nullptr && is_intels) chip = first_match(data, "chip", "pci", {pci_id});
    if (card_ == nullptr) card_ = first_match(cards, "card", "match", products);
    series_ = first_match(data, "series", "match", products);
    for (const Toml* table : {chip, card_}) {
      if (table != nullptr) codes.push_back(table->at("architecture").text());
    }
    if (user_ != nullptr && user_->find("architecture") != nullptr)
      codes = {user_->at("architecture").text()};
    for (const std::string& code : codes) {
      architecture_ = first_match(data, "architecture", "match", {code});
      if (architecture_ == nullptr) continue;
      device.architecture_code = code;
      return;
    }
    architecture_ = first_match(data, "architecture", "names", names);
  }

  void apply() {
    if (architecture_ != nullptr) device_.architecture = architecture_->at("name").text();
    const MaybeFact count = units();
    const MaybeFact mhz = clock();
    add("group_units", "units", "{}", 1, {{"units that a group spans", given("group_units")}});
    add("units", "units", "{}", 1, {{"units", count}});
    add("cache", "MiB", "{} MiB", 1,
        {{"last-level cache",
          first_of({listed(user_, "cache_mib"), monitored_size(&DeviceInfo::cache_bytes, 0x1p20),
                    of_card("cache_mib")})}});
    add("l1", "KiB", "{} KiB", 1,
        {{"a unit's L1 cache", first_of({monitored_size(&DeviceInfo::l1_bytes, 0x1p10),
                                         listed(architecture_, "l1_kib")})}});
    add("l2", "KiB", "{} KiB", 1,
        {{"a unit's L2 cache", monitored_size(&DeviceInfo::l2_bytes, 0x1p10)}});
    for (const std::string& name : names_of<Precision>()) {
      const Precision precision = value_named<Precision>(name).value_or(Precision::fp32);
      if (counts_single_results(precision)) {
        const Toml* table = first_match(data_, name.c_str(), "match", {device_.architecture});
        add(name, rate_unit(precision), "{} units x {} results x {} MHz", 1e-3,
            {{"units", count},
             {precision == Precision::texels ? "texels a clock" : "special functions a clock",
              first_of({listed(user_, name), listed(table, name)})},
             {"clock", mhz}});
      } else {
        add(name, rate_unit(precision), "{} units x {} lanes x 2 x {} MHz", 2e-3,
            {{"units", count}, {"lanes", given(name)}, {"clock", mhz}});
      }
    }
    add("shared", "GB/s", "{} units x {} bytes x {} MHz", 1e-3,
        {{"units", count}, {"bytes a clock", given("shared")}, {"clock", mhz}});
    add_memory();
    if (!count)
      device_.assumptions.push_back(
          fmt::format("{} units, which sets the size of the built-in workloads", assumed_units));
    if (!device_.figure("cache"))
      device_.assumptions.push_back(
          fmt::format("a cache of {} MiB, so a larger working set counts as memory traffic, even "
                      "if it fits in the real cache",
                      assumed_cache_mib));
  }

private:
  bool is_integrated() const { return device_.monitor && device_.monitor->is_integrated; }

  void add_memory() {
    const auto add_listed = [&](const MaybeFact& fact) {
      add("memory", "GB/s", "{} GB/s", 1, {{"bandwidth", fact}});
    };
    add_listed(listed(user_, "memory_gbps"));
    // An APU's firmware tells the kernel of its memory, and each generation counts in its own way.
    if (is_integrated()) add_listed(of_card("memory_gbps"));
    // Where the two are far apart, the driver's clock is of another kind than is assumed here.
    if (const MaybeFact published = of_card("memory_gbps"); published && !published->unverified) {
      const double reported =
          device_.monitor ? device_.monitor->bus_bits * device_.monitor->memory_mhz * 2e-3 / 8 : 0;
      if (reported < published->value / 1.8 || reported > published->value * 1.8)
        add_listed(published);
    }
    add("memory", "GB/s", "{} bits / 8 x 2 x {} MHz", 2e-3 / 8,
        {{"bus width", doubted(monitored(&DeviceInfo::bus_bits), is_integrated())},
         {"memory clock", doubted(monitored(&DeviceInfo::memory_mhz), is_integrated())}});
    add_listed(of_card("memory_gbps"));
  }

  /// A card with other units than the list's is another product of the same name.
  MaybeFact of_card(const std::string& key) const {
    const MaybeFact counted = counted_units();
    const MaybeFact usual = listed(card_, "units");
    return doubted(listed(card_, key), counted && usual && counted->value != usual->value);
  }

  MaybeFact given(const std::string& key) const {
    return first_of(
        {listed(user_, key), of_card(key), listed(series_, key), listed(architecture_, key)});
  }

  template <typename Member>
  MaybeFact monitored(Member member) const {
    if (!device_.monitor || (*device_.monitor).*member == 0) return std::nullopt;
    return Fact{.value = static_cast<double>((*device_.monitor).*member),
                .origin = device_.monitor->api};
  }

  MaybeFact monitored_size(std::uint64_t DeviceInfo::* bytes, double unit) const {
    MaybeFact size = monitored(bytes);
    if (size) size->value /= unit;
    return size;
  }

  /// A driver's count, with `is_of_groups` of the blocks that one group can span.
  MaybeFact driver_units(const DeviceInfo& info, bool is_of_groups) const {
    const MaybeFact each = is_of_groups ? listed(architecture_, "group_units") : std::nullopt;
    if (!each) return Fact{.value = 1.0 * info.units, .origin = "the " + info.api + " driver"};
    return Fact{.value = each->value * info.units,
                .origin = fmt::format("the {} driver's {} blocks of {}", info.api, info.units,
                                      each->value)};
  }

  MaybeFact counted_units() const {
    // For a CPU, OpenCL counts hardware threads.
    if (MaybeFact count = monitored(&DeviceInfo::units); count || device_.is_cpu) return count;
    MaybeFact count;
    for (const DeviceInfo& info : drivers_) {
      if (info.units == 0 || (info.is_rusticl() && info.vendor_id != vendor::amd)) continue;
      // Only AMD's own runtime gives an architecture, and it counts RDNA's units in pairs.
      if (!info.architecture.starts_with("gfx")) return driver_units(info, false);
      count = driver_units(info, true);
    }
    return count;
  }

  /// rusticl counts Intel's subslices, and some of those lack an engine.
  MaybeFact estimated_units() const {
    for (const DeviceInfo& info : drivers_) {
      if (info.units != 0 && !device_.is_cpu && architecture_ != nullptr)
        return doubted(driver_units(info, true));
    }
    return std::nullopt;
  }

  MaybeFact units() const {
    return first_of(
        {listed(user_, "units"), counted_units(), listed(card_, "units"), estimated_units()});
  }

  MaybeFact reported_clock() const {
    MaybeFact reported;
    for (const DeviceInfo& info : drivers_) {
      // Apple's driver always says 1000 MHz and Adreno's 1, and rusticl knows only AMD's clocks.
      if (info.clock_mhz < lowest_clock_mhz || device_.vendor == "Apple" ||
          (info.is_rusticl() && info.vendor_id != vendor::amd))
        continue;
      reported =
          Fact{.value = info.clock_mhz,
               .origin = "the " + info.api + " driver, whose figure may not be the boost clock",
               .unverified = true};
    }
    return reported;
  }

  /// A peak is at the published boost clock. A gaming card's highest is far above that.
  MaybeFact clock() const {
    MaybeFact highest = monitored(&DeviceInfo::clock_mhz);
    if (highest && highest->value < lowest_clock_mhz) highest.reset();
    const bool is_rated =
        device_.is_cpu || is_integrated() || device_.vendor == "Intel" ||
        (architecture_ != nullptr && architecture_->find("rated_at_highest_clock") != nullptr);
    if (highest && !is_rated) highest->origin += "'s highest clock, which may be above the boost";
    return first_of({listed(user_, "clock_mhz"), is_rated ? highest : std::nullopt,
                     of_card("clock_mhz"), doubted(highest), reported_clock()});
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
  const Toml& data_;

  std::vector<DeviceInfo> drivers_;
  const Toml* user_ = nullptr;
  const Toml* series_ = nullptr;
  const Toml* card_ = nullptr;
  const Toml* architecture_ = nullptr;
};

}  // namespace

PeakModel::PeakModel(const std::string& overrides, const std::string& file)
    : data_(parse_toml(read_text(built_in_path("harness/peak/peaks.toml")), "peaks.toml")),
      cards_(parse_toml(read_text(built_in_path("harness/peak/cards.toml")), "cards.toml")),
      overrides_(parse_toml(overrides, file)) {
  overrides_.allow({"card"});
  const Toml* cards = overrides_.find("card");
  if (cards == nullptr) return;
  if (cards->kind != Toml::Kind::array) cards->refuse("a list of [[card]] tables");
  std::vector<std::string> keys = {"match",       "architecture", "units",  "clock_mhz",
                                   "memory_gbps", "cache_mib",    "shared", "group_units"};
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

std::map<std::string, double> PeakModel::execution_of(const PhysicalDevice& device) const {
  std::map<std::string, double> figures;
  if (const Toml* table = first_match(data_, "execution", "match", {device.architecture})) {
    for (const Toml& entry : table->children) {
      if (entry.key != "match") figures[entry.key] = entry.number();
    }
  }
  return figures;
}

void PeakModel::describe(PhysicalDevice& device) const {
  PeakCalculation(device, data_, cards_, overrides_).apply();
}

}  // namespace cc
