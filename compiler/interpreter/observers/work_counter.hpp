// Counts what the workgroups of one dispatch do, in a program that was lowered for counting. For
// each block it counts the invocations and subgroups that ran it, and for each access its
// transactions. The counts are for one workgroup at a time, so that the caller can give each sample
// its weight.
#pragma once

#include <deque>
#include <unordered_map>

#include "compiler/interpreter/machine/workgroup.hpp"
#include "compiler/interpreter/observers/footprint.hpp"
#include "compiler/interpreter/observers/transactions.hpp"

namespace cc::interpreter {

struct BlockCount {
  double invocations = 0;
  double subgroups = 0;  ///< Those with at least one active invocation.
};

struct AccessCount {
  double requests = 0;  ///< One for each subgroup and piece.
  /// Sectors, or passes through the banks. Atomics on one word each take their own.
  double transactions = 0;
  double least = 0;  ///< The fewest transactions that could do.
  double cache_lines = 0;
  Coverage first_touched;  ///< What the workgroup had not touched before.
};

struct Counts {
  std::vector<BlockCount> blocks;
  std::vector<AccessCount> accesses;  ///< Parallel to the program's.

  void add(const Counts& other, double weight);

  /// How often an operation runs after a compiler has unrolled loops and hoisted invariants.
  BlockCount runs_of(const Tally& tally, const CountingPlan& plan) const;
  /// Whether the tally is constant, and its loops are short enough for a compiler to unroll.
  bool folds(const Tally& tally, const CountingPlan& plan) const;
};

class WorkCounter final : public Observer {
public:
  /// The reads, or the writes, of one memory.
  struct Stream {
    const Memory* memory = nullptr;
    bool writes = false;
    Footprint footprint;
    bool follows_data = false;  ///< Some address in it depends on loaded data.
  };

  /// Transactions take time to work out, so they are counted only if `counts_transactions` is set.
  WorkCounter(const MemoryGeometry& geometry, bool counts_transactions)
      : geometry_(geometry), counts_transactions_(counts_transactions) {}

  void begin_dispatch(std::size_t number, const Program& program,
                      std::span<const Resource> resources) override;
  void begin_workgroup(Workgroup& group, std::size_t index) override;
  void end_block(Workgroup& group, std::uint32_t block) override;
  void request(Workgroup& group, const Request& request) override;
  Poison load(Workgroup& group, const Access& access) override {
    return touch_texel(group, access);
  }
  Poison store(Workgroup& group, const Access& access) override {
    return touch_texel(group, access);
  }

  /// Of the last workgroup.
  const Counts& counts() const { return counts_; }
  std::deque<Stream>& streams() { return streams_; }
  /// By access: the stream that it last went to.
  const std::vector<std::size_t>& streams_of_accesses() const { return streams_of_accesses_; }
  /// Whether a workgroup has read something that it had written, which may need a memory barrier.
  bool reads_own_writes() const { return reads_own_writes_; }
  /// The share of an atomic's transactions that go to its busiest sector, if several workgroups
  /// share that.
  double busiest_share(std::uint32_t access) const;

private:
  struct AtomicTraffic {
    double count = 0;
    std::size_t first_workgroup = 0;
    bool is_shared = false;
  };

  void touch(const AccessSite& site, const Resource& resource, const Range& bytes);
  Poison touch_texel(Workgroup& group, const Access& access);
  /// Counts the request in `lanes_`, which is one subgroup's.
  void count_transactions(const AccessSite& site, std::size_t width);
  void count_atomic_transactions(const AccessSite& site);

  MemoryGeometry geometry_;
  bool counts_transactions_;
  const Program* program_ = nullptr;
  std::size_t workgroup_ = 0;
  Counts counts_;
  std::deque<Stream> streams_;        ///< Each memory's reads, and then its writes.
  std::vector<std::size_t> readers_;  ///< By binding: the stream of its memory's reads.
  std::vector<std::size_t> streams_of_accesses_;
  bool reads_own_writes_ = false;
  std::vector<LaneAddress> lanes_;
  std::map<std::uint32_t, std::unordered_map<std::uint64_t, AtomicTraffic>>
      atomic_traffic_;  ///< By access and sector.
};

}  // namespace cc::interpreter
