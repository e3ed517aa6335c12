#include "compiler/patch/patch.hpp"

#include <fmt/format.h>

#include <sstream>

#include "compiler/front/glslang.hpp"
#include "compiler/glsl/text_edits.hpp"
#include "compiler/patch/patched_file.hpp"
#include "compiler/spirv/module.hpp"
#include "support/error.hpp"
#include "support/os/running_program.hpp"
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
        const Path path = where.file;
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

/// Throws InputError.
void require_valid(const std::vector<PatchedFile>& files, const PatchSubject& subject) {
  std::map<Path, std::string> texts;
  for (const PatchedFile& file : files) texts[file.path] = file.text;
  Source source = load_source(subject.request.files, subject.request.include_dirs, texts);
  source.defines = subject.request.defines;
  const Module module(compile_strict_vulkan(source));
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
}

std::string diff_of(const PatchedFile& file, std::string name) {
  const TemporaryFolder folder;
  const Path patched = folder.path() / "patched";
  const Path output = folder.path() / "diff";
  write_file(patched, file.text);
  // A tab ends a name that has spaces.
  if (name.find(' ') != std::string::npos) name += '\t';
  RunningProgram diff(
      {"diff", "-au", "--label=a/" + name, "--label=b/" + name, "--", file.path, patched},
      {{"LC_ALL", "C"}}, output);
  std::optional<Ending> ending;
  while (!ending) ending = diff.wait(std::chrono::milliseconds(1));
  if (ending->status != 1) throw Error("diff {}", ending->text());
  return read_file(output);
}

std::string unified_diff(std::vector<PatchedFile> files) {
  std::erase_if(files, [](const PatchedFile& file) { return file.text == file.original; });
  // `patch` takes no name that leads out of its folder.
  const auto holds = [](const Path& folder, const PatchedFile& file) {
    return *relative(file.path, folder).begin() != "..";
  };
  const auto holds_all = [&](const Path& folder) {
    return std::ranges::all_of(files, [&](const PatchedFile& file) { return holds(folder, file); });
  };
  Path root = std::filesystem::current_path();
  std::ostringstream text;
  if (!holds_all(root)) {
    for (root = canonical(files.front().path).parent_path(); !holds_all(root);)
      root = root.parent_path();
    text << fmt::format("Apply this in {}, with patch -p1.\n", printable(root.string()));
  }
  for (const PatchedFile& file : files) text << diff_of(file, relative(file.path, root));
  return text.str();
}

}  // namespace

std::string vulkan_patch(const std::vector<PatchSubject>& subjects) {
  for (const PatchSubject& subject : subjects) {
    const Source& source = subject.shader->source;
    if (source.units.empty() || is_hlsl(source) || is_built_in(source.name))
      throw InputError(
          "{}: a patch is for your own GLSL source; for HLSL, SPIR-V or a built-in workload, use "
          "--to=vulkan-glsl",
          source.name);
  }
  std::vector<PatchedFile> fixed = files_of(subjects);
  for (const PatchSubject& subject : subjects) patch::patch_leniencies(fixed, subject);
  std::string complaint;
  // From the least change to the most.
  for (const int least_version : {110, 430, 450, 460}) {
    for (const bool gathers : {true, false}) {
      std::vector<PatchedFile> files = fixed;
      for (PatchedFile& file : files) patch::patch_words(file, least_version);
      const bool is_as_planned = patch::patch_declarations(files, gathers);
      for (const PatchSubject& subject : subjects) patch_extensions(files, subject);
      try {
        for (const PatchSubject& subject : subjects) require_valid(files, subject);
      } catch (const InputError& error) {
        complaint = error.what();
        continue;
      }
      return (is_as_planned
                  ? ""
                  : "The uniforms cannot stay one block, so take the host's layout from the "
                    "patched source.\n") +
             unified_diff(files);
    }
  }
  throw InputError(
      "no patch makes it valid for Vulkan, which happens when a macro declares the resources. Use "
      "--to=vulkan-glsl, which rewrites the whole shader. These errors remain after patching:\n{}",
      complaint);
}

}  // namespace cc
