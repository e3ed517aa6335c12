#include "harness/measure/worker.hpp"

#include "harness/measure/causes.hpp"
#include "harness/measure/dissect.hpp"
#include "harness/measure/vote.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

struct Effort {
  std::size_t samples;
  Seconds sample_time;
};

Effort effort_for(const Trial& trial, const RunOptions& options) {
  Effort effort{.samples = 15, .sample_time = Seconds(0.02)};
  if (trial.point.in_sweep) effort = {.samples = 7, .sample_time = Seconds(0.008)};
  if (trial.point.quick) effort = {.samples = 5, .sample_time = Seconds(0.005)};
  effort.samples = options.samples.value_or(effort.samples);
  if (options.sample_time)
    effort.sample_time =
        options.samples ? *options.sample_time : *options.sample_time / effort.samples;
  return effort;
}

/// Whether the size of the work hangs on a peak that is not known.
bool needs_growing(const Trial& trial) {
  const Workload& workload = *trial.workload;
  DeviceScale faster;
  faster.gflops *= 1024;
  Params small = params_at(workload, trial.point, {});
  Params large = params_at(workload, trial.point, faster);
  small.erase("device_gflops");
  large.erase("device_gflops");
  return !trial.device->figure(workload.cost.precision) && small != large;
}

/// One trial from start to end. A case that goes wrong leaves it, and the rest carry on.
class Heat {
public:
  Heat(Worker& worker, const Trial& trial, const Reporter& reporter)
      : worker_(&worker),
        trial_(&trial),
        reporter_(&reporter),
        effort_(effort_for(trial, worker.options())) {}

  void run(const std::vector<std::size_t>& wanted) {
    for (const std::size_t index : wanted) {
      const Case& which = trial_->cases[index];
      attempt(index, "starting", [&] {
        if (!which.failure.empty()) throw Error("{}", which.failure);
        field_[index] = std::make_unique<Contender>(
            *trial_, which, worker_->station(*trial_, *which.backend), worker_->contents());
      });
    }
    DeviceScale scale = scale_for(*trial_->workload, *trial_->device);
    bool grown = !needs_growing(*trial_);
    each("sizing", [&](Contender& contender) {
      if (!grown) contender.grow(scale);
      grown = true;
    });
    each("tuning", [&](Contender& contender) { contender.tune(scale, worker_->options().tuning); });
    each("verifying",
         [&](Contender& contender) { contender.verify(scale, worker_->options().dump); });
    judge();
    each("warming up", [&](Contender& contender) { contender.warm_up(effort_.sample_time); });
    measure();
    if (worker_->options().dissect) measure_parts();
    for (const auto& [index, contender] : field_) reporter_->deliver(index, contender->row());
  }

private:
  void retire(std::size_t index, Status status, const std::string& reason) {
    Row row = blank_row(*trial_, trial_->cases[index]);
    if (field_[index]) {
      const Row& known = field_[index]->row();
      std::tie(row.params, row.axes, row.tuned, row.route, row.warnings, row.checked_against) =
          std::tie(known.params, known.axes, known.tuned, known.route, known.warnings,
                   known.checked_against);
    }
    row.status = status;
    row.reason = reason;
    reporter_->deliver(index, row);
    retired_.push_back(std::move(field_.extract(index).mapped()));
  }

  void attempt(std::size_t index, const std::string& step, const std::function<void()>& work) {
    if (lost_) return;
    reporter_->announce(index, step);
    try {
      work();
    } catch (const Unsupported& error) {
      retire(index, Status::unsupported, error.what());
    } catch (const DeviceLost& error) {
      retire(index, Status::failed, error.what());
      lost_ = std::current_exception();
    } catch (const std::bad_alloc&) {
      retire(index, Status::failed, "the host ran out of memory");
    } catch (const std::exception& error) {
      retire(index, Status::failed, error.what());
    }
  }

  std::vector<std::size_t> remaining() const {
    if (lost_) std::rethrow_exception(lost_);
    std::vector<std::size_t> indices;
    indices.reserve(field_.size());
    for (const auto& [index, contender] : field_) indices.push_back(index);
    return indices;
  }

