#include "harness/count/dispatch_count.hpp"

#include "harness/check/group_schedule.hpp"
#include "harness/count/distinct_bytes.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

using interpreter::Counts;
using interpreter::Coverage;
using interpreter::Footprint;

/// These are spread evenly, before any follow the work.
constexpr std::size_t spread_samples = 40;
constexpr std::size_t most_boxes = 200;
constexpr std::size_t most_fresh_samples = 4000;
/// A workgroup is given up after about a second's work.
constexpr std::size_t workgroup_limit = std::size_t{1} << 30U;

// The places of a workgroup's measures.
constexpr std::size_t flops_measure = 1;
constexpr std::size_t bytes_measure = 2;

bool is_loop(const interpreter::Block& block) { return block.loop_merge.has_value(); }

/// A loop that has work in it, and whose work no sample reached. Other code that samples miss can
/// add only a little to the total, but a loop can add any amount.
std::optional<SourceLocation> unreached_loop(const interpreter::Program& program,
                                             const Counts& counts) {
  std::vector<bool> has_work(program.blocks.size());
  for (const interpreter::Tally& tally : program.counting.tallies) {
    if (tally.effort.flops > 0 || tally.access) has_work[tally.block] = true;
  }
  for (std::uint32_t header = 0; header < program.blocks.size(); ++header) {
    bool is_working = false;
    bool is_reached = false;
    for (std::uint32_t block = header; block < program.blocks[header].loop_merge.value_or(0);
         ++block) {
      is_working = is_working || has_work[block];
      is_reached = is_reached || (has_work[block] && counts.blocks[block].invocations > 0);
    }
    if (is_working && !is_reached) return program.places[program.blocks[header].line];
  }
  return std::nullopt;
}

class DispatchCounter {
public:
  DispatchCounter(const interpreter::Program& program, const std::vector<interpreter::Bound>& bound,
                  const Size3& grid, const CountOptions& options)
      : program_(program),
        grid_(grid),
        budget_(static_cast<double>(options.budget)),
        counter_(options.geometry, options.counts_transactions),
        interpreter_({.subgroup_size = program.subgroup_size}, {&counter_}) {
    interpreter_.begin_dispatch(0, program, bound, grid);
    streams_.resize(counter_.streams().size());
  }

  DispatchCount count() {
    DispatchCount result{.workgroups = static_cast<double>(volume(grid_))};
    GridSample sample(grid_, std::bind_front(&DispatchCounter::take_sample, this));
    const bool has_edges = can_afford(sample.boxes_with_edges());
    if (has_edges) sample.separate_edges();
    while (samples_.size() < spread_samples && can_afford(1) && sample.split_largest()) {
    }
    // A few workgroups anywhere may have other data or a far longer loop, so samples that agree do
    // not
    // settle it.
    const bool is_even = !program_.counting.workgroups_may_differ ||
                         (has_edges && sample.is_even() && samples_.size() >= spread_samples &&
                          program_.counting.steering_bindings.empty() &&
                          std::ranges::none_of(program_.blocks, is_loop));
    // Running all gives exact bytes, which is worth a part of the budget even for even work.
    if (can_afford((volume(grid_) - samples_.size()) * (is_even ? 16 : 1))) {
      count_the_rest(result);
    } else {
      take_census();
      if (!is_even) refine(sample);
      scale_up(sample, has_edges, result);
    }
    result.streams_of_accesses = counter_.streams_of_accesses();
    for (const interpreter::AccessSite& site : program_.accesses)
      result.busiest_shares.push_back(counter_.busiest_share(site.index));
    result.reads_own_writes = counter_.reads_own_writes();
    return result;
  }

private:
  /// How many more workgroups the budget allows.
  double affordable() const {
    const auto spent = std::max(static_cast<double>(interpreter_.cost()), 1.0);
    return std::max(0.0, (budget_ - spent) * static_cast<double>(samples_.size()) / spent);
  }

  bool can_afford(std::size_t workgroups) const {
    return static_cast<double>(workgroups) <= affordable();
  }

  void refine(GridSample& sample) {
    const auto can_resample = [&] { return can_afford(4 * sample.boxes().size()); };
    if (!can_resample()) {
      while (can_afford(1) && sample.split_largest()) {
      }
      return;
    }
    while (sample.boxes().size() < most_boxes && can_resample() && sample.split_most_uncertain()) {
    }
    sample.resample(static_cast<std::size_t>(std::min<double>(affordable(), most_fresh_samples)));
  }

  void run(std::size_t workgroup) {
    if (!interpreter_.run_group(workgroup, workgroup_limit, true))
      throw Unsupported("one workgroup takes the interpreter too long");
  }

  GridSample::Measures take_sample(std::size_t workgroup) {
    // A second run would find what the first has written.
    if (samples_.contains(workgroup)) return samples_.at(workgroup).measures;
    run(workgroup);
    Sample& sample = samples_[workgroup] = {.counts = counter_.counts()};
    GridSample::Measures& measures = sample.measures;
    for (const interpreter::Tally& tally : program_.counting.tallies) {
      const double runs = sample.counts.runs_of(tally, program_.counting).invocations;
      measures[0] += runs * tally.effort.instructions;
      measures[flops_measure] += runs * tally.effort.flops;
    }
    for (std::size_t i = 0; i < streams_.size(); ++i)
      measures[bytes_measure] += sample.touched.emplace_back(footprint(i).of_workgroup()).bytes;
    if (measures[bytes_measure] > busiest_.bytes) {
      busiest_ = {.workgroup = workgroup, .bytes = measures[bytes_measure]};
      for (std::size_t i = 0; i < streams_.size(); ++i)
        busiest_.lines.push_back(footprint(i).lines_of_workgroup());
    }
    return measures;
  }

