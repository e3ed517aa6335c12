#include "harness/commands/port/barrier_review.hpp"

#include <fmt/ranges.h>

#include "harness/job/subresources.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using opengl::BarrierBit;
using opengl::BarrierBits;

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
  std::map<BarrierBit, const Pass*> first_barriers;  ///< Since then, by bit.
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
  void cover(BarrierBits bits, const Pass& pass) {
    if (bits.contains(BarrierBit::all)) bits = opengl::bits_in(UINT32_MAX - 16);
    for (auto& [storage, earlier] : accesses_) {
      for (auto& [key, access] : earlier) {
        for (const BarrierBit bit : bits) access.first_barriers.try_emplace(bit, &pass);
      }
    }
  }

  void require(const StepAccess& access, BarrierReview& review) {
    const BarrierBits choices = opengl::bits_for(access.use);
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
        const BarrierBit bit = *choices.begin();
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

BarrierBits BarrierReview::for_other_work() const {
  using enum BarrierBit;
  static const std::map<recording::OtherWork, BarrierBits> may_need = {
      {recording::OtherWork::draw,
       {vertex_attrib_array, element_array, uniform, texture_fetch, shader_image_access, command,
        framebuffer, transform_feedback, atomic_counter, shader_storage}},
      {recording::OtherWork::transfer,
       {pixel_buffer, texture_update, buffer_update, framebuffer, client_mapped_buffer,
        query_buffer}},
      {recording::OtherWork::dispatch,
       {uniform, texture_fetch, shader_image_access, command, atomic_counter, shader_storage}}};
  BarrierBits bits;
  for (const recording::OtherWork work : pass->follows) {
    for (const BarrierBit bit : may_need.at(work)) {
      if (is_judged && given.contains(bit) && !needed.contains(bit)) bits.insert(bit);
    }
  }
  return bits;
}

BarrierBits BarrierReview::surplus() const {
  BarrierBits bits = is_judged ? given : BarrierBits{};
  std::erase_if(
      bits, [&](BarrierBit bit) { return needed.contains(bit) || for_other_work().contains(bit); });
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
  using enum BarrierBit;
  using Names = std::vector<const char*>;
  static const Names transfers = {"TRANSFER", "TRANSFER_READ", "TRANSFER_WRITE"};
  static const Names storage = {"COMPUTE_SHADER", "SHADER_READ", "SHADER_WRITE"};
  // The stage, and then the accesses.
  static const std::map<BarrierBit, Names> targets = {
      {vertex_attrib_array, {"VERTEX_INPUT", "VERTEX_ATTRIBUTE_READ"}},
      {element_array, {"VERTEX_INPUT", "INDEX_READ"}},
      {uniform, {"COMPUTE_SHADER", "UNIFORM_READ"}},
      {texture_fetch, {"COMPUTE_SHADER", "SHADER_READ"}},
      {shader_image_access, storage},
      {command, {"DRAW_INDIRECT", "INDIRECT_COMMAND_READ"}},
      {pixel_buffer, transfers},
      {texture_update, transfers},
      {buffer_update, transfers},
      {framebuffer, {"COLOR_ATTACHMENT_OUTPUT", "COLOR_ATTACHMENT_READ", "COLOR_ATTACHMENT_WRITE"}},
      {transform_feedback, {"TRANSFORM_FEEDBACK", "TRANSFORM_FEEDBACK_WRITE"}},
      {atomic_counter, storage},
      {shader_storage, storage},
      {client_mapped_buffer, {"HOST", "HOST_READ"}},
      {query_buffer, {"TRANSFER", "TRANSFER_WRITE"}},
      {all, {"ALL_COMMANDS", "MEMORY_READ", "MEMORY_WRITE"}}};
  std::set<std::string> stages;
  std::set<std::string> accesses;
  BarrierBits bits = review.for_other_work();
  bits.insert(review.kept().begin(), review.kept().end());
  for (const BarrierBit bit : bits) {
    const std::string stage = targets.at(bit).front();
    const bool is_kept = review.kept().contains(bit);
    const std::set<recording::OtherWork>& others = review.pass->follows;
    if (stage != storage.front() || is_kept || others.contains(recording::OtherWork::dispatch))
      stages.insert(stage);
    if (stage == storage.front() && !is_kept && others.contains(recording::OtherWork::draw))
      stages.insert({"VERTEX_SHADER", "FRAGMENT_SHADER"});
    accesses.insert(targets.at(bit).begin() + 1, targets.at(bit).end());
  }
  return bits.empty() ? "none"
                      : fmt::format("COMPUTE_SHADER, SHADER_WRITE -> {}, {}",
                                    fmt::join(stages, " | "), fmt::join(accesses, " | "));
}

}  // namespace cc
