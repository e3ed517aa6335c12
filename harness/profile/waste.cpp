#include "harness/profile/waste.hpp"

#include <fmt/format.h>

#include "compiler/analysis/source_facts.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using interpreter::AccessOp;
using interpreter::AddressSpace;
using interpreter::SourceLineId;
using Operations = std::vector<const OperationDemand*>;

/// A smaller excess, such as that of an access that starts mid-sector, is not worth a finding.
constexpr double least_factor = 1.45;

/// "8", or "2.5".
std::string about(double number) { return fmt::format("{:.3g}", number); }

double sum_of(const Operations& operations,
              const std::function<double(const OperationDemand&)>& amount) {
  double sum = 0;
  for (const OperationDemand* operation : operations) sum += amount(*operation);
  return sum;
}

/// The demand without the traffic of caches and memory, which the same data needs however it is
/// issued.
Demand issuing_part(Demand demand) {
  demand.cache_bytes = demand.memory_bytes = demand.atomic_sectors = demand.serial_atomics = 0;
  return demand;
}

/// The share of the sectors' bytes that nothing uses.
double unused_share(const interpreter::Coverage& coverage) {
  return coverage.sector_bytes == 0 ? 0
                                    : std::max(0.0, 1 - (coverage.bytes / coverage.sector_bytes));
}

class WasteFinder {
public:
  WasteFinder(const DispatchDemand& dispatch, const GpuModel& gpu)
      : dispatch_(dispatch),
        program_(dispatch.program()),
        counts_(dispatch.count->counts),
        gpu_(gpu) {}

  std::vector<Waste> find(bool wants_fp64) {
    const auto has_excess = [](const OperationDemand& operation, AddressSpace space,
                               bool is_atomic) {
      return operation.site != nullptr && operation.site->space == space &&
             (operation.site->op == AccessOp::atomic) == is_atomic &&
             operation.access.transactions > least_factor * operation.access.least;
    };
    each_line(&WasteFinder::uncoalesced, [&](const OperationDemand& each) {
      return has_excess(each, AddressSpace::buffer, false);
    });
    each_line(&WasteFinder::bank_conflict, [&](const OperationDemand& each) {
      return has_excess(each, AddressSpace::shared, false);
    });
    each_line(&WasteFinder::shared_contention, [&](const OperationDemand& each) {
      return has_excess(each, AddressSpace::shared, true);
    });
    each_line(&WasteFinder::contention, [&](const OperationDemand& each) {
      return each.demand.serial_atomics > least_factor * dispatch_.count->workgroups;
    });
    if (!dispatch_.count->reads_own_writes && !program_.counting.uses_atomic_results)
      each_line(&WasteFinder::fence,
                [](const OperationDemand& each) { return each.tally->effort.fences > 0; });
    if (!wants_fp64 && !stores_doubles())
      each_line(&WasteFinder::fp64, [](const OperationDemand& each) {
        return each.tally->effort.type == interpreter::FloatType::fp64;
      });
    scratch();
    small_workgroup();
    divergence();
    return std::move(found_);
  }

private:
  void each_line(Waste (WasteFinder::*describe)(const Operations&) const,
                 const std::function<bool(const OperationDemand&)>& is_wanted) {
    std::map<SourceLineId, Operations> lines;
    for (const OperationDemand& operation : dispatch_.operations) {
      if (is_wanted(operation)) lines[operation.tally->line].push_back(&operation);
    }
    for (const auto& [line, operations] : lines)
      found_.emplace_back((this->*describe)(operations)).diagnostic.location =
          program_.places[line];
  }

  struct Excess {
    double taken = 0;  ///< For each request, as `least` is.
    double least = 0;
    std::string subject;  ///< "Each subgroup's store to 'target'".
  };

  static Excess excess_of(const Operations& operations) {
    const double requests =
        sum_of(operations, [](const auto& each) { return each.access.requests; });
    const interpreter::AccessSite& site = *std::ranges::max(operations, {}, [](const auto* each) {
                                             return each->access.transactions;
                                           })->site;
    const char* action =
        std::array{"load from", "store to", "atomic on"}.at(static_cast<std::size_t>(site.op));
    return {
        .taken = sum_of(operations, [](const auto& each) { return each.access.transactions; }) /
                 requests,
        .least = sum_of(operations, [](const auto& each) { return each.access.least; }) / requests,
        .subject = fmt::format("Each subgroup's {} '{}'", action, site.variable)};
  }

