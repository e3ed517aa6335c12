#include "harness/results/results.hpp"

#include <benchmark/benchmark.h>

#include <numeric>
#include <regex>
#include <sstream>

#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Json benchmark_context() {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext({});
  reporter.Finalize();
  return Json::parse(text.str()).at("context");
}

/// Cuts each absolute path down to its last part.
std::string without_folders(const std::string& text) {
  static const std::regex folders = [] {
    // A folder of Windows often has spaces, as in the name of its user. So only the end of a file's
    // name, or what looks like the next argument, shows that the path has ended.
    const std::string windows = R"((?:(?!\.\w+[ ,']|' | '| -[-\w])[^\\/:"\n])+[\\/])";
    return std::regex(fmt::format(
        R"(((?:^|[\s='"(])(?:-I)?)(?:/(?:[^\s/]+/)+|[A-Za-z]:[\\/](?:{0})*|\\(?:{0})+))", windows));
  }();
  return std::regex_replace(text, folders, "$1");
}

/// Variants' names may be paths, and must stay apart without their folders.
Rows with_anonymous_variants(Rows rows) {
  std::map<std::string, std::string> names = {{"", ""}};
  std::vector<std::string> taken;
  for (Row& row : rows) {
    const std::string old = row.variant;
    for (std::string* name : {&row.first_variant, &row.variant}) {
      if (!names.contains(*name)) names[*name] = add_distinct(taken, without_folders(*name));
      *name = names.at(*name);
    }
    if (row.name.ends_with(old))
      row.name.replace(row.name.size() - old.size(), old.size(), row.variant);
    for (Candidate& candidate : row.tuning)
      candidate.rejection = without_folders(candidate.rejection);
  }
  return rows;
}

void anonymise(Json& file) {
  Json& context = file["context"];
  context.erase("host_name");
  context["command"] = without_folders(context["command"]);
  for (Json& device : context["devices"]) {
    for (const char* list : {"apis", "other_drivers"}) {
      if (!device.contains(list)) continue;
      for (Json& driver : device[list]) {
        driver.erase("uuid");
        driver.erase("luid");
        driver.erase("pci_address");
      }
    }
  }
  for (const char* list : {"benchmarks", "unmeasured"}) {
    for (Json& row : file[list]) {
      for (const char* key : {"reason", "shader_fault", "symptom"}) {
        if (row.contains(key)) row[key] = without_folders(row[key]);
      }
      for (const char* key : {"warnings", "unrelated_findings"}) {
        if (!row.contains(key)) continue;
        for (Json& text : row[key]) text = without_folders(text);
      }
    }
  }
}

/// Google Benchmark's keys. Its `cpu_time` is here the host's time in the API's calls.
Json benchmark_keys(const Row& row, std::size_t family, double time) {
  return {{"name", row.name},
          {"run_name", row.name},
          {"run_type", "iteration"},
          {"family_index", family},
          {"per_family_instance_index", 0},
          {"repetitions", 1},
          {"repetition_index", 0},
          {"threads", 1},
          {"iterations", row.iterations},
          {"real_time", time},
          {"cpu_time", row.issue_time.value_or(time)},
          {"time_unit", "ns"}};
}

void add_repetitions(Json& list, const Row& row, std::size_t family) {
  const auto count = static_cast<double>(row.samples.size());
  const double mean = std::reduce(row.samples.begin(), row.samples.end()) / count;
  double squares = 0;
  for (std::size_t i = 0; i < row.samples.size(); ++i) {
    Json& entry = list.emplace_back(row);
    entry.update(benchmark_keys(row, family, row.samples[i]));
    entry.update({{"repetitions", row.samples.size()}, {"repetition_index", i}});
    squares += (row.samples[i] - mean) * (row.samples[i] - mean);
  }
  if (row.samples.size() == 1) return;
  for (const auto& [name, value] : {std::pair{"mean", mean},
                                    {"median", row.time()},
                                    {"stddev", std::sqrt(squares / (count - 1))}}) {
    Json& entry = list.emplace_back(benchmark_keys(row, family, value));
    entry.erase("repetition_index");
    entry.update({{"name", row.name + "_" + name},
                  {"run_type", "aggregate"},
                  {"aggregate_name", name},
                  {"aggregate_unit", "time"},
                  {"repetitions", row.samples.size()},
                  {"iterations", row.samples.size()}});
    if (name == std::string_view("stddev")) entry["cpu_time"] = 0;
  }
}

}  // namespace

const PhysicalDevice& Results::device_of(const Row& row) const {
  const auto found = std::ranges::find(devices, row.device, &PhysicalDevice::id);
  if (found == devices.end())
    throw Error("{} ran on '{}', which is not in context.devices", row.name, row.device);
  return *found;
}

std::string format_results(const Results& results, const WriteOptions& options) {
  Json file = {{"context", benchmark_context()},
               {"benchmarks", Json::array()},
               {"unmeasured", Json::array()}};
  file["context"].update({{"executable", "compute-compare"},
                          {"schema_version", schema_version},
                          {"tool_version", results.tool_version},
                          {"command", results.command},
                          {"devices", results.devices}});
  if (results.interrupted) file["context"]["interrupted"] = true;
  std::size_t family = 0;
  for (const Row& row : options.anonymous ? with_anonymous_variants(results.rows) : results.rows) {
    if (!row.ok()) {
      file["unmeasured"].push_back(row);
    } else if (options.row_per_sample) {
      add_repetitions(file["benchmarks"], row, family++);
    } else {
      file["benchmarks"].emplace_back(row).update(benchmark_keys(row, family++, row.time()));
    }
  }
  if (options.anonymous) anonymise(file);
  // A line for each row keeps files small and their differences readable.
  std::string text = "{\n\"context\": " + dump(file["context"], 1);
  for (const char* list : {"benchmarks", "unmeasured"}) {
    text += fmt::format(",\n\"{}\": [", list);
    for (const Json& row : file[list]) text += (text.back() == '[' ? "\n" : ",\n") + dump(row);
    text += "\n]";
  }
  return text + "\n}\n";
}

std::vector<Results> read_results(const std::vector<Path>& paths) {
  std::vector<Path> files;
  for (const Path& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto before = std::ssize(files);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".json") files.push_back(entry.path());
    }
    if (std::ssize(files) == before)
      throw InputError("{}: the folder holds no .json file", path.generic_string());
    std::sort(files.begin() + before, files.end());
  }
  std::vector<Results> all(files.size());
  parallel_for(files.size(), 8, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) all[i] = parse_results(read_text(files[i]), files[i]);
  });
  return all;
}

}  // namespace cc