  Footprint& footprint(std::size_t stream) { return counter_.streams()[stream].footprint; }

  /// The sum of what the workgroups touch in one stream.
  Coverage by_workgroups(const DispatchCount& result, std::size_t stream) const {
    Coverage sum;
    for (std::size_t access = 0; access < result.counts.accesses.size(); ++access) {
      if (counter_.streams_of_accesses()[access] == stream)
        sum += result.counts.accesses[access].first_touched;
    }
    return sum;
  }

  void count_the_rest(DispatchCount& result) {
    for (const auto& [workgroup, sample] : samples_) result.counts.add(sample.counts, 1);
    for (std::size_t workgroup = 0; workgroup < volume(grid_); ++workgroup) {
      if (samples_.contains(workgroup)) continue;
      run(workgroup);
      result.counts.add(counter_.counts(), 1);
    }
    for (std::size_t i = 0; i < streams_.size(); ++i)
      result.streams.push_back({.memory = counter_.streams()[i].memory,
                                .distinct = footprint(i).of_all(),
                                .by_workgroups = by_workgroups(result, i)});
  }

  void take_census() {
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (!counter_.streams()[i].follows_data) continue;
      Coverage sum;
      for (const auto& [workgroup, sample] : samples_) sum += sample.touched[i];
      streams_[i].census = {sum, footprint(i).of_all()};
    }
  }

  /// Compares the workgroup that touched most with a neighbour along each axis.
  void measure_sharing() {
    const Size3 place = interpreter::unflatten(busiest_.workgroup, grid_);
    for (std::size_t axis = 0, step = 1; axis < grid_.size() && !busiest_.lines.empty();
         step *= grid_[axis++]) {
      if (grid_[axis] == 1) continue;
      run(place[axis] == 0 ? busiest_.workgroup + step : busiest_.workgroup - step);
      for (std::size_t i = 0; i < streams_.size(); ++i) {
        const Coverage unshared = footprint(i).outside_workgroup(busiest_.lines[i]);
        const Coverage& own = samples_.at(busiest_.workgroup).touched[i];
        if (own.bytes != 0)
          streams_[i].unshared[axis] = {.bytes = unshared.bytes / own.bytes,
                                        .sector_bytes = unshared.sector_bytes / own.sector_bytes};
      }
    }
  }

  void add_box(const GridSample::Box& box, DispatchCount& result) {
    const double share = 1 / static_cast<double>(box.samples.size());
    for (StreamSample& stream : streams_) stream.by_box.emplace_back();
    for (const std::size_t workgroup : box.samples) {
      const Sample& sample = samples_.at(workgroup);
      result.counts.add(sample.counts, share * static_cast<double>(volume(box.size)));
      for (std::size_t i = 0; i < streams_.size(); ++i)
        streams_[i].by_box.back() += {.bytes = share * sample.touched[i].bytes,
                                      .sector_bytes = share * sample.touched[i].sector_bytes};
    }
  }

  void scale_up(const GridSample& sample, bool has_edges, DispatchCount& result) {
    for (const GridSample::Box& box : sample.boxes()) add_box(box, result);
    measure_sharing();
    // Where an atomic hands out the addresses, a sample reaches only the first few.
    const bool trusts_extents = has_edges && !program_.counting.uses_atomic_results;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const interpreter::Memory* memory = counter_.streams()[i].memory;
      streams_[i].seen = footprint(i).of_all();
      streams_[i].most_bytes =
          static_cast<double>(trusts_extents || memory == nullptr ? footprint(i).extent_bytes()
                                                                  : memory->bytes().size());
      result.streams.push_back({.memory = memory,
                                .distinct = estimate_distinct(streams_[i], sample.boxes()),
                                .by_workgroups = by_workgroups(result, i)});
    }
    if (program_.counting.workgroups_may_differ)
      result.unreached_loop = unreached_loop(program_, result.counts);
    const GridSample::Measures error = sample.error();
    result.error = std::max(error[flops_measure], error[bytes_measure]);
    // A few samples that agree prove little, if the shader can treat workgroups differently.
    if (program_.counting.workgroups_may_differ && samples_.size() < spread_samples)
      result.error = std::max(result.error, 1 / static_cast<double>(samples_.size()));
  }

  struct Sample {
    Counts counts;
    std::vector<Coverage> touched;  ///< By stream.
    GridSample::Measures measures = GridSample::Measures(3);
  };

  struct Busiest {
    std::size_t workgroup = 0;
    double bytes = 0;
    std::vector<std::vector<Footprint::Line>> lines;  ///< By stream.
  };

  const interpreter::Program& program_;
  Size3 grid_;
  double budget_;
  interpreter::WorkCounter counter_;
  interpreter::Interpreter interpreter_;
  std::map<std::size_t, Sample> samples_;  ///< By workgroup.
  std::vector<StreamSample> streams_;
  Busiest busiest_;
};

}  // namespace

Figures DispatchCount::flops() const {
  Figures flops;
  for (const interpreter::Tally& tally : program->counting.tallies) {
    if (const double count =
            tally.effort.flops * counts.runs_of(tally, program->counting).invocations;
        count > 0)
      flops[name_of(tally.effort.type)] += count;
  }
  return flops;
}

double DispatchCount::bytes() const {
  double bytes = 0;
  for (const MemoryStream& stream : streams) bytes += stream.distinct.bytes;
  return bytes;
}

DispatchCount count_dispatch(std::shared_ptr<const interpreter::Program> program,
                             const std::vector<interpreter::Bound>& bound, const Size3& grid,
                             const CountOptions& options) {
  DispatchCount count = DispatchCounter(*program, bound, grid, options).count();
  count.program = std::move(program);
  return count;
}

}  // namespace cc
