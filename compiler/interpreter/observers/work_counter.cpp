#include "compiler/interpreter/observers/work_counter.hpp"

namespace cc::interpreter {
namespace {

/// Compilers unroll a loop with constant bounds up to about this many iterations.
constexpr double longest_unrolled_loop = 64;

/// What it costs to follow one invocation's address, in additions.
constexpr std::size_t address_cost = 10;

}  // namespace

void Counts::add(const Counts& other, double weight) {
  blocks.resize(other.blocks.size());
  accesses.resize(other.accesses.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].invocations += weight * other.blocks[i].invocations;
    blocks[i].subgroups += weight * other.blocks[i].subgroups;
  }
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    for (const auto member : {&AccessCount::requests, &AccessCount::transactions,
                              &AccessCount::least, &AccessCount::cache_lines})
      accesses[i].*member += weight * other.accesses[i].*member;
    for (const auto member : {&Coverage::bytes, &Coverage::sector_bytes})
      accesses[i].first_touched.*member += weight * other.accesses[i].first_touched.*member;
  }
}

bool Counts::folds(const Tally& tally, const CountingPlan& plan) const {
  return tally.is_constant && std::ranges::all_of(tally.loops, [&](std::uint32_t header) {
           // The header runs once more than the body.
           return blocks[header].invocations <=
                  (longest_unrolled_loop + 1.5) * blocks[plan.dominators[header]].invocations;
         });
}

BlockCount Counts::runs_of(const Tally& tally, const CountingPlan& plan) const {
  if (folds(tally, plan)) return {};
  return std::ranges::min(blocks[tally.block], blocks[tally.hoisted_to], {},
                          &BlockCount::invocations);
}

void WorkCounter::begin_dispatch(std::size_t /*number*/, const Program& program,
                                 std::span<const Resource> resources) {
  program_ = &program;
  streams_of_accesses_.assign(program.accesses.size(), 0);
  for (const Resource& resource : resources) {
    const auto known = std::ranges::find(streams_, resource.bound.memory, &Stream::memory);
    readers_.push_back(static_cast<std::size_t>(known - streams_.begin()));
    if (known != streams_.end()) continue;
    for (const bool writes : {false, true})
      streams_.push_back({.memory = resource.bound.memory,
                          .writes = writes,
                          .footprint = Footprint(geometry_.sector_bytes)});
  }
}

void WorkCounter::begin_workgroup(Workgroup& group, std::size_t index) {
  workgroup_ = index;
  counts_.blocks.assign(program_->blocks.size(), {});
  counts_.accesses.assign(program_->accesses.size(), {});
  for (Stream& stream : streams_) stream.footprint.begin_workgroup();
  // The caller goes through the tallies for each workgroup.
  group.cost += 8 * program_->counting.tallies.size();
}

void WorkCounter::end_block(Workgroup& group, std::uint32_t block) {
  const std::vector<Lane>& lanes = group.represented().list;
  const std::size_t size = geometry_.subgroup_size;
  BlockCount& count = counts_.blocks[block];
  count.invocations += static_cast<double>(lanes.size());
  if (lanes.size() == program_->lanes()) {
    count.subgroups += static_cast<double>(divide_up(lanes.size(), size));
    return;
  }
  for (auto lane = lanes.begin(); lane != lanes.end();
       lane = std::lower_bound(lane, lanes.end(), ((*lane / size) + 1) * size))
    ++count.subgroups;
}

void WorkCounter::touch(const AccessSite& site, const Resource& resource, const Range& bytes) {
  const std::size_t reads = readers_[resource.index];
  if (site.op == AccessOp::load && resource.is_written && streams_[reads + 1].footprint.has(bytes))
    reads_own_writes_ = true;
  if (site.op == AccessOp::atomic) {
    streams_[reads].footprint.add(bytes);
    streams_[reads].follows_data |= site.follows_data;
  }
  const std::size_t index = streams_of_accesses_[site.index] =
      reads + (site.op == AccessOp::load ? 0 : 1);
  streams_[index].follows_data |= site.follows_data;
  counts_.accesses[site.index].first_touched += streams_[index].footprint.add(bytes);
}