  void each(const std::string& step, const std::function<void(Contender&)>& work) {
    for (const std::size_t index : remaining())
      attempt(index, step, [&] { work(*field_.at(index)); });
    remaining();
  }

  void judge() {
    if (field_.empty()) return;
    std::vector<Ballot> ballots;
    ballots.reserve(field_.size());
    for (const auto& [index, contender] : field_)
      ballots.push_back({.api = contender->row().api, .verdict = &contender->verdict()});
    vote(field_.begin()->second->rig().job().resources, ballots);
    for (const std::size_t index : remaining()) {
      const Verdict verdict = std::move(field_[index]->verdict());
      Row& row = field_[index]->row();
      row.checked_against = verdict.against;
      row.warnings.insert(row.warnings.end(), verdict.warnings.begin(), verdict.warnings.end());
      if (verdict.complaint.empty()) continue;
      for (const std::string& hint : likely_causes(field_[index]->rig(), verdict))
        row.warnings.push_back(hint);
      retire(index, Status::wrong, verdict.complaint);
    }
  }

  Sampler sampler(std::size_t index, const std::function<Elapsed()>& take) {
    return [=, this] {
      std::optional<Elapsed> elapsed;
      if (field_.contains(index)) attempt(index, "timing", [&] { elapsed = take(); });
      return elapsed;
    };
  }

  void measure() {
    const std::vector<std::size_t> indices = remaining();
    std::vector<Sampler> samplers;
    samplers.reserve(indices.size());
    for (const std::size_t index : indices)
      samplers.push_back(sampler(index, [=, this] { return field_.at(index)->sample(); }));
    const auto samples = take_samples(samplers, effort_.samples);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (field_.contains(indices[i]))
        attempt(indices[i], "timing", [&] { field_.at(indices[i])->conclude(samples[i]); });
    }
    remaining();
  }

  void measure_parts() {
    std::vector<Sampler> samplers;
    std::vector<std::pair<Contender*, std::string>> owners;
    for (const std::size_t index : remaining()) {
      attempt(index, "timing", [&] {
        for (const auto& [name, take] : dissect(*field_.at(index), effort_.sample_time)) {
          samplers.push_back(sampler(index, take));
          owners.emplace_back(field_.at(index).get(), name);
        }
      });
    }
    const auto samples = take_samples(samplers, effort_.samples);
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const auto& [contender, name] = owners[i];
      for (const Elapsed& sample : samples[i])
        contender->row().parts[name].push_back(
            (contender->is_device_timed() ? sample.device : sample.host).count() * 1e9);
    }
    remaining();
  }

  Worker* worker_;
  const Trial* trial_;
  const Reporter* reporter_;
  Effort effort_;

  std::map<std::size_t, std::unique_ptr<Contender>> field_;
  std::vector<std::unique_ptr<Contender>> retired_;  ///< Samplers may still refer to them.
  std::exception_ptr lost_;  ///< Held back, since nothing may be thrown through a fixture.
};

}  // namespace

Station& Worker::station(const Trial& trial, const Backend& backend) {
  DeviceOptions options = options_.device;
  options.robust = trial.workload->robust;
  const DeviceInfo& info = *trial.device->info_for(backend.name);
  std::unique_ptr<Station>& station = stations_[&backend];
  if (!station || station->info().index != info.index || station->options() != options) {
    const bool same_device = station && station->info().index == info.index;
    const auto timer_fault = same_device ? station->timer_fault : std::nullopt;
    // OpenGL holds one context at a time.
    station.reset();
    station = std::make_unique<Station>(backend, info, options);
    station->timer_fault = timer_fault;
    station->monitor = trial.device->monitor;
  }
  return *station;
}

void Worker::run(const Trial& trial, const std::vector<std::size_t>& wanted,
                 const Reporter& reporter) {
  contents_.recycle();
  Heat(*this, trial, reporter).run(wanted);
}

}  // namespace cc
