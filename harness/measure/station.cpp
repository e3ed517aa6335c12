#include "harness/measure/station.hpp"

#include "harness/measure/limits.hpp"

namespace cc {

Station::Station(const Backend& backend, const DeviceInfo& info, const DeviceOptions& options)
    : backend_(&backend), info_(info), options_(options), device_(backend.open(info, options)) {}

std::shared_ptr<const Built> Station::build(const ProgramSpec& spec) {
  constexpr std::size_t kept_programs = 64;
  for (const auto& [known, built] : programs_) {
    if (known.shader == spec.shader && known.native == spec.native && known.images == spec.images &&
        known.settings == spec.settings)
      return built;
  }
  if (!spec.native) require_within(traits().limits, spec.shader->interface);
  const Stopwatch stopwatch;
  auto built = std::make_shared<Built>(
      Built{.program = device_->create_program(spec),
            .front_end_time = spec.native ? Seconds{} : spec.shader->compile_time});
  built->build_time = stopwatch.elapsed();
  if (programs_.size() == kept_programs) programs_.pop_front();
  return programs_.emplace_back(spec, built).second;
}

std::uint64_t elapsed_ticks(std::uint64_t start, std::uint64_t end, unsigned valid_bits) {
  return (end - start) & (valid_bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << valid_bits) - 1);
}

}  // namespace cc
