#include "harness/measure/counted_rates.hpp"

#include "harness/measure/roofline.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

/// In the units of Interpreter::cost. It is about a quarter of a second.
constexpr std::size_t counting_budget = 200'000'000;

std::variant<CountedWork, std::string> count_loaded(LoadedJob& loaded) {
  try {
    const Job& job = loaded.job();
    const JobCount count = count_job(job, &loaded, loaded.session().shaders(), loaded.contents(),
                                     {.budget = counting_budget});
    if (count.uncounted.empty()) return counted_work(job, count);
    const auto& [pass, reason] = *count.uncounted.begin();
    return fmt::format("{}: {}", pass->label, reason);
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception& error) {
    return message_of(error);
  }
}

}  // namespace

void CountedRates::add_to(CaseRun& run) {
  const Job& job = run.loaded().job();
  const Workload& workload = *job.workload;
  const Cost& cost = workload.cost;
  Row& row = run.row();
  // The tests check the costs of the built-in workloads.
  if (row.idle || job.only_transfers() ||
      (cost.is_declared() && (is_built_in(workload.file) || !(cost.flops || cost.bytes))))
    return;
  const auto [entry, is_new] = outcomes_.try_emplace({&workload, job.params});
  if (is_new) entry->second = count_loaded(run.loaded());
  if (const auto* work = std::get_if<CountedWork>(&entry->second)) {
    cost.is_declared() ? check_declared_cost(row, cost, *work)
                       : compare_with_peak(row, *work, *device_);
  } else if (!cost.is_declared()) {
    row.warnings.push_back(
        fmt::format("There is no rate, because the work could not be counted ({}). A [cost] table "
                    "would give one.",
                    std::get<std::string>(entry->second)));
  }
}

}  // namespace cc
