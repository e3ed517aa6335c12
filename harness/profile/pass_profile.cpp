#include "harness/profile/pass_profile.hpp"

#include <fmt/format.h>

#include "harness/inspect/occupancy.hpp"
#include "harness/profile/waste.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// In the units of Interpreter::cost. It is a second or two.
constexpr std::size_t profile_budget = 1'200'000'000;

/// Adds up a pass's profile from those of its dispatches that were counted.
class PassProfiler {
public:
  PassProfiler(const Job& job, const Pass& pass, const GpuModel& gpu)
      : workload_(*job.workload), pass_(pass), gpu_(gpu) {}

  void add(const DispatchDemand& dispatch) {
    const double weight = dispatch.count->weight;
    const UnitTimes times =
        unit_times(dispatch.total, dispatch.filling(dispatch.total.workgroups, gpu_), gpu_);
    UnitTimes at_peak = unit_times(dispatch.total, {.subgroups = HUGE_VAL}, gpu_);
    at_peak[static_cast<std::size_t>(GpuUnit::dispatch_overhead)] += dispatch_nanoseconds;
    const UnitTimes attributed = attributed_times(times);
    for (std::size_t unit = 0; unit < times.size(); ++unit) {
      attributed_[unit] += weight * attributed[unit];
      at_peak_[unit] += weight * at_peak[unit];
    }
    time_ += weight * dispatch_time(times);
    add_lines(dispatch, attributed);
    add_findings(dispatch);
  }

  void finish(PassProfile& profile) const {
    if (time_ == 0) return;
    const auto bound =
        static_cast<std::size_t>(std::ranges::max_element(attributed_) - attributed_.begin());
    profile.bound = static_cast<GpuUnit>(bound);
    profile.estimated_time = time_;
    // Waiting has no peak. Without it, the busiest unit would set the time.
    profile.time_at_peak =
        profile.bound == GpuUnit::latency ? std::ranges::max(at_peak_) : at_peak_[bound];
    for (const auto& [location, line] : lines_) profile.lines.emplace_back(line).share /= time_;
    for (const auto& [key, found] : findings_)
      profile.findings.push_back({.diagnostic = found.worst.diagnostic,
                                  .factor = found.worst.factor,
                                  .share = found.attributed / time_,
                                  .gain = time_ / (time_ - found.saved_alone)});
    std::ranges::stable_sort(profile.findings, std::greater{}, &ProfileFinding::share);
  }

private:
  struct Found {
    Waste worst;  ///< From the dispatch in which it costs most.
    double worst_time = -1;
    double attributed = 0;
    double saved_alone = 0;
  };

  void add_lines(const DispatchDemand& dispatch, const UnitTimes& attributed) {
    const double weight = dispatch.count->weight;
    std::map<interpreter::SourceLineId, Demand> demands;
    for (const OperationDemand& operation : dispatch.operations) {
      demands[operation.tally->line] += operation.demand;
      const SourceLocation& location = dispatch.program().places[operation.tally->line];
      LineProfile& line =
          lines_.try_emplace(location, LineProfile{.location = location}).first->second;
      const double instructions = weight * operation.demand.instructions;
      line.flops += weight * operation.runs.invocations * operation.tally->effort.flops;
      line.instructions += instructions;
      line.active_instructions += instructions * operation.runs.invocations /
                                  operation.runs.subgroups / gpu_.geometry.subgroup_size;
      line.texels += weight * operation.runs.invocations * operation.tally->effort.texels;
      const bool is_shared =
          operation.site != nullptr && operation.site->space == interpreter::AddressSpace::shared;
      (is_shared ? line.shared_requests : line.requests) += weight * operation.access.requests;
      (is_shared ? line.bank_passes : line.transactions) += weight * operation.access.transactions;
    }
    // Each unit's part of the time is shared among the lines by what they ask of that unit.
    UnitTimes all{};
    for (const auto& [line, demand] : demands)
      std::ranges::transform(all, unit_times(demand, {}, gpu_), all.begin(), std::plus{});
    for (const auto& [line, demand] : demands) {
      const UnitTimes own = unit_times(demand, {}, gpu_);
      for (std::size_t unit = 0; unit < own.size(); ++unit) {
        if (own[unit] > 0)
          lines_.at(dispatch.program().places[line]).share +=
              weight * attributed[unit] * own[unit] / all[unit];
      }
    }
  }

  /// What is left once those that `is_fixed` accepts are fixed. Savings of one kind add up, since
  /// they are on different operations. Those of different kinds multiply.
  static Demand after_fixing(Demand demand, const std::vector<Waste>& all,
                             const std::function<bool(const Waste&)>& is_fixed) {
    std::map<std::string, Demand> savings;
    for (const Waste& waste : all) {
      if (is_fixed(waste)) savings[waste.diagnostic.kind] += waste.saving;
    }
    const Demand before = demand;
    for (const auto& [kind, saving] : savings) {
      for (const auto member : Demand::members) {
        if (before.*member > 0)
          demand.*member *= std::clamp(1 - (saving.*member / (before.*member)), 0.0, 1.0);
      }
    }
    return demand;
  }

