#include "harness/count/job_count.hpp"

#include <cmath>

#include "compiler/interpreter/lower/lower.hpp"
#include "harness/check/group_schedule.hpp"
#include "harness/check/host_device.hpp"
#include "harness/job/subresources.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

constexpr std::size_t most_dispatches_of_a_pass = 16;
/// Fewer dispatches are counted if their inputs would take more than this to read back.
constexpr std::size_t read_back_bytes = std::size_t{256} << 20U;

/// A dispatch that may be counted.
struct Choice {
  std::size_t position = 0;
  double repeats = 1;            ///< The dispatches that are known to do the same, itself included.
  double weight = 1;             ///< The dispatches that it stands for.
  std::set<std::string> inputs;  ///< The storage that steers it.
  std::set<std::string>
      written_before;  ///< Those of them that no longer have their first contents.
};

/// Systematic sampling, with a chance in proportion to each one's size.
std::vector<Choice> sample_of(const std::vector<Choice>& all, const std::vector<double>& sizes,
                              std::size_t count) {
  double total = 0;
  for (const double size : sizes) total += size;
  const double step = total / static_cast<double>(count);
  std::vector<Choice> chosen;
  double before = 0;
  for (std::size_t i = 0; i < all.size(); before += sizes[i++]) {
    const double hits =
        std::floor(((before + sizes[i]) / step) + 0.5) - std::floor((before / step) + 0.5);
    if (sizes[i] >= step || hits != 0)
      chosen.emplace_back(all[i]).weight = all[i].repeats * std::max(step / sizes[i], 1.0);
  }
  return chosen;
}

class JobCounter {
public:
  JobCounter(const Job& job, LoadedJob* device, ShaderCache& shaders, Contents& contents,
             const CountOptions& options)
      : job_(job),
        device_(device),
        options_(options),
        backend_(host_backend("", {})),
        session_(backend_, {}, {}, shaders),
        host_(session_, {}, contents) {
    host_.load(job);
  }

  JobCount count() {
    std::vector<Choice> choices;
    for (const auto& [pass, all] : candidates())
      std::ranges::copy(choose(pass, all), std::back_inserter(choices));
    std::ranges::sort(choices, {}, &Choice::position);
    options_.budget /= std::max<std::size_t>(choices.size(), 1);
    for (const Choice& choice : choices) {
      const Pass* pass = &job_.pass_at(choice.position);
      try {
        if (!result_.uncounted.contains(pass)) count_one(choice);
      } catch (const Unsupported& error) {
        result_.uncounted[pass] = error.what();
      }
    }
    std::erase_if(result_.dispatches, [&](const DispatchCount& each) {
      return result_.uncounted.contains(&job_.pass_at(each.position));
    });
    for (const auto& [memory, bytes] : touched_)
      result_.working_set += std::min(bytes, static_cast<double>(memory->bytes().size()));
    return std::move(result_);
  }

private:
  const Dispatch* dispatch_at(std::size_t position) const {
    return host_.plan().commands[position].dispatch();
  }
  const Call& call_of(const Dispatch& dispatch) const { return host_.plan().calls[dispatch.call]; }

  /// Throws Unsupported.
  const std::shared_ptr<const interpreter::Program>& program_of(const Dispatch& dispatch) {
    const auto& shader = shader_of(*call_of(dispatch).program);
    auto& program = programs_[shader.get()];
    if (!program)
      program = std::make_shared<const interpreter::Program>(
          interpreter::lower(shader, options_.geometry.subgroup_size, job_.workload->robust,
                             options_.counts_transactions ? interpreter::Purpose::profile
                                                          : interpreter::Purpose::count));
    return program;
  }

  std::set<std::string> steering_inputs(std::size_t position) {
    const auto& launch = std::get<Launch>(job_.steps[job_.order[position]]);
    const interpreter::Program& program = *program_of(*dispatch_at(position));
    std::set<std::string> names;
    for (const std::size_t binding : program.counting.steering_bindings) {
      if (const Resource* resource =
              resolve_binding(job_, launch, program.shader->interface.bindings[binding]).resource)
        names.insert(storage_name(launch.renaming, resource->name));
    }
    if (const auto& indirect = job_.pass_at(position).indirect)
      names.insert(storage_name(launch.renaming, indirect->name));
    return names;
  }

  /// Each pass's dispatches. Those that are sure to do the same are listed once.
  std::map<const Pass*, std::vector<Choice>> candidates() {
    std::map<const Pass*, std::vector<Choice>> all;
    std::map<std::size_t, std::size_t> unchanging;  // By step: its place in its pass's list.
    std::set<std::string> written;
    std::set<std::size_t> seen_steps;
    for (std::size_t position = 0; position < job_.order.size(); ++position) {
      const std::size_t step = job_.order[position];
      const Pass* pass = &job_.pass_at(position);
      try {
        if (dispatch_at(position) != nullptr && !result_.uncounted.contains(pass)) {
          Choice choice{.position = position, .inputs = steering_inputs(position)};
          std::ranges::copy_if(choice.inputs,
                               std::inserter(choice.written_before, choice.written_before.end()),
                               [&](const std::string& name) { return written.contains(name); });
          std::vector<Choice>& own = all[pass];
          const std::size_t place = choice.written_before.empty()
                                        ? unchanging.try_emplace(step, own.size()).first->second
                                        : own.size();
          if (place == own.size()) {
            own.push_back(choice);
          } else {
            own[place].weight = ++own[place].repeats;
          }
        }
      } catch (const Unsupported& error) {
        result_.uncounted[pass] = error.what();
      }
      if (!seen_steps.insert(step).second) continue;
      for (const StepAccess& access : step_accesses(job_, job_.steps[step])) {
        if (access.writes) written.insert(access.storage);
      }
    }
    return all;
  }