Poison WorkCounter::touch_texel(Workgroup& group, const Access& access) {
  // Buffers are counted by their requests.
  if (access.site.space != AddressSpace::image) return 0;
  touch(program_->accesses[access.site.index], *access.resource, access.bytes);
  group.cost += address_cost;
  return 0;
}

void WorkCounter::request(Workgroup& group, const Request& request) {
  const AccessSite& site = request.site;
  const std::vector<Lane>& lanes = group.lanes().list;
  for (const Range& piece : request.pieces) {
    group.cost += (counts_transactions_ ? 3 : 1) * address_cost * lanes.size();
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      const Lane lane = lanes[i];
      const std::uint32_t place = lane % geometry_.subgroup_size;
      const std::size_t offset = request.offsets[lane] + piece.first;
      // An address that is out of bounds moves nothing.
      if (site.space == AddressSpace::shared) {
        if (offset < group.shared.size())
          lanes_.push_back({.lane = place, .address = program_->shared_offsets[offset]});
      } else if (const Resource& resource = group.resource(request.bindings[lane]);
                 request.bindings[lane] == resource.index &&
                 offset + piece.count <= resource.reach.count) {
        const std::size_t first = resource.reach.first + offset;
        touch(site, resource, {.first = first, .count = piece.count});
        if (counts_transactions_)
          lanes_.push_back({.lane = place, .address = readers_[resource.index] << 48U | first});
      }
      const bool ends_subgroup =
          i + 1 == lanes.size() || lanes[i + 1] >= lane - place + geometry_.subgroup_size;
      if (ends_subgroup && !lanes_.empty()) count_transactions(site, piece.count);
    }
  }
}

void WorkCounter::count_transactions(const AccessSite& site, std::size_t width) {
  const bool is_atomic = site.op == AccessOp::atomic;
  // Drivers merge the atomics of a subgroup that all go to one address.
  if (is_atomic && std::ranges::count(lanes_, lanes_.front().address, &LaneAddress::address) ==
                       std::ssize(lanes_))
    lanes_.resize(1);
  const bool is_shared = site.space == AddressSpace::shared;
  const Transactions made = is_shared ? shared_transactions(lanes_, width, is_atomic, geometry_)
                                      : buffer_transactions(lanes_, width, geometry_);
  AccessCount& count = counts_.accesses[site.index];
  ++count.requests;
  count.least += static_cast<double>(made.least);
  count.cache_lines += static_cast<double>(made.cache_lines);
  if (is_atomic && !is_shared) {
    count_atomic_transactions(site);
  } else {
    count.transactions += static_cast<double>(made.taken);
  }
  lanes_.clear();
}

// Different words of a sector are updated together, and updates of one word are serialised.
void WorkCounter::count_atomic_transactions(const AccessSite& site) {
  std::unordered_map<std::uint64_t, AtomicTraffic>& sectors = atomic_traffic_[site.index];
  for (auto first = lanes_.begin(); first != lanes_.end();) {
    const std::uint64_t sector = first->address / geometry_.sector_bytes;
    std::ptrdiff_t depth = 0;
    while (first != lanes_.end() && first->address / geometry_.sector_bytes == sector) {
      const auto end =
          std::ranges::upper_bound(first, lanes_.end(), first->address, {}, &LaneAddress::address);
      depth = std::max(depth, end - std::exchange(first, end));
    }
    AtomicTraffic& total =
        sectors.try_emplace(sector, AtomicTraffic{.first_workgroup = workgroup_}).first->second;
    total.count += static_cast<double>(depth);
    total.is_shared = total.is_shared || total.first_workgroup != workgroup_;
    counts_.accesses[site.index].transactions += static_cast<double>(depth);
  }
}

double WorkCounter::busiest_share(std::uint32_t access) const {
  const auto sectors = atomic_traffic_.find(access);
  if (sectors == atomic_traffic_.end()) return 0;
  double all = 0;
  double busiest = 0;
  for (const auto& [sector, traffic] : sectors->second) {
    all += traffic.count;
    if (traffic.is_shared) busiest = std::max(busiest, traffic.count);
  }
  return busiest / all;
}

}  // namespace cc::interpreter
