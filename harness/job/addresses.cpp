#include "harness/job/addresses.hpp"

#include <fmt/ranges.h>

#include "compiler/analysis/address_uses.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using MemberId = std::pair<std::uint32_t, std::size_t>;

/// Far apart, so that an index out of bounds never reaches another buffer.
std::uint64_t nominal_address(const Workload& workload, const Declaration& declared) {
  const auto place = static_cast<std::uint64_t>(&declared - workload.resources.data());
  return declared.address != 0 ? declared.address : (0x5a00 + (place << 8U)) << 32U;
}

/// The member that an address is given to. Throws InputError.
std::pair<MemberId, Field> member_for(const Pass& pass, const Interface& interface,
                                      const std::string& name) {
  std::vector<std::string> names;
  for (const Binding& block : interface.bindings) {
    if (!block.holds_uniforms()) continue;
    std::ranges::transform(block.layout.fields, std::back_inserter(names), plain_name);
    const std::optional<Field> field = find_member(block, name);
    if (!field) continue;
    if (!field->may_hold_address() || !field->arrays.empty())
      throw InputError(
          "{}: uniform '{}' of {} is given an address, so it must be one buffer reference, "
          "uint64_t or uvec2",
          pass.where, name, pass.label);
    const auto whole = std::ranges::find(block.layout.fields, field->name, &Field::name);
    return {{block.slot, whole - block.layout.fields.begin()}, *field};
  }
  throw InputError("{}: {} sets uniform '{}', which {} does not declare{}", pass.where, pass.label,
                   name, pass.shader.front().filename().string(), did_you_mean(name, names));
}

void add_use(AddressedBuffer& buffer, const AddressUse& use) {
  buffer.reads |= use.reads;
  buffer.writes |= use.writes;
  buffer.atomics |= use.atomics;
}

/// What all the kernels of a job do with references.
struct JobReferences {
  std::map<std::string, Layout> blocks;  ///< Those to which any shader follows a reference.
  /// The buffers whose address is given to a pass that can store it.
  std::set<std::string> passed_on;

  explicit JobReferences(const Job& job) {
    for (const Kernel& kernel : job.kernels) {
      const Interface& interface = kernel.main.shader->interface;
      blocks.insert(interface.referenced_blocks.begin(), interface.referenced_blocks.end());
      if (kernel.pass->addresses.empty() || !stores_references(interface)) continue;
      for (const auto& [name, target] : kernel.pass->addresses) passed_on.insert(target.name);
    }
  }
};

/// Lists the buffers that one shader of a kernel reaches.
class AddressedLister {
public:
  AddressedLister(const Job& job, const JobReferences& references, Kernel& kernel,
                  const Interface& interface)
      : references_(references), workload_(*job.workload), kernel_(kernel), interface_(interface) {}

  std::vector<AddressedBuffer> list() {
    for (const auto& [name, target] : kernel_.pass->addresses) add_given(name, target);
    std::vector<const AddressUse*> stored;
    for (const AddressUse& use : interface_.address_uses) {
      if (use.may_be_stored || !given_uses_.contains(&use)) stored.push_back(&use);
    }
    for (const Declaration& declared : workload_.resources) {
      if (stored.empty() ||
          (declared.address == 0 && !references_.passed_on.contains(declared.name)))
        continue;
      AddressedBuffer& buffer = entry(declared, [&] { return stored_layout(declared, stored); });
      for (const AddressUse* use : stored) add_use(buffer, *use);
    }
    if (buffers_.empty() && !stored.empty())
      throw InputError(
          "{}: {} follows a buffer reference at {}, and gives it no buffer. Set a uniform to "
          "{{ address = \"NAME\" }}, or give an `address` to each buffer that stored references "
          "point into",
          kernel_.pass->where, kernel_.pass->label, stored.front()->where);
    return buffers_;
  }

private:
  AddressedBuffer& entry(const Declaration& declared, const std::function<Layout()>& layout) {
    const auto known = std::ranges::find(buffers_, declared.name, &AddressedBuffer::name);
    if (known != buffers_.end()) return *known;
    if (declared.is_image || declared.on_host)
      throw InputError("{}: '{}' has no address, since it is not a buffer on the device",
                       kernel_.pass->where, declared.name);
    return buffers_.emplace_back(AddressedBuffer{.name = declared.name,
                                                 .address = nominal_address(workload_, declared),
                                                 .layout = layout()});
  }

  void add_given(const std::string& name, const Selection& target) {
    const auto [member, field] = member_for(*kernel_.pass, interface_, name);
    AddressedBuffer view{.name = target.name, .layout = array_of(uint32)};
    // A shader that only passes the address on does not describe the block.
    if (references_.blocks.contains(field.reference))
      view.layout = references_.blocks.at(field.reference);
    bool is_typed = false;
    std::vector<const AddressUse*> uses;
    for (const AddressUse& use : interface_.address_uses) {
      if (!use.members.contains(member)) continue;
      given_uses_.insert(uses.emplace_back(&use));
      add_use(view, use);
      if (interface_.referenced_blocks.contains(use.block) && !std::exchange(is_typed, true))
        view.layout = interface_.referenced_blocks.at(use.block);
    }
    if (is_typed) kernel_.address_views.try_emplace(name, view.binding());
    AddressedBuffer& buffer =
        entry(*std::ranges::find(workload_.resources, target.name, &Declaration::name),
              [&] { return view.layout; });
    for (const AddressUse* use : uses) add_use(buffer, *use);
  }

