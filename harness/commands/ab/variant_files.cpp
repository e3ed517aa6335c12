#include "harness/commands/ab/variant_files.hpp"

#include "harness/catalog/dependencies.hpp"
#include "harness/job/variants.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Workload open_revision(Context& context, const VariantOptions& wanted,
                       std::optional<Revision>& checkout) {
  const Options& options = context.options;
  const Path& file = options.files.front();
  if (!is_file(file))
    throw InputError("--rev needs a file, and {} is a built-in workload", file.generic_string());
  const bool is_new = !checkout;
  // Under --watch the name may have moved on to another commit.
  Revision& revision = checkout.emplace(file, wanted.revision);
  if (!revision.has(file)) throw InputError("{} has no {}", wanted.revision, file.generic_string());
  ShaderOptions given = options.shader;
  for (Path& folder : given.include_dirs) folder = revision.copy_of(folder);
  for (Path& link : given.links) link = revision.copy_of(link);
  std::vector<Path> roots = given.links;
  roots.push_back(revision.copy_of(file));
  for (const Path& root : roots)
    files_behind(root, given.include_dirs, [&](const Path& copy) { revision.provide(copy); });
  for (const std::string& warning : is_new ? revision.warnings() : std::vector<std::string>{})
    context.terminal.complain("warning", warning);
  try {
    return context.open(revision.copy_of(file), given);
  } catch (const InputError& error) {
    throw InputError("at {}: {}", wanted.revision, error.what());
  }
}

}  // namespace

std::vector<Workload> open_variants(Context& context, const VariantOptions& wanted,
                                    std::optional<Revision>& checkout) {
  const Options& options = context.options;
  if (options.files.size() < 2 && wanted.revision.empty())
    throw InputError("ab needs a variant: another workload file, a shader, or --rev=REV");
  const auto open = [&](const Path& file) { return context.open(file, options.shader); };
  const Workload own = open(options.files.front());
  std::vector<Workload> variants;
  std::vector<std::string> names;
  if (!wanted.revision.empty())
    become(variants.emplace_back(open_revision(context, wanted, checkout)),
           {.name = add_distinct(names, wanted.revision)});
  for (const Path& file : options.files) {
    Variant variant{.name = add_distinct(names, file.generic_string())};
    const bool is_first = &file == options.files.data();
    const bool stands_in = !is_first && is_file(file) && !is_workload_file(file);
    if (stands_in) {
      variant.shader = file.lexically_normal();
      variant.passes = passes_for(own, file, wanted.pass);
    }
    become(variants.emplace_back(is_first || stands_in ? own : open(file)), variant);
  }
  if (!wanted.pass.empty() && std::ranges::all_of(variants, [](const Workload& each) {
        return each.variant.shader.empty();
      }))
    throw InputError(
        "--pass chooses the shader that a variant replaces, but no variant is a shader; leave it "
        "out");
  for (Workload& variant : variants) variant.registration = own.registration;
  return variants;
}

}  // namespace cc
