#include "harness/execute/loaded_job.hpp"

#include <fmt/format.h>

#include "harness/execute/limits.hpp"
#include "harness/execute/multisample.hpp"
#include "harness/job/image_demands.hpp"
#include "harness/job/subresources.hpp"
#include "support/error.hpp"
#include "support/os/zeroed_bytes.hpp"
#include "support/text.hpp"

namespace cc {

void LoadedJob::prepare(Job job) {
  sequence_.reset();
  plan_ = {};
  programs_.clear();
  clear_sources_.clear();
  job_ = std::move(job);
  has_run_ = false;
  warnings_ = job_.warnings;
  set_order_dependence(order_);
  choose_image_forms();
}

void LoadedJob::load(Job job) {
  prepare(std::move(job));
  require_within(session_->traits().limits, session_->info().memory_bytes, job_.resources);
  // Programs come first, since one that cannot be built makes allocating pointless.
  std::map<const Launch*, Launchable> programs;
  for (const Launch& launch : job_.all<Launch>()) programs[&launch] = program_for(launch);
  allocate();
  find_relocations();

  std::map<Call, std::size_t> calls;
  std::vector<Command> commands;
  for (const Step& step : job_.steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) {
      const auto& [built, groups] = programs.at(launch);
      commands.push_back({.work = dispatch_for(*launch, *built->program, groups, calls)});
    } else {
      commands.push_back(command_for(std::get<Transfer>(step)));
    }
  }
  for (const std::size_t step : job_.order) plan_.commands.push_back(commands[step]);
  record();
}

void LoadedJob::choose_image_forms() {
  auto demands = image_demands(job_, session_->backend().name());
  std::map<std::string, std::vector<std::string>> names;  // By reason.
  for (Resource& resource : job_.resources) {
    if (!resource.image) continue;
    const std::string reason =
        session_->device().why_a_buffer(*resource.image, demands[resource.name]);
    resource.image->as_buffer = !reason.empty();
    if (!reason.empty()) names[reason].push_back(resource.name);
  }
  for (const auto& [reason, each] : names)
    warnings_.push_back(fmt::format(
        "'{}' {} here, converted and filtered in the kernel rather than by texture units: {}.",
        fmt::join(each, "', '"), each.size() == 1 ? "is a buffer" : "are buffers", reason));
}

Command LoadedJob::command_for(const Transfer& transfer) {
  Storage* target = slots_.at(transfer.target()).storage.get();
  Subresource part = operand_subresource(job_, transfer, 0);
  if (transfer.pass->action == Action::mipmaps)
    return {.work = Mipmaps{.image = target, .levels = part.levels.count}};
  if (transfer.pass->action == Action::copy) {
    return {.work = Copy{.from = slots_.at(transfer.storage(0)).storage.get(),
                         .to = target,
                         .from_part = part,
                         .to_part = operand_subresource(job_, transfer, 1)}};
  }
  const Bytes bytes = clear_bytes(job_, transfer);
  if (is_of_image(part) || bytes.size() == 4) {
    // Only the end of a buffer can be ragged, and it is allocated in whole vectors.
    part.bytes.count = round_up(part.bytes.count, 4);
    return {.work = Clear{.target = target, .part = part, .pattern = bytes}};
  }
  // Vulkan fills a buffer only with one word.
  Storage& source =
      *clear_sources_.emplace_back(session_->device().create_buffer({.size_bytes = bytes.size()}));
  source.write(bytes);
  return {.work = Copy{.from = &source,
                       .to = target,
                       .from_part = {.bytes = {.count = bytes.size()}},
                       .to_part = part}};
}

Dispatch LoadedJob::dispatch_for(const Launch& launch, const Program& program, const Size3& groups,
                                 std::map<Call, std::size_t>& calls) {
  const auto [call, is_new] = calls.try_emplace(call_for(launch, program), plan_.calls.size());
  if (is_new) plan_.calls.push_back(call->first);
  const std::optional<Selection>& indirect = job_.kernels[launch.kernel].pass->indirect;
  if (indirect && session_->traits().indirect_through_host)
    add_once(warnings_,
             "This API has no indirect dispatch: the workgroup counts go through the host, inside "
             "the timed span.");
  return {.call = call->second,
          .groups = groups,
          .indirect = indirect ? storage_for(launch, indirect->name) : nullptr,
          .indirect_offset = launch.indirect.offset.value_or(0)};
}

