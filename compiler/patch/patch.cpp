#include "compiler/patch/patch.hpp"

#include <fmt/format.h>

#include <sstream>

#include "compiler/analysis/reflect.hpp"
#include "compiler/front/glslang.hpp"
#include "compiler/glsl/text_edits.hpp"
#include "compiler/patch/branches.hpp"
#include "compiler/patch/patched_file.hpp"
#include "compiler/patch/unified_diff.hpp"
#include "compiler/spirv/module.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using patch::PatchedFile;

std::vector<PatchedFile> files_of(const std::vector<PatchSubject>& subjects) {
  std::vector<PatchedFile> files;
  for (const PatchSubject& subject : subjects) {
    const Source source = load_source(subject.request.files, subject.request.include_dirs);
    for (const Unit& unit : source.units) {
      for (std::size_t line = unit.first_line; const std::string& text : split(unit.body, '\n')) {
        const SourceLocation where = source.locate(line++);
        if (text.empty() || text.find(once_guard_prefix) != std::string::npos || text == "#endif")
          continue;
        const Path path = Path(where.file).lexically_normal();
        auto file = std::ranges::find(files, path, &PatchedFile::path);
        if (file == files.end()) {
          const std::string bytes = read_file(path);
          file = files.insert(file, {.path = path, .original = bytes, .text = bytes});
        }
        add_once(file->users, &subject);
        file->live_lines.insert(where.line);
      }
    }
  }
  for (PatchedFile& file : files) {
    for (const std::size_t line : patch::lines_not_for_vulkan(file.text))
      file.live_lines.erase(line);
  }
  return files;
}

/// The last of the steps, since it adds lines.
void patch_extensions(std::vector<PatchedFile>& files, const PatchSubject& subject) {
  for (PatchedFile& file : files) {
    if (std::ranges::count(file.users, &subject) == 0) continue;
    const std::vector<glsl::Token> tokens = glsl::tokenize(file.text);
    const auto has = [&](const std::string& word) {
      return std::ranges::count(tokens, word, &glsl::Token::text) != 0;
    };
    const auto version =
        std::ranges::find(tokens.rbegin(), tokens.rend(), "version", &glsl::Token::directive);
    if (version == tokens.rend()) continue;
    std::set<std::string> wanted;
    if (!subject.shader->leniencies.empty())
      wanted = compile_glsl(subject.shader->source).fixed.extensions;
    if (std::ranges::count(tokens, "include", &glsl::Token::directive) != 0)
      wanted.insert("GL_GOOGLE_include_directive");
    glsl::TextEdits edits(file.text);
    for (const std::string& name : wanted) {
      if (!has(name))
        edits.insert(edits.past_comment(version->end()),
                     fmt::format("\n#extension {} : require", name));
    }
    file.text = edits.applied();
  }
}

/// `macro` is defined if the subject leaves it undefined, and the reverse. It may be empty.
Source source_of(const std::vector<PatchedFile>& files, const PatchSubject& subject,
                 const std::string& macro) {
  std::map<Path, std::string> texts;
  for (const PatchedFile& file : files) texts[file.path] = file.text;
  Source source = load_source(subject.request.files, subject.request.include_dirs, texts);
  source.defines = subject.request.defines;
  if (!macro.empty() && source.defines.erase(macro) == 0) source.defines[macro] = "1";
  return source;
}

/// Throws InputError.
Module valid_module(const Source& source, const PatchSubject& subject) {
  Module module(compile_strict_vulkan(source));
  std::map<std::uint32_t, std::string> names;  // By binding.
  for (const Id variable : resource_variables(module)) {
    const auto binding = module.decoration(variable, SpvDecorationBinding);
    if (!binding || subject.shader->flavour != Flavour::opengl) continue;
    const std::string name = module.name(variable).empty()
                                 ? module.name(module.pointee(variable).result)
                                 : module.name(variable);
    if (const auto [other, is_new] = names.try_emplace(*binding, name); !is_new)
      throw InputError("{}: '{}' and '{}' both have binding {}", source.name, other->second, name,
                       *binding);
  }
  return module;
}

/// A subject with one macro changed.
using Branch = std::pair<const PatchSubject*, std::string>;

/// Those that compile before the patch.
std::vector<Branch> other_branches(const std::vector<PatchedFile>& files,
                                   const std::vector<PatchSubject>& subjects) {
  constexpr std::size_t most_tries = 16;
  std::vector<Branch> branches;
  std::size_t tries = 0;
  for (const PatchedFile& file : files) {
    const PatchSubject* subject = file.users.front();
    for (const std::string& macro : patch::tested_macros(file.text)) {
      if (++tries > most_tries * subjects.size()) return branches;
      try {
        compile_glsl(source_of(files, *subject, macro));
        add_once(branches, {subject, macro});
      } catch (const Error&) {
        // It needs other macros too.
        continue;
      }
    }
  }
  return branches;
}

