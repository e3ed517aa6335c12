#include "harness/job/variants.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void for_each_dispatch(auto& passes, const auto& visit) {
  for (auto& pass : passes) {
    if (!pass.shader.empty()) visit(pass);
    for_each_dispatch(pass.passes, visit);
  }
}

/// Two resources that read alike here can hold the same contents.
std::string form_of(const Resource& resource) {
  const std::string bytes = with_commas(static_cast<double>(resource.size_bytes)) + " bytes";
  if (!resource.image) return "a buffer of " + bytes;
  return fmt::format("an image of {} {} in {}", fmt::join(resource.image->level_size(0), "x"),
                     resource.image->format->name, bytes);
}

bool is_scratch(const Resource& resource) {
  return resource.written && !resource.declared.check.enabled;
}

bool same_data(const Data& one, const Data& other) {
  return one.values == other.values &&
         std::ranges::equal(one.files, other.files, [](const Path& a, const Path& b) {
           return a == b || MappedFile(a).bytes() == MappedFile(b).bytes();
         });
}

}  // namespace

std::vector<std::string> passes_for(const Workload& workload, const Path& shader,
                                    const std::string& pass) {
  std::map<std::vector<Path>, std::vector<std::string>> labels;
  std::vector<std::string> choices;
  bool is_known = false;
  for_each_dispatch(workload.passes, [&](const Pass& each) {
    labels[each.shader].push_back(each.label);
    choices.push_back(fmt::format("{} is {}", each.label, each.shader.front().filename().string()));
    is_known = is_known || each.label == "pass " + pass;
  });
  if (is_known) return {"pass " + pass};
  if (labels.empty()) throw InputError("{} has no shader to replace", workload.name);
  if (!pass.empty())
    throw InputError("--pass={} is not a pass with a shader: {}", pass, fmt::join(choices, ", "));
  if (labels.size() > 1)
    std::erase_if(labels, [&](const auto& each) {
      return each.first.front().filename() != shader.filename();
    });
  if (labels.size() == 1) return labels.begin()->second;
  throw InputError("say with --pass=N which pass's shader {} replaces: {}", shader.generic_string(),
                   fmt::join(choices, ", "));
}

void become(Workload& workload, const Variant& variant) {
  workload.variant = variant;
  if (!variant.shader.empty()) workload.evidence = {};
  for_each_dispatch(workload.passes, [&](Pass& pass) {
    if (std::ranges::count(variant.passes, pass.label) == 0) return;
    // A copy in another folder still finds what the original includes.
    add_once(workload.include_dirs, pass.shader.front().parent_path());
    pass.shader = {variant.shader};
    pass.ports.clear();
  });
}

void require_same_resources(const Job& first, const Job& variant) {
  const std::string& first_name = first.workload->variant.name;
  const std::string& name = variant.workload->variant.name;
  constexpr const char* hint = R"(; if it is only scratch, give it check = "none")";
  for (const auto& [one, other] : {std::pair{&first, &variant}, {&variant, &first}}) {
    for (const Resource& resource : one->resources) {
      if (other->resources.find(resource.name) == nullptr && !is_scratch(resource))
        throw InputError("{} has '{}', and {} has not{}", one->workload->variant.name,
                         resource.name, other->workload->variant.name,
                         resource.written ? hint : "");
    }
  }
  for (const Resource& resource : variant.resources) {
    const Resource* original = first.resources.find(resource.name);
    if (original == nullptr || is_scratch(*original)) continue;
    if (form_of(resource) != form_of(*original))
      throw InputError("'{}' is {} in {}, but {} in {}", resource.name, form_of(*original),
                       first_name, form_of(resource), name);
    if (resource.written && !original->written && !is_scratch(resource))
      throw InputError("{} writes '{}', and {} does not{}", name, resource.name, first_name, hint);
  }
}

void share_inputs(const Job& first, Job& variant) {
  // The reference is the first's, and asks for its parameters.
  variant.params.insert(first.params.begin(), first.params.end());
  for (Resource& resource : variant.resources) {
    const Resource* original = first.resources.find(resource.name);
    if (original == nullptr || form_of(resource) != form_of(*original)) continue;
    Declaration& declared = resource.declared;
    const Declaration& wanted = original->declared;
    if (declared.fill != wanted.fill || declared.formula != wanted.formula ||
        !same_data(declared.init, wanted.init))
      variant.warnings.push_back(fmt::format("'{}' starts as it does in {}, and not as {} says.",
                                             resource.name, first.workload->variant.name,
                                             variant.workload->variant.name));
    std::tie(declared.fill, declared.init) = std::tie(wanted.fill, wanted.init);
    resource.original = std::make_shared<Resource>(*original);
    if (!original->written) continue;
    std::tie(declared.expect, declared.check) = std::tie(wanted.expect, wanted.check);
    resource.final_layout = original->final_layout;
    resource.written = true;
  }
}

}  // namespace cc