void LoadedJob::record() {
  sequence_.reset();
  plan_.settings = settings_;
  plan_barriers(plan_, settings_.get<Barriers>());
  sequence_ = session_->device().record(plan_);
}

void LoadedJob::set_order_dependence(OrderDependences levels) {
  order_ = std::move(levels);
  for (Resource& resource : job_.resources) {
    const auto level = order_.find(resource.name);
    resource.order = level == order_.end() ? OrderDependence::none : level->second;
  }
}

void LoadedJob::share_storage(const LoadedJob& other, const std::set<std::string>& names) {
  sequence_.reset();
  for (const std::string& name : names) {
    const auto theirs = other.slots_.find(name);
    if (theirs != other.slots_.end() && theirs->second.shape == slots_.at(name).shape)
      slots_.at(name) = theirs->second;
  }
  load(job_);
}

void LoadedJob::allocate() {
  Device& device = session_->device();
  for (const Resource& resource : job_.resources) {
    Slot& slot = slots_[resource.name];
    const decltype(slot.shape) shape = {resource.size_bytes, resource.image, resource.pinned,
                                        resource.address};
    if (slot.storage && slot.shape == shape) continue;
    slot = {.shape = shape};
    if (resource.image) {
      slot.storage = device.create_image(*resource.image);
    } else if (resource.is_pageable()) {
      slot.storage = std::make_unique<PageableMemory>(resource.size_bytes);
    } else {
      slot.storage = device.create_buffer(
          {.size_bytes = resource.size_bytes,
           .placement = resource.pinned ? Placement::pinned_host : Placement::device,
           .settings = settings_,
           .has_address = resource.address != 0});
    }
  }
}

void LoadedJob::find_relocations() {
  to_device_.clear();
  for (const Resource& resource : job_.resources) {
    if (const std::uint64_t own = slots_.at(resource.name).storage->address(); own != 0)
      to_device_.push_back(
          {.from = resource.address, .to = own, .size_bytes = resource.size_bytes});
  }
  for (const Resource& resource : job_.resources) {
    Slot& slot = slots_.at(resource.name);
    slot.address_places =
        to_device_.empty() ? std::set<std::size_t>{} : address_places(job_, resource);
    // What it points to may have moved.
    if (!slot.address_places.empty()) slot.edition = 0;
  }
}

void LoadedJob::store_addresses(const Launch& launch, const Binding& block,
                                Bytes& constants) const {
  for (const auto& [name, target] : job_.kernels[launch.kernel].pass->addresses) {
    const std::optional<Field> field = find_member(block, name);
    if (!field || !field->may_hold_address()) continue;
    const std::uint64_t own = storage_for(launch, target.name)->address();
    const std::uint64_t first = own != 0 ? own : job_.resource(target.name).address;
    store_bits(&constants.at(field->offset), uint64, first + launch.address_offsets.at(name));
  }
}

LoadedJob::Launchable LoadedJob::program_for(const Launch& launch) {
  const Kernel& kernel = job_.kernels[launch.kernel];
  const Code& code = kernel.code_for(session_->backend().name());
  const Interface& interface = code.shader->interface;
  ProgramSpec spec{.shader = code.shader,
                   .native = code.native,
                   .bound = bound_traits(job_, launch, interface),
                   .settings = settings_};
  ShaderRequest request = code.request;
  for (const auto& [index, image] : spec.bound.images) {
    const Binding& binding = interface.bindings[index];
    if (binding.format_is_inferred && binding.format != image.view.format)
      request.formats[binding.slot] = image.view.format;
    if (!image.view.sampler.unnormalized) continue;
    request.unnormalized.insert(binding.slot);
    if (image.view.sampler.blends()) request.filtered.insert(binding.slot);
  }
  Size3 groups = groups_of(
      launch, *kernel.pass,
      code.native ? code.native->local_size.value_or(interface.local_size) : interface.local_size);
  const Size3& limit = session_->traits().limits.groups;
  if (!std::ranges::equal(groups, limit, std::less_equal{})) {
    const std::string excess =
        fmt::format("{} has {} workgroups, over the device's limit of {}", kernel.pass->label,
                    fmt::join(groups, "x"), fmt::join(limit, "x"));
    if (code.native) throw Unsupported("{}, and only GLSL can be split", excess);
    request.fold = fold_groups(groups, limit);
    groups = request.fold->launched;
    add_once(warnings_, fmt::format("The dispatch is split: {}.", excess));
  }
  if (request != code.request) spec.shader = session_->shaders().get(request);
  const auto built = session_->build(spec);
  add_once(programs_, built);
  for (const std::string& warning : built->program->info().warnings) add_once(warnings_, warning);
  return {.built = built.get(), .groups = groups};
}