  std::vector<Choice> choose(const Pass* pass, const std::vector<Choice>& all) {
    std::size_t bytes = 1;
    for (const std::string& name : all.back().written_before)
      bytes += job_.resource(name).size_bytes;
    const std::size_t most =
        std::clamp<std::size_t>(read_back_bytes / bytes, 3, most_dispatches_of_a_pass);
    if (all.size() <= most) return all;
    std::vector<double> sizes;
    sizes.reserve(all.size());
    for (const Choice& choice : all)
      sizes.push_back(
          choice.repeats *
          (pass->indirect ? 1 : static_cast<double>(volume(dispatch_at(choice.position)->groups))));
    result_.sampled.insert(pass);
    return sample_of(all, sizes, most);
  }

  void run_device_until(std::size_t position) {
    if (device_ == nullptr)
      throw Unsupported("its work depends on an earlier pass, and no device could run that");
    if (device_position_ == 0) device_->restore();
    const std::size_t longest_batch = job_.waits_for_each_command() ? 1 : 64;
    while (device_position_ < position) {
      const std::size_t count = std::min(position - device_position_, longest_batch);
      device_->run(
          {.first = std::exchange(device_position_, device_position_ + count), .count = count});
    }
  }

  void count_one(const Choice& choice) {
    if (!choice.written_before.empty()) run_device_until(choice.position);
    for (const std::string& name : choice.inputs) {
      const Resource& resource = job_.resource(name);
      if (choice.written_before.contains(name)) {
        host_.write_storage(resource, device_->read_storage(resource));
      } else if (filled_.insert(name).second) {
        host_.write_storage(resource, host_.contents().initial(resource));
      }
    }
    const Dispatch& dispatch = *dispatch_at(choice.position);
    const Size3 grid = dispatch.indirect != nullptr ? read_group_counts(dispatch) : dispatch.groups;
    if (volume(grid) == 0) return;
    std::deque<interpreter::Memory> uniforms;
    DispatchCount& count = result_.dispatches.emplace_back(count_dispatch(
        program_of(dispatch), bound_arguments(call_of(dispatch), uniforms), grid, options_));
    count.position = choice.position;
    count.weight = choice.weight;
    // A dispatch that updates memory in place touches it once.
    std::map<const interpreter::Memory*, double> own;
    for (const MemoryStream& stream : count.streams) {
      if (stream.distinct.bytes != 0)
        own[stream.memory] = std::max(own[stream.memory], stream.distinct.sector_bytes);
    }
    for (const auto& [memory, bytes] : own)
      touched_[memory] += bytes * choice.weight / choice.repeats;
  }

  const Job& job_;
  LoadedJob* device_;
  CountOptions options_;
  Backend backend_;
  DeviceSession session_;
  LoadedJob host_;
  std::map<const Shader*, std::shared_ptr<const interpreter::Program>> programs_;
  std::size_t device_position_ = 0;  ///< The first command that the device has not run.
  std::set<std::string> filled_;     ///< The storage that has been given its first contents.
  std::map<const interpreter::Memory*, double> touched_;
  JobCount result_;
};

/// Two standard errors of a sum of equally likely terms, in the terms' own unit.
double error_of_sum(const std::vector<double>& terms) {
  double sum = 0;
  double squares = 0;
  for (const double term : terms) {
    sum += term;
    squares += term * term;
  }
  const auto count = static_cast<double>(terms.size());
  return count < 2 ? 0
                   : 2 * std::sqrt(std::max((count * squares) - (sum * sum), 0.0) / (count - 1));
}

}  // namespace

double CountedWork::all_flops() const {
  double all = 0;
  for (const auto& [precision, count] : flops) all += count;
  return all;
}

JobCount count_job(const Job& job, LoadedJob* device, ShaderCache& shaders, Contents& contents,
                   const CountOptions& options) {
  return JobCounter(job, device, shaders, contents, options).count();
}

CountedWork counted_work(const Job& job, const JobCount& count, const Pass* pass) {
  CountedWork work{.working_set = count.working_set};
  // Operations and bytes, each with its error, and each with the terms of every sampled pass.
  std::array<double, 2> errors = {};
  std::map<const Pass*, std::array<std::vector<double>, 2>> terms;
  for (const DispatchCount& dispatch : count.dispatches) {
    const Pass* own = &job.pass_at(dispatch.position);
    if (pass != nullptr && own != pass) continue;
    const CountedWork one{.flops = dispatch.flops(), .bytes = dispatch.bytes()};
    for (const auto& [precision, flops] : one.flops)
      work.flops[precision] += dispatch.weight * flops;
    work.bytes += dispatch.weight * one.bytes;
    if (const std::optional<SourceLocation> loop = dispatch.unreached_loop)
      work.caveat = fmt::format(
          "The work was counted on a sample of workgroups, and none of them ran the loop at {}. If "
          "a few others do, the true work is larger.",
          *loop);
    for (std::size_t i = 0; const double amount : {one.all_flops(), one.bytes}) {
      if (count.sampled.contains(own) && dispatch.weight > 1)
        terms[own][i].push_back(dispatch.weight * amount);
      errors[i++] += dispatch.weight * amount * dispatch.error;
    }
  }
  for (std::size_t i = 0; const double total : {work.all_flops(), work.bytes}) {
    for (const auto& [sampled, own] : terms) errors[i] += error_of_sum(own[i]);
    if (total > 0) work.error = std::max(work.error, errors[i] / total);
    ++i;
  }
  return work;
}

}  // namespace cc
