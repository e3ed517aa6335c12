// Reads results. simdjson parses them, since a report may take hundreds of megabytes.

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "harness/results/json.hpp"
#include "harness/results/members.hpp"
#include "harness/results/results.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Element = simdjson::dom::element;

void read_value(Element element, std::string& value) { value = std::string_view(element); }
void read_value(Element element, double& value) { value = element; }
void read_value(Element element, bool& value) { value = element; }
void read_value(Element element, std::optional<double>& value) {
  value = static_cast<double>(element);
}
void read_value(Element element, ImageForm& value) {
  value = value_named<ImageForm>(std::string_view(element)).value_or(ImageForm::native);
}
void read_value(Element element, Phases& phases);
void read_value(Element element, Candidate& candidate);
void read_value(Element element, Input& input);
void read_value(Element element, Figure& figure);
void read_value(Element element, DeviceInfo& info);
void read_value(Element element, PhysicalDevice& device);

template <std::unsigned_integral Count>
void read_value(Element element, Count& value) {
  const double count = element;
  if (count < 0 || count != std::floor(count) ||
      count >= std::ldexp(1, std::numeric_limits<Count>::digits))
    throw std::range_error("not a count");
  value = static_cast<Count>(count);
}

template <typename Value>
void read_value(Element element, std::vector<Value>& values) {
  const simdjson::dom::array items = element;
  values.reserve(items.size());
  for (const Element item : items) read_value(item, values.emplace_back());
}

template <typename Value>
void read_value(Element element, std::map<std::string, Value>& values) {
  for (const auto [key, item] : simdjson::dom::object(element))
    read_value(item, values[std::string(key)]);
}

/// A word that only a later version knows leaves the value unknown.
template <Spelled Enum>
void read_value(Element element, std::optional<Enum>& value) {
  value = value_named<Enum>(std::string_view(element));
}

void read_value(Element element, CheckedAgainst& value) {
  value = value_named<CheckedAgainst>(std::string_view(element)).value_or(CheckedAgainst::nothing);
}

void read_value(Element element, std::optional<Routes>& value) {
  Routes& routes = value.emplace();
  for (std::string word : split(std::string_view(element), ',')) {
    std::erase(word, ' ');
    routes.ported = routes.ported || word == "port";
    if (const auto route = value_named<Route>(word)) routes.taken.push_back(*route);
  }
}

void read_value(Element element, Parts& parts) {
  read_value(element, parts.passes);
  if (auto own = parts.passes.extract(barriers_key)) parts.barriers = std::move(own.mapped());
  if (auto bare = parts.passes.extract(no_barriers_key))
    parts.without_barriers = std::move(bare.mapped());
}

/// The file has them all as text, of which a parameter's is a number.
void read_value(Element element, Requested& requested) {
  for (const auto [name, item] : simdjson::dom::object(element)) {
    const std::string text{std::string_view(item)};
    const char* end = text.data() + text.size();
    double number = 0;
    if (const auto read = std::from_chars(text.data(), end, number);
        read.ec == std::errc{} && read.ptr == end && std::isfinite(number)) {
      requested.params[std::string(name)] = number;
    } else if (name == "quick") {
      requested.quick = true;
    } else {
      requested.axes[std::string(name)] = text;
    }
  }
}

/// The members of one object.
class Reader {
public:
  Reader(Element element, std::string_view title) : title_(title) {
    if (element.get(object_) != simdjson::SUCCESS) throw Error("{} is malformed", title);
  }

  Element at(std::string_view key) const {
    Element element;
    if (object_[key].get(element) != simdjson::SUCCESS) throw Error("{} has no '{}'", title_, key);
    return element;
  }

  /// Leaves the value alone if the key is absent.
  void operator()(std::string_view key, auto& value) const {
    Element element;
    if (object_[key].get(element) != simdjson::SUCCESS) return;
    try {
      read_value(element, value);
    } catch (const simdjson::simdjson_error&) {
      throw Error("'{}' of {} is malformed", key, title_);
    } catch (const std::range_error& error) {
      throw Error("'{}' is {}", key, error.what());
    }
  }

  template <typename Value>
  Value required(std::string_view key) const {
    at(key);
    Value value{};
    (*this)(key, value);
    return value;
  }

private:
  simdjson::dom::object object_;
  std::string_view title_;
};

void read_value(Element element, Phases& phases) {
  visit_phases(phases, Reader(element, "'phases'"));
}

void read_value(Element element, Candidate& candidate) {
  visit_candidate(candidate, Reader(element, "a candidate"));
  if (candidate.time <= 0 && candidate.time) throw std::range_error("not above zero in a time");
  if (candidate.work <= 0) throw std::range_error("not above zero in its work");
}

void read_value(Element element, Input& input) {
  const Reader reader(element, "a peak's input");
  input = {.name = reader.required<std::string>("name"),
           .value = reader.required<double>("value"),
           .origin = reader.required<std::string>("origin")};
}

