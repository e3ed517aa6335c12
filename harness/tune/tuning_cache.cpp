#include "harness/tune/tuning_cache.hpp"

#include <fmt/ranges.h>

#include "harness/workload/toml.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// This goes up when the tuner becomes stricter about what it keeps.
constexpr int tuner_version = 2;

std::string text_of(const TuningKey& key) {
  const Requested& requested = key.requested;
  return fmt::format("{} {} {} {} {}{} on {}, {} units, {} {}", tuner_version, key.workload_hash,
                     key.api, format_params(requested.params), requested.axes,
                     requested.quick ? " quick" : "", key.device.name, key.units, key.device.driver,
                     key.device.version);
}

Path file_for(const TuningKey& key) {
  return user_folder(UserFolder::cache) / "tuning" / (stable_hash(text_of(key)) + ".toml");
}

}  // namespace

std::optional<Params> load_tuning(const TuningKey& key, const std::vector<Tunable>& tunables) {
  try {
    const Toml entry = parse_toml(read_text(file_for(key)), "");
    Params tuned;
    for (const Tunable& tunable : tunables) {
      tuned[tunable.name] = entry.at(tunable.name).number();
      if (std::ranges::count(tunable.candidates, tuned[tunable.name]) == 0) return std::nullopt;
    }
    return tuned;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> store_tuning(const TuningKey& key, const Params& tuned) {
  std::string text = fmt::format("# {}\n", toml_string(text_of(key)));
  for (const auto& [name, value] : tuned)
    text += fmt::format("{} = {}\n", name, format_number(value));
  try {
    std::filesystem::create_directories(file_for(key).parent_path());
    write_file(file_for(key), text);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return fmt::format("The tuning was not cached: {}.", error.what());
  }
}

}  // namespace cc