Storage* LoadedJob::storage_for(const Launch& launch, const std::string& name) const {
  return slots_.at(storage_name(launch.renaming, name)).storage.get();
}

Call LoadedJob::call_for(const Launch& launch, const Program& program) const {
  const Kernel& kernel = job_.kernels[launch.kernel];
  Call call{.program = &program};
  for (const Binding& binding : program.info().interface.bindings) {
    Argument& argument = call.arguments.emplace_back();
    if (!binding.used) continue;
    const BoundResource reach = resolve_binding(job_, launch, binding);
    argument = {.part = reach.part, .view = reach.view};
    if (binding.kind == Binding::Kind::separate_sampler) continue;
    if (reach.resource != nullptr) {
      require_aligned(session_->traits().limits, binding, reach.part.bytes.first);
      argument.storage = storage_for(launch, reach.resource->name);
    } else if (!binding.holds_uniforms()) {
      throw Error("{}: the kernel's argument '{}' names no buffer; map it with bind{}",
                  kernel.pass->where, binding.name(),
                  did_you_mean(binding.name(), keys_of(slots_)));
    } else if (binding.kind == Binding::Kind::local_memory &&
               !launch.uniforms.contains(binding.name())) {
      throw Error("{}: the __local argument '{}' needs a size in local_bytes", kernel.pass->where,
                  binding.name());
    } else {
      argument.constants = pack_uniforms(binding, launch.uniforms, kernel.main.shader->interface);
      store_addresses(launch, binding, argument.constants);
    }
  }
  return call;
}

void LoadedJob::upload(const Slot& slot, ByteView contents) {
  Bytes relocated;
  if (!slot.address_places.empty()) {
    relocated.assign(contents.begin(), contents.end());
    relocate(relocated, slot.address_places, to_device_);
    contents = relocated;
  }
  const auto& image = std::get<1>(slot.shape);
  image && image->samples > 1 && !image->as_buffer
      ? write_samples(*session_, *image, *slot.storage, contents)
      : slot.storage->write(contents);
}

void LoadedJob::download(const Slot& slot, ByteSpan contents) {
  const auto& image = std::get<1>(slot.shape);
  image && image->samples > 1 && !image->as_buffer
      ? read_samples(*session_, *image, *slot.storage, contents)
      : slot.storage->read(contents);
  if (slot.address_places.empty()) return;
  std::vector<Relocation> to_host = to_device_;
  for (Relocation& buffer : to_host) std::swap(buffer.from, buffer.to);
  relocate(contents, slot.address_places, to_host);
}

void LoadedJob::restore() {
  has_run_ = false;
  for (const Resource& resource : job_.resources) {
    Slot& slot = slots_.at(resource.name);
    const std::uint64_t edition = contents_->edition(resource);
    if (!slot.pristine || slot.edition != edition) upload(slot, contents_->initial(resource));
    slot.edition = edition;
    slot.pristine = true;
  }
}

void LoadedJob::fill() {
  if (!std::ranges::all_of(job_.resources, [&](const Resource& resource) {
        return slots_.at(resource.name).edition == contents_->edition(resource);
      }))
    restore();
}

void LoadedJob::reset() {
  for (const Resource& resource : job_.resources) {
    if (resource.declared.reset || restored.contains(resource.name))
      upload(slots_.at(resource.name), contents_->initial(resource));
  }
}

bool LoadedJob::resets() const {
  return !restored.empty() || std::ranges::any_of(job_.resources, [](const Resource& resource) {
    return resource.declared.reset;
  });
}

Bytes LoadedJob::read_storage(const Resource& resource) {
  Bytes bytes = zeroed_bytes(resource.size_bytes);
  download(slots_.at(resource.name), bytes);
  return bytes;
}

Elapsed LoadedJob::run(const Batch& batch) {
  // Once is enough until the next restore, and a job may have thousands of resources.
  if (!std::exchange(has_run_, true)) {
    for (const Resource& resource : job_.resources) {
      if (resource.written) slots_.at(resource.name).pristine = false;
    }
  }
  return session_->run(*sequence_, batch);
}

Bytes LoadedJob::read(const Resource& resource, std::size_t limit) {
  Bytes bytes =
      zeroed_bytes(resource.image ? resource.size_bytes : std::min(resource.size_bytes, limit));
  read(resource, bytes);
  return bytes;
}

}  // namespace cc
