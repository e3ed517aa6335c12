#include "compiler/analysis/aliases.hpp"

#include <algorithm>
#include <map>

namespace cc {

void find_aliases(Interface& interface, bool are_views,
                  const std::function<std::set<std::string>()>& unbound_blocks) {
  std::map<std::array<std::uint32_t, 3>, std::vector<Binding*>> by_place;
  for (Binding& binding : interface.bindings) {
    if (binding.kind != Binding::Kind::storage_buffer) continue;
    // Each element of an array takes a binding of its own in OpenGL, and not in Vulkan.
    by_place[{binding.declared_set, binding.declared_binding + (are_views ? 0 : binding.element),
              are_views ? binding.element : 0}]
        .push_back(&binding);
  }
  std::optional<std::set<std::string>> unbound;
  for (auto& [place, blocks] : by_place) {
    if (blocks.size() < 2) continue;
    std::erase_if(blocks, [&](const Binding* block) {
      if (block->declared_binding != 0) return false;
      if (!unbound) unbound = unbound_blocks();
      return unbound->contains(block->unindexed_name());
    });
    if (blocks.size() < 2) continue;
    std::ranges::stable_sort(blocks, std::greater{}, [](const Binding* block) {
      return std::tuple(block->used, block->layout.is_unsized(), block->layout.tail.stride);
    });
    std::vector<std::string> names;
    for (const Binding* block : blocks) std::ranges::copy(block->names, std::back_inserter(names));
    for (Binding* block : blocks) {
      block->names_on_binding = names;
      block->is_alias = are_views;
    }
  }
}

}  // namespace cc