/// The macros whose branches are not valid for Vulkan.
std::set<std::string> invalid_branches(const std::vector<PatchedFile>& files,
                                       const std::vector<Branch>& branches) {
  std::set<std::string> macros;
  for (const auto& [subject, macro] : branches) {
    try {
      valid_module(source_of(files, *subject, macro), *subject);
    } catch (const InputError&) {
      macros.insert(macro);
    }
  }
  return macros;
}

/// Throws InputError unless every subject is valid.
std::map<const Shader*, Interface> patched_interfaces(const std::vector<PatchedFile>& files,
                                                      const std::vector<PatchSubject>& subjects) {
  std::map<const Shader*, Interface> interfaces;
  for (const PatchSubject& subject : subjects) {
    const Source source = source_of(files, subject, "");
    const Module module = valid_module(source, subject);
    // Only the workload can size the arrays of a shader that was written for Vulkan.
    if (subject.shader->flavour == Flavour::opengl)
      interfaces[subject.shader.get()] = reflect(module, source);
  }
  return interfaces;
}

std::string patch_of(std::vector<PatchedFile> files) {
  std::erase_if(files, [](const PatchedFile& file) { return file.text == file.original; });
  // `patch` takes no name that leads out of its folder.
  const auto holds = [](const Path& folder, const PatchedFile& file) {
    const Path inside = relative(file.path, folder);
    return !inside.empty() && *inside.begin() != "..";
  };
  const auto holds_all = [&](const Path& folder) {
    return std::ranges::all_of(files, [&](const PatchedFile& file) { return holds(folder, file); });
  };
  Path root = std::filesystem::current_path();
  std::ostringstream text;
  if (!holds_all(root)) {
    for (root = canonical(files.front().path).parent_path(); !holds_all(root);
         root = root.parent_path()) {
      if (!root.has_relative_path())
        throw InputError(
            "the shader's files are on several drives, so no one patch can name them all");
    }
    text << fmt::format("Apply this in {}, with patch -p1.\n", printable(root.generic_string()));
  }
  for (const PatchedFile& file : files)
    text << unified_diff(relative(file.path, root).generic_string(), file.original, file.text);
  return text.str();
}

}  // namespace

VulkanPatch vulkan_patch(const std::vector<PatchSubject>& subjects) {
  for (const PatchSubject& subject : subjects) {
    const Source& source = subject.shader->source;
    if (source.units.empty() || is_hlsl(source) || is_built_in(source.name))
      throw InputError(
          "{}: a patch is for your own GLSL source; for HLSL, SPIR-V or a built-in workload, use "
          "--to=vulkan-glsl",
          source.name);
  }
  const std::vector<PatchedFile> originals = files_of(subjects);
  const std::vector<Branch> branches = other_branches(originals, subjects);
  std::string complaint;
  std::optional<VulkanPatch> best;
  std::size_t fewest_invalid = SIZE_MAX;
  // Returns whether the files are valid in every branch.
  const auto consider = [&](const std::vector<PatchedFile>& files) {
    try {
      VulkanPatch found{.interfaces = patched_interfaces(files, subjects)};
      const std::set<std::string> invalid = invalid_branches(files, branches);
      if (invalid.size() >= fewest_invalid) return false;
      fewest_invalid = invalid.size();
      found.diff = patch_of(files);
      if (!invalid.empty())
        found.diff.insert(
            0, fmt::format("This leaves the source invalid for Vulkan where {} is set otherwise.\n",
                           fmt::join(invalid, " or ")));
      best = std::move(found);
    } catch (const InputError& error) {
      complaint = error.what();
    }
    return fewest_invalid == 0;
  };

  // From the least change to the most.
  std::vector<PatchedFile> fixed = originals;
  for (const PatchSubject& subject : subjects) patch::patch_leniencies(fixed, subject);
  std::vector<PatchedFile> files = fixed;
  for (const PatchSubject& subject : subjects) patch_extensions(files, subject);
  // Vulkan's default layout for storage blocks is std430, so a valid shader may still need a word.
  bool is_done = std::ranges::all_of(subjects,
                                     [](const PatchSubject& subject) {
                                       return subject.request.buffer_layout == BufferLayout::std430;
                                     }) &&
                 consider(files);
  for (const int least_version : {110, 430, 450, 460}) {
    for (const bool gathers : {true, false}) {
      if (is_done) break;
      files = fixed;
      for (PatchedFile& file : files) patch::patch_words(file, least_version);
      patch::patch_declarations(files, gathers);
      for (const PatchSubject& subject : subjects) patch_extensions(files, subject);
      is_done = consider(files);
    }
  }
  if (best) return *best;
  throw InputError(
      "no patch makes it valid for Vulkan, which happens when a macro declares the resources. Use "
      "--to=vulkan-glsl, which rewrites the whole shader. These errors remain after patching:\n{}",
      complaint);
}

}  // namespace cc