  Waste uncoalesced(const Operations& operations) const {
    const Excess excess = excess_of(operations);
    const double sector = gpu_.geometry.sector_bytes;
    Waste waste{
        .diagnostic = {.kind = "uncoalesced",
                       .message = fmt::format(
                           "{} touches {} sectors of {} bytes, where {} would hold the data.",
                           excess.subject, about(excess.taken), sector, about(excess.least)),
                       .fix = operations.front()->site->follows_data
                                  ? "The index comes from data. Sort or group the work so that "
                                    "neighbouring invocations use neighbouring elements."
                                  : "Let neighbouring invocations use neighbouring elements: index "
                                    "by the invocation's x, keep each member of a struct in an "
                                    "array of its own, or transpose through shared memory."},
        .factor = excess.taken / excess.least};
    for (const OperationDemand* operation : operations) {
      const interpreter::AccessCount& access = operation->access;
      const Demand& demand = operation->demand;
      const bool loads = operation->site->op == AccessOp::load;
      waste.saving += {
          .cache_lines = std::max(
              0.0, demand.cache_lines - std::max(access.requests, access.least * sector / 128)),
          .cache_bytes = loads ? demand.cache_bytes * unused_share(operation->stream->by_workgroups)
                               : std::max(0.0, demand.cache_bytes - (access.least * sector)),
          .memory_bytes = demand.memory_bytes * unused_share(operation->stream->distinct)};
    }
    return waste;
  }

  static Demand extra_passes(const Operations& operations) {
    const double extra = sum_of(
        operations, [](const auto& each) { return each.access.transactions - each.access.least; });
    return {.bank_passes = extra, .wait_clocks = extra};
  }

  Waste bank_conflict(const Operations& operations) const {
    const Excess excess = excess_of(operations);
    return {.diagnostic =
                {.kind = "bank-conflict",
                 .message = fmt::format(
                     "{} takes {} passes through the {} banks of shared memory, where {} would do.",
                     excess.subject, about(excess.taken), gpu_.geometry.banks, about(excess.least)),
                 .fix = "Make the stride between neighbouring invocations 1, or odd. For a tile, "
                        "add one element to the length of each row."},
            .factor = excess.taken / excess.least,
            .saving = extra_passes(operations)};
  }

  Waste shared_contention(const Operations& operations) const {
    const Excess excess = excess_of(operations);
    return {
        .diagnostic =
            {.kind = "contention",
             .message = fmt::format(
                 "{} is serialised into {} passes, because its invocations update the same word or "
                 "the same one of the {} banks.",
                 excess.subject, about(excess.taken), gpu_.geometry.banks),
             .fix = "Combine the values first, as with subgroupAdd, or keep several "
                    "copies of the counters and add them up at the end."},
        .factor = excess.taken / excess.least,
        .saving = extra_passes(operations)};
  }

  Waste contention(const Operations& operations) const {
    const double serial =
        sum_of(operations, [](const auto& each) { return each.demand.serial_atomics; });
    const double factor = serial / dispatch_.count->workgroups;
    return {
        .diagnostic = {.kind = "contention",
                       .message = fmt::format(
                           "About {} atomic operations on one sector of '{}' must run one after "
                           "another. That is {} for each workgroup.",
                           with_commas(serial), operations.front()->site->variable, about(factor)),
                       .fix = "Accumulate in shared memory, and let one invocation of each "
                              "workgroup make the atomic operation on the buffer."},
        .factor = factor,
        .saving =
            Demand{.atomic_sectors = sum_of(
                       operations, [](const auto& each) { return each.demand.atomic_sectors; }),
                   .serial_atomics = serial} *
            (1 - (1 / factor))};
  }

  Waste fence(const Operations& operations) const {
    const double waits =
        sum_of(operations, [](const auto& each) { return each.demand.wait_clocks; });
    return {
        .diagnostic =
            {.kind = "fence",
             .message =
                 "This memory barrier waits for stores to buffers and images, but no invocation "
                 "reads what its workgroup has stored there. Only shared memory can need it.",
             .fix = "Remove it if a barrier() is beside it, since barrier() orders shared memory. "
                    "Otherwise use memoryBarrierShared()."},
        .factor = dispatch_.total.wait_clocks / std::max(dispatch_.total.wait_clocks - waits, 1.0),
        .saving = {.wait_clocks = waits}};
  }

  bool stores_doubles() const {
    return std::ranges::any_of(program_.shader->interface.bindings, [](const Binding& binding) {
      return binding.used && binding.is_buffer() &&
             std::ranges::any_of(binding.layout.fields, [](const Field& field) {
               return !field.scalar.is_integer() && field.scalar.bits == 64;
             });
    });
  }

  Waste fp64(const Operations& operations) const {
    Demand all;
    double in_fp32 = 0;
    for (const OperationDemand* operation : operations) {
      all += operation->demand;
      if (operation->tally->effort.flops > 0) in_fp32 += operation->demand.instructions;
    }
    const auto time = [&](const Demand& demand) {
      return std::ranges::max(unit_times(demand, {.subgroups = HUGE_VAL}, gpu_));
    };
    const double factor =
        time(all) / time({.instructions = in_fp32 > 0 ? in_fp32 : all.instructions});
    all.instructions -= in_fp32;
    all.wait_clocks = 0;
    return {.diagnostic = {.kind = "fp64",
                           .message = fmt::format(
                               "This line computes in double precision, although no buffer holds "
                               "doubles. That takes {} times as long as it would in floats.",
                               about(factor)),
                           .fix = "Use float, and drop the suffix lf from literals, unless the "
                                  "result needs the precision."},
            .factor = factor,
            .saving = all};
  }

