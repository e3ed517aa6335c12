#include "harness/verify/previous_outputs.hpp"

#include "support/text.hpp"

namespace cc {

void compare_with_previous(const Job& job, const std::string& case_name, const Path& previous,
                           const Path& current, Verification& verdict) {
  for (const auto& [name, contents] : verdict.outputs) {
    const Resource& resource = job.resource(name);
    const std::string file = stable_hash(fmt::format("{} {}", case_name, name));
    write_file(current / file, {reinterpret_cast<const char*>(contents.data()), contents.size()});
    if (!is_file(previous / file)) continue;
    const MappedFile before(previous / file);
    const ByteView old = std::as_bytes(std::span(before.bytes()));
    if (old.size() != contents.size()) {
      verdict.warnings.push_back(
          fmt::format("The outputs have changed: '{}' has another size.", name));
    } else if (const auto difference = find_difference(resource, old, contents)) {
      verdict.warnings.push_back(fmt::format(
          "The outputs have changed: {}.{}",
          describe_with_values(resource, *difference, "the last run"),
          resource.order == OrderDependence::possible ? " The order of atomics may be why." : ""));
    }
  }
}

}  // namespace cc