  void record(const Waste& waste, double weight, double attributed, double saved_alone) {
    Found& found = findings_[{waste.diagnostic.kind, waste.diagnostic.location}];
    if (weight * attributed > found.worst_time)
      std::tie(found.worst, found.worst_time) = std::pair(waste, weight * attributed);
    found.attributed += weight * attributed;
    found.saved_alone += weight * saved_alone;
  }

  // Two faults may hide each other, so that fixing either alone gains little. So the time that all
  // fixes together would save is shared out by what each fault would cost if it were the only one.
  void add_findings(const DispatchDemand& dispatch) {
    const std::vector<Waste> all =
        find_waste(dispatch, gpu_, workload_.cost.precision == Precision::fp64);
    const Filling filling = dispatch.filling(dispatch.total.workgroups, gpu_);
    const auto time_of = [&](const std::function<bool(const Waste&)>& is_fixed) {
      return dispatch_time(unit_times(after_fixing(dispatch.total, all, is_fixed), filling, gpu_));
    };
    const double now = time_of([](const Waste&) { return false; });
    const double best = time_of([](const Waste&) { return true; });
    std::vector<double> costs;
    double all_costs = 1e-30;
    for (const Waste& waste : all)
      all_costs +=
          costs.emplace_back(time_of([&](const Waste& other) { return &other != &waste; }) - best);
    for (std::size_t i = 0; i < all.size(); ++i)
      record(all[i], dispatch.count->weight, (now - best) * costs[i] / all_costs,
             now - time_of([&](const Waste& other) { return &other == &all[i]; }));
    if (filling.processors < 1)
      add_small_grid(dispatch, after_fixing(dispatch.total, all, [](const Waste&) { return true; }),
                     now, best);
  }

  /// More workgroups would speed up the other faults too, so it is charged only with what they
  /// leave.
  void add_small_grid(const DispatchDemand& dispatch, const Demand& fixed, double now,
                      double best) {
    const double workgroups = dispatch.total.workgroups;
    const Filling full = dispatch.filling(gpu_.processors * dispatch.resident_workgroups, gpu_);
    // A guessed workload has no file that the user could open.
    const SourceLocation location = workload_.assumptions.empty()
                                        ? pass_.where
                                        : workgroup_size_location(*dispatch.program().shader);
    record({.diagnostic = {.kind = "small-grid",
                           .location = location,
                           .message = fmt::format("The dispatch has {} workgroup{}, so {} of the "
                                                  "GPU's {} compute units have nothing to do.",
                                                  workgroups, workgroups == 1 ? "" : "s",
                                                  gpu_.processors - workgroups, gpu_.processors),
                           .fix = "Spread the work over more workgroups, as by giving each "
                                  "invocation less to do, or merge the dispatch with others."},
            .factor = gpu_.processors / workgroups},
           dispatch.count->weight, best - dispatch_time(unit_times(fixed, full, gpu_)),
           now - dispatch_time(unit_times(dispatch.total, full, gpu_)));
  }

  const Workload& workload_;
  const Pass& pass_;
  const GpuModel& gpu_;
  double time_ = 0;
  UnitTimes attributed_{};
  UnitTimes at_peak_{};
  std::map<SourceLocation, LineProfile> lines_;
  std::map<std::pair<std::string, SourceLocation>, Found> findings_;
};

/// What a GPU's driver says of the program at that place in the iteration.
CodeFigures code_at(const LoadedJob* device, std::size_t position) {
  if (device == nullptr || device->session().info().is_cpu) return {};
  const Plan& plan = device->plan();
  return code_figures(
      plan.calls[plan.commands[position].dispatch()->call].program->info().statistics,
      device->session().backend().name());
}

void describe_code(const CodeFigures& code, std::size_t invocations, const GpuModel& gpu,
                   Figures& figures) {
  if (code.registers) figures["registers"] = *code.registers;
  if (code.scratch_bytes) figures["scratch_bytes"] = *code.scratch_bytes;
  if (const auto occupancy = occupancy_of(gpu.architecture_code, code, invocations))
    figures["occupancy"] = occupancy->share;
}

}  // namespace

std::vector<PassProfile> profile_job(const Job& job, LoadedJob* device, const GpuModel& gpu,
                                     ShaderCache& shaders, Contents& contents) {
  const JobCount count =
      count_job(job, device, shaders, contents,
                {.geometry = gpu.geometry, .counts_transactions = true, .budget = profile_budget});
  std::vector<const Pass*> passes;
  for (const Kernel& kernel : job.kernels) add_once(passes, kernel.pass);
  std::vector<PassProfile> profiles;
  for (const Pass* pass : passes) {
    PassProfile& profile = profiles.emplace_back(PassProfile{
        .label = pass->label, .shader = pass->shader.front().lexically_normal().generic_string()});
    if (count.uncounted.contains(pass)) {
      profile.why_uncounted = count.uncounted.at(pass);
      continue;
    }
    profile.work = counted_work(job, count, pass);
    PassProfiler profiler(job, *pass, gpu);
    for (const DispatchCount& dispatch : count.dispatches) {
      if (&job.pass_at(dispatch.position) != pass) continue;
      const CodeFigures code = code_at(device, dispatch.position);
      describe_code(code, dispatch.program->lanes(), gpu, profile.code);
      profiler.add(demand_of(dispatch, gpu, code, count.working_set <= gpu.cache_size_bytes));
    }
    profiler.finish(profile);
  }
  return profiles;
}

}  // namespace cc