  void scratch() {
    std::map<std::size_t, Operations> arrays;
    for (const OperationDemand& operation : dispatch_.operations) {
      if (const auto& array = operation.tally->array; array && operation.demand.cache_lines > 0)
        arrays[array->array].push_back(&operation);
    }
    for (const auto& [index, operations] : arrays) {
      Demand all;
      for (const OperationDemand* operation : operations) all += operation->demand;
      const OperationDemand& cause =
          *std::ranges::max(operations, {}, [&](const OperationDemand* each) {
            return counts_.folds(*each->tally, program_.counting) ? 0 : each->demand.cache_lines;
          });
      const interpreter::OwnArray& array = program_.counting.arrays[index];
      found_.push_back(
          {.diagnostic =
               {.kind = "scratch",
                .location = program_.places[cause.tally->line],
                .message = fmt::format("The index of '{}' is not known at compile time, so its {} "
                                       "values lie in scratch memory rather than in registers.",
                                       array.name, array.scalars),
                .fix = "Index it only by constants or by the counter of a short loop with constant "
                       "bounds. Or compute the value where it is needed, or use shared memory."},
           .factor = std::max(1.0, gpu_.instructions / gpu_.geometry.subgroup_size /
                                       gpu_.l1_accesses * all.cache_lines / all.instructions),
           .saving = all});
    }
  }

  void small_workgroup() {
    const auto size = static_cast<double>(program_.lanes());
    const double factor =
        static_cast<double>(round_up(program_.lanes(), program_.subgroup_size)) / size;
    if (factor < 1.15) return;
    Demand saving = issuing_part(dispatch_.total) * (1 - (1 / factor));
    saving.workgroups = dispatch_.total.workgroups * std::max(0.0, 1 - (size / 128));
    for (const OperationDemand& operation : dispatch_.operations) {
      // Larger workgroups would fill the sectors that they store to.
      if (operation.stream != nullptr)
        saving.cache_bytes +=
            std::max(0.0, operation.demand.cache_bytes - operation.access.first_touched.bytes) *
            (1 - (1 / factor));
    }
    found_.push_back(
        {.diagnostic =
             {.kind = "idle-lanes",
              .location = workgroup_size_location(*program_.shader),
              .message = fmt::format(
                  "A workgroup of {} leaves {:.0f}% of the lanes idle, because subgroups have {}.",
                  size, 100 * (1 - (1 / factor)), program_.subgroup_size),
              .fix = "Use a workgroup size that is a multiple of 64, such as 256 or 16 by 16, and "
                     "dispatch fewer workgroups."},
         .factor = factor,
         .saving = saving});
  }

  /// The invocations in each subgroup that runs the block.
  double active_in(std::uint32_t block) const {
    return counts_.blocks[block].invocations / std::max(counts_.blocks[block].subgroups, 1e-30);
  }

  /// Finds the branch or the loop at which each block lost most of its lanes.
  void divergence() {
    const std::vector<std::uint32_t>& dominators = program_.counting.dominators;
    std::vector<std::optional<std::uint32_t>> causes(dominators.size());
    for (std::uint32_t block = 1; block < dominators.size(); ++block) {
      const std::uint32_t parent = dominators[block];
      if (active_in(block) * 1.15 < active_in(parent)) {
        causes[block] = program_.blocks[block].loop_merge ? block : parent;
      } else if (active_in(block) * 1.15 < active_in(0)) {
        causes[block] = causes[parent];
      }
    }
    std::map<SourceLineId, std::pair<Demand, Demand>> lines;  // All of the demand, and the saving.
    for (const OperationDemand& operation : dispatch_.operations) {
      const std::uint32_t block = operation.tally->block;
      const std::optional<std::uint32_t> cause = causes[block];
      if (!cause) continue;
      auto& [all, saving] = lines[program_.blocks[*cause].line];
      all += operation.demand;
      saving += issuing_part(operation.demand) * (1 - (active_in(block) / active_in(0)));
    }
    for (const auto& [line, demands] : lines) {
      const auto& [all, saving] = demands;
      const double factor =
          all.instructions / std::max(all.instructions - saving.instructions, 1e-30);
      if (factor < least_factor) continue;
      found_.push_back(
          {.diagnostic =
               {.kind = "idle-lanes",
                .location = program_.places[line],
                .message =
                    fmt::format("The invocations of a subgroup diverge here, so only {:.0f}% of "
                                "them are active in the code that this line guards.",
                                100 / factor),
                .fix = "Arrange the work so that neighbouring invocations take the same branch and "
                       "loop equally often, as by sorting it or by compacting the active items."},
           .factor = factor,
           .saving = saving});
    }
  }

  const DispatchDemand& dispatch_;
  const interpreter::Program& program_;
  const interpreter::Counts& counts_;
  const GpuModel& gpu_;
  std::vector<Waste> found_;
};

}  // namespace

SourceLocation workgroup_size_location(const Shader& shader) {
  return shader.source.locate(SourceFacts(shader.source).line_of_workgroup_size());
}

std::vector<Waste> find_waste(const DispatchDemand& dispatch, const GpuModel& gpu,
                              bool wants_fp64) {
  return WasteFinder(dispatch, gpu).find(wants_fp64);
}

}  // namespace cc