  Layout stored_layout(const Declaration& declared,
                       const std::vector<const AddressUse*>& uses) const {
    const std::map<std::string, Layout>& blocks = references_.blocks;
    std::set<std::string> candidates;
    for (const AddressUse* use : uses) candidates.insert(use->block);
    if (declared.block.empty() && candidates.size() > 1)
      throw InputError("{}: '{}' needs a `block`, since references to it might be any of {}",
                       declared.where, declared.name, fmt::join(candidates, ", "));
    const std::string& name = declared.block.empty() ? *candidates.begin() : declared.block;
    if (!blocks.contains(name))
      throw InputError("{}: no shader follows a reference to a block named '{}'{}", declared.where,
                       name, did_you_mean(name, keys_of(blocks)));
    return blocks.at(name);
  }

  const JobReferences& references_;
  const Workload& workload_;
  Kernel& kernel_;
  const Interface& interface_;
  std::vector<AddressedBuffer> buffers_;
  std::set<const AddressUse*> given_uses_;
};

}  // namespace

void add_addressed_buffers(Job& job, ShaderCache& shaders) {
  const JobReferences references(job);
  for (Kernel& kernel : job.kernels) {
    std::vector<Code*> codes = {&kernel.main};
    for (auto& [api, port] : kernel.ports) {
      if (!port.native) codes.push_back(&port);
    }
    const auto follows_references = [](const Code* code) {
      return !code->shader->interface.address_uses.empty();
    };
    // An OpenGL shader may have a port that alone takes addresses.
    if (std::ranges::any_of(codes, follows_references))
      std::erase_if(codes, std::not_fn(follows_references));
    for (Code* code : codes) {
      code->request.addressed =
          AddressedLister(job, references, kernel, code->shader->interface).list();
      if (!code->request.addressed.empty()) code->shader = shaders.get(code->request);
    }
  }
}

void require_valid_addresses(const Job& job) {
  for (const Launch& launch : job.all<Launch>()) {
    const Pass& pass = *job.kernels[launch.kernel].pass;
    for (const auto& [name, offset] : launch.address_offsets) {
      const Resource& target = job.resource(pass.addresses.at(name).name);
      if (offset > target.size_bytes)
        throw InputError("{}: uniform '{}' of {} has the offset {}, past the {} bytes of '{}'",
                         pass.where, name, pass.label, offset, target.size_bytes, target.name);
      const auto view = job.kernels[launch.kernel].address_views.find(name);
      if (view == job.kernels[launch.kernel].address_views.end()) continue;
      for (const Field& field : view->second.layout.fields) {
        if (offset % field.scalar.size_bytes() != 0)
          throw InputError(
              "{}: uniform '{}' of {} has the offset {}, but '{}' needs a multiple of {}",
              pass.where, name, pass.label, offset, plain_name(field), field.scalar.size_bytes());
      }
    }
  }
  std::multimap<std::uint64_t, const Resource*> by_address;
  for (const Resource& resource : job.resources) {
    if (resource.address != 0) by_address.emplace(resource.address, &resource);
    if (resource.declared.address != 0 && job.final_names.contains(resource.name))
      throw InputError("{}: '{}' has an `address`, so it cannot be swapped",
                       resource.declared.where, resource.name);
  }
  const Resource* before = nullptr;
  for (const auto& [address, resource] : by_address) {
    if (before != nullptr && address - before->address < before->size_bytes)
      throw InputError("{}: the addresses of '{}' and '{}' overlap", resource->declared.where,
                       before->name, resource->name);
    before = resource;
  }
}

std::set<std::size_t> address_places(const Job& job, const Resource& resource) {
  // A uvec2 is usually data, unless the workload says that its buffers hold addresses.
  const bool stores_addresses = std::ranges::any_of(
      job.workload->resources, [](const Declaration& each) { return each.address != 0; });
  std::set<std::size_t> places;
  for (const Layout* layout : {&resource.layout, &resource.final_layout}) {
    for (const Field& field : layout->fields) {
      if (field.may_hold_address() && !resource.image &&
          (stores_addresses || field.scalar.bits == 64))
        std::ranges::copy(element_offsets(field, resource.size_bytes),
                          std::inserter(places, places.end()));
    }
  }
  return places;
}

void relocate(ByteSpan contents, const std::set<std::size_t>& places,
              std::span<const Relocation> buffers) {
  for (const std::size_t place : places) {
    if (place + sizeof(std::uint64_t) > contents.size()) return;
    const std::uint64_t address = load_bits(&contents[place], uint64);
    const Relocation* found = nullptr;
    for (const Relocation& buffer : buffers) {
      const std::uint64_t offset = address - buffer.from;
      if (offset < buffer.size_bytes || (offset == buffer.size_bytes && found == nullptr))
        found = &buffer;
    }
    if (found != nullptr) store_bits(&contents[place], uint64, address - found->from + found->to);
  }
}

}  // namespace cc
