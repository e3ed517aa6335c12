#include "harness/probes/self_tests.hpp"

#include <fmt/core.h>

#include <numeric>

#include "harness/execute/batch_scheduler.hpp"
#include "harness/execute/loop_test.hpp"
#include "harness/execute/timer_test.hpp"
#include "harness/results/statistics.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string show(Seconds time) { return format_time(time.count() * 1e9); }

/// A probe that has run one iteration.
class Probe {
public:
  Probe(DeviceSession& session, const std::string& name, const Params& params = {},
        const Settings& settings = {})
      : loaded(session, settings, contents_) {
    loaded.load(session.probe_job(name, params));
    loaded.restore();
    BatchScheduler(loaded).iterate();
  }

  template <typename Value>
  std::vector<Value> read(const std::string& name) {
    const Resource& resource = loaded.job().resource(name);
    std::vector<Value> values(resource.size_bytes / sizeof(Value));
    loaded.read(resource, std::as_writable_bytes(std::span(values)));
    return values;
  }

private:
  Contents contents_;

public:
  LoadedJob loaded;
};

/// The step between the readings that the timer can give, at most.
double resolution_ns(DeviceSession& session) {
  Probe probe(session, "spin", {{"steps", 1}, {"n", 64}});
  const double period = session.traits().timer.period_ns;
  long long ticks = 0;
  for (std::size_t repeats = 1; repeats <= 32; ++repeats)
    ticks = std::gcd(
        ticks, std::llround(probe.loaded.run({.count = 1, .repeats = repeats}).device.count() *
                            1e9 / period));
  return static_cast<double>(ticks) * period;
}

Finding stamp_placements(DeviceSession& session) {
  Probe probe(session, "spin", {{"steps", 60000}});
  Finding finding{.test = "timestamp stages", .columns = {"start to end", "device", "host", ""}};
  std::size_t false_ones = 0;
  const std::vector<std::string>& placements = session.traits().timer.placements;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const Elapsed elapsed = probe.loaded.run({.count = 1, .stamps = i});
    const bool misses = elapsed.device < elapsed.host / 20;
    false_ones += misses ? 1 : 0;
    finding.table.push_back(
        {placements[i], show(elapsed.device), show(elapsed.host), misses ? "misses the work" : ""});
  }
  finding.figures["false_placements"] = static_cast<double>(false_ones);
  finding.status = false_ones == 0 ? Finding::Status::ok : Finding::Status::beware;
  finding.verdict =
      fmt::format("{} of {} placements miss a long dispatch. Measurements use the first.",
                  false_ones, placements.size());
  return finding;
}

std::vector<Finding> timers(DeviceSession& session) {
  const TimerTest test = test_timer(session);
  if (!test.fault.empty())
    return {{.test = "timer",
             .status = Finding::Status::beware,
             .verdict =
                 fmt::format("It cannot be trusted: {}. Rows use the host's clock.", test.fault)}};
  const Timer& timer = session.traits().timer;
  const double resolution = resolution_ns(session);
  const double growth = test.longer.device / test.brief.device;
  std::vector<Finding> findings = {
      {.test = "timer",
       .verdict = fmt::format("It is sound: steps of {}, {} bits, {:.2f} times the reading for 4 "
                              "times the work, and {} where the host read {}.",
                              format_time(resolution), timer.valid_bits, growth,
                              show(test.longer.device), show(test.longer.host)),
       .figures = {{"resolution_ns", resolution},
                   {"period_ns", timer.period_ns},
                   {"valid_bits", timer.valid_bits},
                   {"growth", growth},
                   {"device_over_host", test.longer.device / test.longer.host}}}};
  if (!timer.placements.empty()) findings.push_back(stamp_placements(session));
  return findings;
}

std::vector<Finding> barriers(DeviceSession& session) {
  Finding finding{.test = "barriers", .columns = {"barrier", "updates lost", "a dispatch"}};
  const bool chosen = session.backend().api.supports_axis(axis_of(Barriers{}).name);
  for (const Barriers mode : {Barriers::minimal, Barriers::all, Barriers::none}) {
    const std::string name = name_of(mode);
    Settings settings;
    settings.set(mode);
    if (!chosen && mode != Barriers::minimal) continue;
    Probe probe(session, "chain", {}, settings);
    const double links = probe.loaded.job().params.at("links");
    const double lost = links - std::ranges::min(probe.read<std::uint32_t>("counts"));
    BatchScheduler scheduler(probe.loaded);
    scheduler.calibrate(Seconds(0.01));
    std::vector<double> times(5);
    std::ranges::generate(times, [&] {
      return (timer_fault(session).empty() ? scheduler.sample().device : scheduler.sample().host)
                 .count() *
             1e9 / links;
    });
    finding.table.push_back({chosen ? name : "in-order queue", fmt::format("{} of {}", lost, links),
                             format_time(median(times))});
    finding.figures[fmt::format("lost_{}", name)] = lost;
    finding.figures[fmt::format("dispatch_ns_{}", name)] = median(times);
    if (lost != 0 && mode != Barriers::none) finding.status = Finding::Status::beware;
  }
  finding.verdict = finding.status == Finding::Status::ok
                        ? "Dependent dispatches are ordered."
                        : "Updates are lost in spite of barriers.";
  if (chosen)
    finding.verdict +=
        finding.figures["lost_none"] != 0
            ? " Without barriers updates are lost; a run that passes without them proves nothing."
            : " Without barriers none was lost here, which proves nothing: other drivers lose "
              "them.";
  return {finding};
}

