#include "harness/commands/port/barrier_review.hpp"

#include <fmt/ranges.h>

#include "backends/opengl/api.hpp"
#include "backends/vulkan/plan.hpp"
#include "harness/job/subresources.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool overlap(const Subresource& a, const Subresource& b) {
  if (a == Subresource{} || b == Subresource{}) return true;
  return is_of_image(a) ? a.levels.overlaps(b.levels) && a.layers.overlaps(b.layers)
                        : a.bytes.overlaps(b.bytes);
}

/// An alias goes by its original's name. Unless they are laid out alike, it reaches all of that.
std::vector<StepAccess> without_aliases(const Job& job, std::vector<StepAccess> accesses) {
  for (StepAccess& access : accesses) {
    const Resource& own = job.resource(access.storage);
    const auto original = std::ranges::find(job.resources, own.declared.alias_of, &Resource::name);
    if (original == job.resources.end()) continue;
    access.storage = original->name;
    if (!own.image || !original->image || own.image->size != original->image->size)
      access.part = {};
  }
  return accesses;
}

/// A shader's access, which OpenGL orders before later ones only by a barrier.
struct Unordered {
  const Pass* pass = nullptr;
  std::map<MemoryUse, const Pass*> first_barriers;  ///< Since then, by bit.
};

class BarrierReviewer {
public:
  void step(const Pass& pass, const std::vector<StepAccess>& accesses) {
    if (pass.barrier) {
      BarrierReview& review =
          reviews_.try_emplace(&pass, BarrierReview{.pass = &pass, .given = *pass.barrier})
              .first->second;
      add_once(order_, &pass);
      review.is_judged = review.is_judged || has_begun_;
      has_begun_ = true;
      cover(*pass.barrier, pass);
      for (const StepAccess& access : accesses) require(access, review);
    }
    if (!pass.barrier && pass.action == Action::copy) {
      hand_on(accesses.front(), accesses.back());
      return;
    }
    for (const StepAccess& access : accesses) {
      auto& earlier = accesses_[access.storage];
      if (!pass.action) {
        earlier[{access.part, access.writes}] = {.pass = &pass};
      } else if (access.writes) {
        std::erase_if(earlier,
                      [&](const auto& each) { return overlap(each.first.first, access.part); });
      }
    }
  }

  std::vector<BarrierReview> reviews() const {
    std::vector<BarrierReview> list;
    for (const Pass* pass : order_) {
      if (const BarrierReview& review = reviews_.at(pass);
          list.empty() || !review.given.empty() || !review.needed.empty())
        list.push_back(review);
    }
    return list;
  }

private:
  void cover(MemoryUses bits, const Pass& pass) {
    if (bits.contains(MemoryUse::all)) bits = opengl::uses_in(UINT32_MAX - 16);
    for (auto& [storage, earlier] : accesses_) {
      for (auto& [key, access] : earlier) {
        for (const MemoryUse bit : bits) access.first_barriers.try_emplace(bit, &pass);
      }
    }
  }

  void require(const StepAccess& access, BarrierReview& review) {
    const MemoryUses choices = opengl::bits_for(access.use);
    for (auto& [key, earlier] : accesses_[access.storage]) {
      const bool was_write = key.second;
      if (!overlap(key.first, access.part) ||
          (!was_write && (!access.writes || review.pass->action)))
        continue;
      const auto met = std::ranges::find_if(earlier.first_barriers, [&](const auto& barrier) {
        return choices.contains(barrier.first);
      });
      if (met != earlier.first_barriers.end()) {
        reviews_.at(met->second).needed.insert(met->first);
      } else if (was_write) {
        const MemoryUse bit = *choices.begin();
        add_once(review.missing, {.bit = bit, .resource = access.storage, .writer = earlier.pass});
        review.needed.insert(bit);
        earlier.first_barriers[bit] = review.pass;
      }
    }
  }

  /// A copy that the application did not make stands for its two ends being one.
  void hand_on(const StepAccess& from, const StepAccess& to) {
    for (const auto& [key, access] : std::map(accesses_[from.storage])) {
      if (overlap(key.first, from.part)) accesses_[to.storage][{to.part, key.second}] = access;
    }
  }

  /// By storage, and then by part and whether it wrote.
  std::map<std::string, std::map<std::pair<Subresource, bool>, Unordered>> accesses_;
  std::map<const Pass*, BarrierReview> reviews_;
  std::vector<const Pass*> order_;
  bool has_begun_ = false;
};

}  // namespace

MemoryUses BarrierReview::for_other_work() const {
  using enum MemoryUse;
  static const std::map<recording::OtherWork, MemoryUses> may_need = {
      {recording::OtherWork::draw,
       {vertex_input, index_input, uniform, sampled, image, indirect, attachment,
        transform_feedback, atomic_counter, storage}},
      {recording::OtherWork::transfer,
       {pixel_transfer, image_copy, copy, attachment, host, query_result}},
      {recording::OtherWork::dispatch,
       {uniform, sampled, image, indirect, atomic_counter, storage}}};
  MemoryUses bits;
  for (const recording::OtherWork work : pass->follows) {
    for (const MemoryUse bit : may_need.at(work)) {
      if (is_judged && given.contains(bit) && !needed.contains(bit)) bits.insert(bit);
    }
  }
  return bits;
}

MemoryUses BarrierReview::surplus() const {
  MemoryUses bits = is_judged ? given : MemoryUses{};
  std::erase_if(
      bits, [&](MemoryUse bit) { return needed.contains(bit) || for_other_work().contains(bit); });
  return bits;
}

std::vector<BarrierReview> review_barriers(const Job& job) {
  BarrierReviewer reviewer;
  for (std::size_t position = 0; position < job.order.size(); ++position)
    reviewer.step(job.pass_at(position),
                  without_aliases(job, step_accesses(job, job.steps[job.order[position]])));
  return reviewer.reviews();
}

std::string vulkan_barrier(const BarrierReview& review) {
  using vulkan::Stage;
  MemoryUses uses = review.for_other_work();
  uses.insert(review.kept().begin(), review.kept().end());
  if (uses.empty()) return "none";
  const std::set<recording::OtherWork>& others = review.pass->follows;
  vulkan::Scope after;
  for (const MemoryUse use : uses) {
    vulkan::Scope scope = vulkan::scope_of(use);
    // A use that no pass makes is made by the shaders of the other work.
    if (scope.stages.contains(Stage::compute_shader) && !review.kept().contains(use)) {
      if (!others.contains(recording::OtherWork::dispatch)) scope.stages.clear();
      if (others.contains(recording::OtherWork::draw))
        scope.stages.insert({Stage::vertex_shader, Stage::fragment_shader});
    }
    after.add(scope);
  }
  return fmt::format("COMPUTE_SHADER, SHADER_WRITE -> {}, {}",
                     fmt::join(vulkan::sorted_names(after.stages), " | "),
                     fmt::join(vulkan::sorted_names(after.accesses), " | "));
}

}  // namespace cc