void read_value(Element element, Figure& figure) {
  const Reader reader(element, "a peak");
  figure = {.value = reader.required<double>("value"),
            .unit = reader.required<std::string>("unit"),
            .formula = reader.required<std::string>("formula"),
            .unverified = reader.required<bool>("unverified")};
  reader("inputs", figure.inputs);
}

void read_value(Element element, DeviceInfo& info) {
  visit_info(info, Reader(element, "a driver"));
}

void read_value(Element element, PhysicalDevice& device) {
  const Reader reader(element, "a device");
  device = {.id = reader.required<std::string>("id"),
            .name = reader.required<std::string>("name"),
            .vendor = reader.required<std::string>("vendor"),
            .is_cpu = reader.required<std::string>("type") == "cpu"};
  reader("architecture", device.architecture);
  reader("architecture_code", device.architecture_code);
  reader("paired_by", device.paired_by);
  reader("assumptions", device.assumptions);
  reader("other_drivers", device.other_drivers);
  reader("peak", device.peak);
  for (const auto& [api, info] : reader.required<std::map<std::string, DeviceInfo>>("apis"))
    device.apis.emplace_back(info).api = api;
}

Row read_row(const Reader& reader) {
  for (const char* key : {"name", "workload", "api", "device"}) reader.at(key);
  Row row;
  visit_row(row, reader);
  reader("requested", row.requested);
  if (const auto size = row.statistics.extract(spirv_bytes_key)) row.spirv_bytes = size.mapped();
  const auto word = reader.required<std::string>("status");
  const auto status = value_named<Status>(word);
  if (!status) throw Error("{} has the unknown status {}", row.name, dump(word));
  row.status = *status;
  for (const auto [name, value] : simdjson::dom::object(reader.at("params"))) {
    if (value.is_string()) {
      read_value(value, row.axes[std::string(name)]);
      // Some axes have numbers for values.
      if (const auto asked = row.requested.params.extract(std::string(name)))
        row.requested.axes[asked.key()] = format_number(asked.mapped());
    } else {
      read_value(value, row.params[std::string(name)]);
    }
  }
  if (row.ok() && (row.samples.empty() || std::ranges::min(row.samples) <= 0))
    throw Error("{} is ok, but its samples are missing or not above zero", row.name);
  return row;
}

Results read_document(Element root, const Path& file) {
  Element version;
  if (root["context"]["schema_version"].get(version) != simdjson::SUCCESS)
    throw Error("this is not a compute-compare results file: it has no context.schema_version");
  if (!version.is_number()) throw Error("its context.schema_version is not a number");
  if (static_cast<double>(version) != schema_version) {
    throw Error("its schema is {}, and this version reads schema {}; update compute-compare",
                simdjson::minify(version), schema_version);
  }
  const Reader top(root, "the file");
  const Reader context(top.at("context"), "the context");
  Results results{.file = file,
                  .date = context.required<std::string>("date"),
                  .tool_version = context.required<std::string>("tool_version"),
                  .command = context.required<std::string>("command"),
                  .devices = context.required<std::vector<PhysicalDevice>>("devices")};
  context("interrupted", results.interrupted);
  for (const char* list : {"benchmarks", "unmeasured"}) {
    const simdjson::dom::array entries = top.at(list);
    results.rows.reserve(results.rows.size() + entries.size());
    for (const Element entry : entries) {
      const Reader reader(entry, "a row");
      std::string run_type;
      double repetition = 0;
      reader("run_type", run_type);
      reader("repetition_index", repetition);
      // The first repetition holds every sample.
      if (run_type != "aggregate" && repetition == 0)
        results.device_of(results.rows.emplace_back(read_row(reader)));
    }
  }
  return results;
}

}  // namespace

void from_json(const Json& json, Row& row) {
  simdjson::dom::parser parser;
  row = read_row(Reader(parser.parse(dump(json)), "a row"));
}

void from_json(const Json& json, Candidate& candidate) {
  simdjson::dom::parser parser;
  read_value(parser.parse(dump(json)), candidate);
}

void from_json(const Json& json, DeviceInfo& info) {
  simdjson::dom::parser parser;
  read_value(parser.parse(dump(json)), info);
}

void from_json(const Json& json, PhysicalDevice& device) {
  simdjson::dom::parser parser;
  read_value(parser.parse(dump(json)), device);
}

Results parse_results(const std::string& text, const Path& file) {
  simdjson::dom::parser parser;
  Element root;
  try {
    if (const auto error = parser.parse(text).get(root)) {
      // simdjson does not say where the fault is.
      std::ignore = Json::parse(text);
      throw simdjson::simdjson_error(error);
    }
    return read_document(root, file);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const std::string what = error.what();
    throw InputError("{}: this is {}: {}", file.generic_string(),
                     syntax != nullptr && syntax->byte > text.size() ? "cut short" : "not JSON",
                     what.substr(what.find("] ") + 2, 200));
  } catch (const simdjson::simdjson_error& error) {
    throw InputError("{}: the results are malformed. {}", file.generic_string(), error.what());
  } catch (const Error& error) {
    throw InputError("{}: {}", file.generic_string(), error.what());
  }
}

}  // namespace cc