std::vector<Finding> push_constants(DeviceSession& session) {
  if (!session.backend().api.has_push_constants) return {};
  Finding finding{.test = "push constants", .columns = {"32 words in", "index", "reads"}};
  for (const bool pushed : {true, false}) {
    for (const bool varying : {false, true}) {
      const auto found = Probe(session, "table", {{"pushed", pushed}, {"varying", varying}})
                             .read<std::uint32_t>("found");
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < found.size(); ++i)
        wrong += found[i] == 100 + ((varying ? i : i / 64) % 32) ? 0 : 1;
      const std::string reads =
          wrong == 0 ? "all right" : fmt::format("{} of {} wrong", wrong, found.size());
      finding.table.push_back({pushed ? "push constants" : "a uniform buffer",
                               varying ? "per invocation" : "uniform",
                               pushed && varying ? "undefined behaviour; here " + reads : reads});
      finding.figures[fmt::format("wrong_{}_{}", pushed ? "push" : "ubo",
                                  varying ? "varying" : "uniform")] = static_cast<double>(wrong);
      if (wrong != 0) finding.status = Finding::Status::beware;
    }
  }
  finding.verdict =
      "Indexing them per invocation is undefined behaviour, whatever it returns here; use a "
      "uniform buffer.";
  return {finding};
}

std::vector<Finding> loops(DeviceSession& session) {
  constexpr double asked = tested_iterations;
  const double made = loop_cap(session).value_or(asked);
  return {
      {.test = "loops",
       .status = made == asked ? Finding::Status::ok : Finding::Status::beware,
       .verdict = made == asked
                      ? "A loop of 200000 iterations ran to its end."
                      : fmt::format("A loop of 200000 iterations silently stopped at {}.", made),
       .figures = {{"turns", made}}}};
}

/// One thread's record in arithmetic.comp.
struct Sums {
  float a, b, angle, power;
  float quotient, root, sine, exponential;
  float halved, fused;
};

double ulps(float found, double exact) {
  return std::abs(found - exact) / std::ldexp(1.0, std::ilogb(exact) - 23);
}

std::vector<Finding> arithmetic(DeviceSession& session) {
  const auto all = Probe(session, "arithmetic").read<Sums>("sums");
  Figures worst;
  for (const Sums& sums : all) {
    for (const auto& [name, error] :
         {std::pair{"division", ulps(sums.quotient, 1.0 * sums.a / sums.b)},
          {"sqrt", ulps(sums.root, std::sqrt(1.0 * sums.a))},
          {"sin", std::abs(sums.sine - std::sin(1.0 * sums.angle))},
          {"exp", ulps(sums.exponential, std::exp(1.0 * sums.power))}}) {
      worst[name] = std::max(worst[name], std::isnan(error) ? HUGE_VAL : error);
    }
  }
  // Vulkan's bounds, with exp's at the largest argument.
  const Figures bounds = {{"division", 2.5}, {"sqrt", 4.5}, {"sin", 0x1p-11}, {"exp", 23}};
  const bool within = std::ranges::all_of(
      worst, [&](const auto& error) { return error.second <= bounds.at(error.first); });
  Finding accuracy{
      .test = "accuracy",
      .status = within ? Finding::Status::ok : Finding::Status::beware,
      .verdict = fmt::format(
          "Over {} values (|x| < 10 for exp), fp32 errors are {} the bounds that Vulkan sets.",
          all.size(), within ? "within" : "beyond"),
      .figures = worst,
      .columns = {"", "largest error", "this API promises"}};
  for (const auto& [name, error] : worst) {
    const auto promise = session.backend().api.accuracy_bounds.find(name);
    accuracy.table.push_back(
        {name,
         name == "sin" ? fmt::format("{:.1e} absolute", error) : fmt::format("{:.2f} ULP", error),
         promise == session.backend().api.accuracy_bounds.end() ? "" : promise->second});
  }
  const bool flushed = std::bit_cast<std::uint32_t>(all.front().halved) == 0;
  const bool fused = all.front().fused != 0;
  return {{.test = "denormals",
           .verdict = flushed ? "fp32 denormals are flushed to zero, as GLSL allows."
                              : "fp32 denormals are kept, though GLSL allows flushing them.",
           .figures = {{"flushed", flushed}}},
          {.test = "fma",
           .verdict = fused ? "fma() rounds once, though GLSL allows twice."
                            : "fma() rounds twice, as GLSL allows.",
           .figures = {{"fused", fused}}},
          accuracy};
}

}  // namespace

std::span<const SelfTest> self_tests() {
  static constexpr std::array<SelfTest, 5> tests = {
      {{.name = "timer", .run = timers},
       {.name = "barriers", .run = barriers},
       {.name = "push constants", .run = push_constants},
       {.name = "loops", .run = loops},
       {.name = "accuracy", .run = arithmetic}}};
  return tests;
}

}  // namespace cc
