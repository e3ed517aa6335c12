#include "harness/measure/fixtures.hpp"

#include <benchmark/benchmark.h>

namespace cc {
namespace {

/// One sample. The library's own interleaving clumps, so each sample is a benchmark of its own.
class SampleFixture final : public benchmark::Fixture {
public:
  SampleFixture(const Sampler& sampler, std::size_t index) : sampler_(&sampler), index_(index) {}

protected:
  void BenchmarkCase(benchmark::State& state) override {
    while (state.KeepRunning()) {
      const std::optional<Elapsed> elapsed = (*sampler_)();
      if (!elapsed) continue;
      state.SetIterationTime(elapsed->device.count());
      state.counters = {{"sampler", static_cast<double>(index_)},
                        {"host", elapsed->host.count()},
                        {"issue", elapsed->issue.count()}};
    }
  }

private:
  const Sampler* sampler_;
  std::size_t index_;
};

class Collector final : public benchmark::BenchmarkReporter {
public:
  explicit Collector(std::vector<std::vector<Elapsed>>& samples) : samples_(&samples) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.counters.empty()) continue;
      const auto counter = [&](const char* name) { return run.counters.at(name).value; };
      samples_->at(static_cast<std::size_t>(counter("sampler")))
          .push_back({.device = Seconds(run.real_accumulated_time),
                      .host = Seconds(counter("host")),
                      .issue = Seconds(counter("issue"))});
    }
  }

private:
  std::vector<std::vector<Elapsed>>* samples_;
};

}  // namespace

std::vector<std::vector<Elapsed>> take_samples(const std::vector<Sampler>& samplers,
                                               std::size_t rounds) {
  std::vector<std::vector<Elapsed>> samples(samplers.size());
  if (samplers.empty()) return samples;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < samplers.size(); ++turn) {
      const std::size_t index = (round + turn) % samplers.size();
      const auto fixture = std::make_shared<SampleFixture>(samplers[index], index);
      benchmark::RegisterBenchmark("sample",
                                   [fixture](benchmark::State& state) { fixture->Run(state); })
          ->UseManualTime()
          ->Iterations(1)
          ->Repetitions(1);
    }
  }
  Collector collector(samples);
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
  return samples;
}

}  // namespace cc
